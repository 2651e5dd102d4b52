package discover

import (
	"context"
	"weak"

	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// A personal ranking looks at hundreds of posts that are the viewer's alone. The process keeps them, so that
// the viewer's next ranking loads only those that are new to it or have changed.

// personalLists keeps one list of posts for each user.
type personalLists = memory.Pooled[social.ID, keptList]

// keptList is valid for as long as its user has the same feed filter. The pointer is weak, so that an old filter can be freed.
type keptList struct {
	filter weak.Pointer[social.FeedFilter]
	posts  *gate.Candidates
}

// personalPosts returns some posts as the viewer is shown them, and caches them in lists. The cached posts remember
// what keep decided, so each cache must always be used with the same keep.
func (v *view) personalPosts(ctx context.Context, lists personalLists, ids []social.ID, keep gate.Keep) (*gate.Candidates, error) {
	if len(ids) == 0 {
		return noPosts, nil
	}
	filter := weak.Make(v.feedFilter)
	kept, found := lists.Get(v.user())
	if !found || kept.filter != filter {
		kept.posts = noPosts
	}
	renewed, err := v.gate.Renew(ctx, kept.posts.With(ids), keep)
	if err == nil && renewed != kept.posts {
		lists.Set(v.user(), keptList{filter: filter, posts: renewed}, renewed.Bytes())
	}
	return renewed, err
}

var noPosts = gate.NewCandidates(nil)

// appendOfferedAgain is appendOffered for posts that the viewer's next ranking is likely to look at too.
func (v *view) appendOfferedAgain(ctx context.Context, found []social.Candidate, lists personalLists, ids []social.ID) ([]social.Candidate, error) {
	if v.user() == 0 || v.topic != 0 || v.postFilter != nil { // The cached posts have no topics or labels to select by.
		return v.appendOffered(ctx, found, ids)
	}
	posts, err := v.personalPosts(ctx, lists, ids, func(posts []*gate.Post) ([]social.FeedFacts, error) {
		return v.gate.KeepOffered(ctx, v.feedFilter, posts)
	})
	if err != nil {
		return nil, err
	}
	return posts.AppendShown(found, posts.Len()), nil
}
