package discover

import (
	"context"
	"iter"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// view is what one viewer is shown in one request. It is not safe for concurrent use.
type view struct {
	gate       *gate.Gate
	feedFilter *social.FeedFilter // whom the viewer follows and silences
	topic      social.ID          // zero for all posts
	postFilter *social.PostFilter // the request's argument filter; nil for all posts
	params     string
	now        social.Millis

	work  *workspace // nil unless the request ranks candidates
	tally *tally     // nil until Service.tallyOf has read it
}

func newView(g *gate.Gate, filter *social.FeedFilter, selection Selection) *view {
	return &view{
		gate: g.WithFeedFilter(filter), feedFilter: filter,
		topic: selection.topic().ID, postFilter: selection.Filter, params: selection.Params, now: social.Now(),
	}
}

// user returns the viewer's id, which is zero for one who is not a user.
func (v *view) user() social.ID { return v.gate.Viewer().UserID }

// keepSelected puts nil in the place of each post that lacks a topic or fails a filter. Either may be the zero value.
func keepSelected(posts []*gate.Post, topic social.ID, filter *social.PostFilter) {
	for i, post := range posts {
		if post != nil && ((topic != 0 && !slices.Contains(post.TopicIDs, topic)) || !filter.Passes(post.Row(), nil)) {
			posts[i] = nil
		}
	}
}

// appendOffered loads posts. It appends those that the request asks for and that the viewer may be offered, in order.
func (v *view) appendOffered(ctx context.Context, found []social.Candidate, ids []social.ID) ([]social.Candidate, error) {
	if len(ids) == 0 {
		return found, nil
	}
	posts, err := v.gate.Outlines(ctx, ids)
	if err != nil {
		return nil, err
	}
	keepSelected(posts, v.topic, v.postFilter)
	_, err = v.gate.KeepOffered(ctx, v.feedFilter, posts)
	for _, post := range posts {
		if post != nil {
			found = append(found, post.Candidate())
		}
	}
	return found, err
}

// candidates returns the viewer's view and, in no order, the posts to rank.
func (s *Service) candidates(ctx context.Context, g *gate.Gate, selection Selection, work *workspace) (*view, []social.Candidate, error) {
	v, found, err := s.ownCandidates(ctx, g, selection, work.candidates)
	if err != nil {
		return nil, nil, err
	}
	v.work = work
	if selection.Scope != Following {
		found, err = s.appendBestOfEveryone(ctx, v, found)
	}
	if err == nil && selection.Scope == ForYou {
		found, err = s.forYou(ctx, v, found)
	}
	if err != nil {
		return nil, nil, err
	}
	found, err = without(ctx, v, found, s.store.Discovery.Dismissed)
	return v, found, err
}

// ownCandidates returns the viewer's view. Unless the scope has no use for them, it puts the candidates from
// their feed in found, which is empty.
func (s *Service) ownCandidates(ctx context.Context, g *gate.Gate, selection Selection, found []social.Candidate) (*view, []social.Candidate, error) {
	if selection.Scope != Everyone && selection.Topic == nil { // The feed's read gives the filter too.
		found, filter, err := s.opts.FeedCandidates(ctx, g, selection.Filter, found)
		return newView(g, filter, selection), found, err
	}
	filter, err := s.filter(ctx, g)
	v := newView(g, filter, selection)
	if err != nil || selection.Scope == Everyone {
		return v, found, err
	}
	ids, err := s.store.Discovery.FeedOfTopic(ctx, g.Viewer(), v.topic, v.postFilter, social.MaxRanked)
	if err != nil {
		return nil, nil, err
	}
	found, err = v.appendOffered(ctx, found, ids)
	return v, found, err
}

// forYou adds the endorsed posts to those of the other two scopes. It leaves out comments, and the posts that
// the viewer wrote or has liked.
func (s *Service) forYou(ctx context.Context, v *view, found []social.Candidate) ([]social.Candidate, error) {
	found, err := s.appendEndorsed(ctx, v, found)
	if err != nil {
		return nil, err
	}
	user := v.user()
	found = slices.DeleteFunc(found, func(c social.Candidate) bool { return c.IsComment || c.AuthorID == user })
	return without(ctx, v, v.work.distinct(found), s.store.Discovery.Liked)
}

// without removes the candidates that which reports for the viewer.
func without(
	ctx context.Context, v *view, candidates []social.Candidate, which func(context.Context, social.ID, iter.Seq[social.ID]) (map[social.ID]bool, error),
) ([]social.Candidate, error) {
	unwanted, err := which(ctx, v.user(), func(yield func(social.ID) bool) {
		for i := 0; i < len(candidates) && yield(candidates[i].ID); i++ {
		}
	})
	if len(unwanted) == 0 {
		return candidates, err
	}
	return slices.DeleteFunc(candidates, func(c social.Candidate) bool { return unwanted[c.ID] }), err
}
