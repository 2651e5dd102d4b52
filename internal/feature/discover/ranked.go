package discover

import (
	"context"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// Scope says which posts are ranked. Its values are those of the schema's RankScope.
type Scope string

// The scopes.
const (
	Following Scope = "FOLLOWING"
	Everyone  Scope = "EVERYONE"
)

// RankRequest is the arguments of the field rankedFeed.
type RankRequest struct {
	Scope Scope
	Topic *social.Ref // nil for all posts
	First int
	After string
}

func (r RankRequest) topic() social.Ref {
	if r.Topic == nil {
		return social.Ref{}
	}
	return *r.Topic
}

// RankedPage is part of a ranked scroll.
type RankedPage struct {
	Posts   []gate.Object
	Cursors []string // one for each post
	HasNext bool
	Gate    *gate.Gate // the viewer's, which by now knows whom they follow
}

// Ranked returns a page of the best posts. The first page fixes the order of all that follow it.
func (s *Service) Ranked(ctx context.Context, g *gate.Gate, req RankRequest) (*RankedPage, error) {
	if err := checkRankRequest(ctx, g, req); err != nil {
		return nil, err
	}
	if req.After == "" {
		v, ranks, err := s.candidates(ctx, g, req.Scope, req.topic().ID)
		if err != nil {
			return nil, err
		}
		all, err := newScroll(req, bestFirst(ranks), time.Now())
		if err != nil {
			return nil, err
		}
		return s.readScroll(ctx, v, all, req.First)
	}
	rest, err := parseScroll(req, time.Now())
	if err != nil {
		return nil, err
	}
	v, err := s.view(ctx, g)
	if err != nil {
		return nil, err
	}
	return s.readScroll(ctx, v, rest, req.First)
}

func checkRankRequest(ctx context.Context, g *gate.Gate, req RankRequest) error {
	if req.Scope == Following {
		if _, err := g.Viewer().RequireUser(); err != nil {
			return err
		}
	}
	if err := social.CheckPageSize("first", req.First); err != nil || req.Topic == nil || req.After != "" {
		return err
	}
	if err := req.Topic.Expect(social.KindTopic); err != nil {
		return err
	}
	found, err := g.Find(ctx, *req.Topic)
	if err == nil && found[0] == nil {
		return social.NotFound(social.KindTopic)
	}
	return err
}

// view is what one viewer is shown.
type view struct {
	gate   *gate.Gate
	filter *social.FeedFilter
}

func newView(g *gate.Gate, filter *social.FeedFilter) view {
	return view{gate: g.WithFeedFilter(filter), filter: filter}
}

func (s *Service) view(ctx context.Context, g *gate.Gate) (view, error) {
	filter, err := s.filter(ctx, g)
	return newView(g, filter), err
}

// bestFirst sorts ranks, and returns the ids of the best.
func bestFirst(ranks []social.PostRank) []social.ID {
	slices.SortFunc(ranks, func(a, b social.PostRank) int {
		if a.Rank > b.Rank || (a.Rank == b.Rank && a.ID > b.ID) {
			return -1
		}
		return 1 // No post is there twice.
	})
	ids := make([]social.ID, min(len(ranks), social.MaxRanked))
	for i := range ids {
		ids[i] = ranks[i].ID
	}
	return ids
}

// candidates returns the viewer's view and, in no order, the ranks of the posts to choose from.
func (s *Service) candidates(ctx context.Context, g *gate.Gate, scope Scope, topic social.ID) (view, []social.PostRank, error) {
	if scope == Following && topic == 0 {
		ranks, filter, err := s.opts.FeedRanks(ctx, g)
		return newView(g, filter), ranks, err
	}
	v, err := s.view(ctx, g)
	if err != nil {
		return v, nil, err
	}
	var posts []*gate.Post
	if scope == Everyone {
		posts, err = s.bestOfEveryone(ctx, v, topic)
	} else {
		posts, err = s.feedOfTopic(ctx, v, topic)
	}
	ranks := make([]social.PostRank, len(posts))
	for i, post := range posts {
		ranks[i] = post.Rank(s.opts.HalfLife)
	}
	return v, ranks, err
}

func (s *Service) feedOfTopic(ctx context.Context, v view, topic social.ID) ([]*gate.Post, error) {
	ids, err := s.store.Discovery.FeedOfTopic(ctx, v.gate.Viewer(), topic, social.MaxRanked)
	if err != nil {
		return nil, err
	}
	posts, err := v.gate.Posts(ctx, ids)
	return slices.DeleteFunc(posts, func(post *gate.Post) bool { return post == nil }), err
}

// readScroll returns the first posts of a scroll that the viewer is still shown.
func (s *Service) readScroll(ctx context.Context, v view, rest scroll, first int) (*RankedPage, error) {
	page := &RankedPage{Gate: v.gate}
	for size := first + 1; rest.len() > 0; size *= 4 {
		rows, err := s.store.FindPosts(ctx, rest.ids(size))
		if err != nil {
			return nil, err
		}
		posts, err := v.gate.AdmitPosts(ctx, rows...)
		if err != nil {
			return nil, err
		}
		if err := v.gate.KeepOffered(ctx, v.filter, posts); err != nil {
			return nil, err
		}
		for _, post := range posts {
			if rest = rest.past(1); post == nil {
				continue
			}
			if page.HasNext = len(page.Posts) == first; page.HasNext {
				return page, nil
			}
			page.Posts, page.Cursors = append(page.Posts, post), append(page.Cursors, rest.text)
		}
	}
	return page, nil
}
