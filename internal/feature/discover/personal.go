package discover

import (
	"context"
	"weak"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// A personal ranking looks at hundreds of posts that are the viewer's alone. The process keeps them, so that
// the viewer's next ranking loads only those that are new to it or have changed.

// personalList names one list of posts that is kept for a user.
type personalList struct {
	user social.ID
	name string
}

// keptList holds for as long as its user has the same filter. It must not keep that filter in memory.
type keptList struct {
	filter weak.Pointer[social.FeedFilter]
	posts  *gate.Candidates
}

// personalPosts returns some posts as the viewer is shown them. Each name must always come with the same keep.
func (s *Service) personalPosts(ctx context.Context, v *view, name string, ids []social.ID, keep gate.Keep) (*gate.Candidates, error) {
	if len(ids) == 0 {
		return gate.NewCandidates(nil), nil
	}
	key, filter := personalList{user: v.user(), name: name}, weak.Make(v.filter)
	kept, found := s.personal.Get(key)
	if !found || kept.filter != filter {
		kept.posts = gate.NewCandidates(nil)
	}
	posts, err := v.gate.Renew(ctx, kept.posts.With(ids), keep)
	if err == nil && posts != kept.posts {
		s.personal.Set(key, keptList{filter: filter, posts: posts}, posts.Bytes())
	}
	return posts, err
}
