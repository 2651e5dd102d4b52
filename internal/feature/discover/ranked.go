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
	ForYou    Scope = "FOR_YOU"
)

// Selection says which posts are ranked, and what the request gives to the formula.
type Selection struct {
	Scope  Scope
	Topic  *social.Ref        // nil for all posts
	Filter *social.PostFilter // nil for none
	Params string             // a JSON object; empty for none
}

func (s Selection) topic() social.Ref {
	if s.Topic == nil {
		return social.Ref{}
	}
	return *s.Topic
}

func (s Selection) check(ctx context.Context, g *gate.Gate) error {
	if len(s.Params) > social.MaxParamsBytes {
		return social.BadInput("params", "params takes %d bytes as JSON; the most allowed is %d", len(s.Params), social.MaxParamsBytes)
	}
	if s.Topic == nil {
		return nil
	}
	if err := s.Topic.Expect(social.KindTopic); err != nil {
		return err
	}
	found, err := g.Find(ctx, *s.Topic)
	if err == nil && found[0] == nil {
		return social.NotFound(social.KindTopic)
	}
	return err
}

// RankRequest is the arguments of the field rankedFeed.
type RankRequest struct {
	Selection
	Ranking string // a name; empty for the scope's built-in formula
	First   int
	After   string
}

// RankedPage is part of a ranked scroll.
type RankedPage struct {
	Posts   []gate.Object
	Cursors []string // one for each post
	HasNext bool
	Gate    *gate.Gate // the viewer's, which by now knows whom they follow
	// EndorsedBy returns, for each post, the followees who endorsed it last. It is a function because few clients ask.
	EndorsedBy func(context.Context) (map[social.ID][]social.ID, error)
}

// Ranked returns a page of the best posts. The first page fixes the order of all that follow it.
func (s *Service) Ranked(ctx context.Context, g *gate.Gate, req RankRequest) (*RankedPage, error) {
	if req.Scope != Everyone {
		if _, err := g.Viewer().RequireUser(); err != nil {
			return nil, err
		}
	}
	if err := social.CheckPageSize("first", req.First); err != nil {
		return nil, err
	}
	start := s.startScroll
	if req.After != "" {
		start = s.resumeScroll
	}
	v, rest, err := start(ctx, g, req)
	if err != nil {
		return nil, err
	}
	page, err := s.readScroll(ctx, v, rest, req.First)
	if err != nil {
		return nil, err
	}
	page.EndorsedBy = func(ctx context.Context) (map[social.ID][]social.ID, error) { return s.endorsedBy(ctx, v, page.Posts) }
	return page, nil
}

func (s *Service) startScroll(ctx context.Context, g *gate.Gate, req RankRequest) (*view, scroll, error) {
	if err := req.check(ctx, g); err != nil {
		return nil, scroll{}, err
	}
	f, err := s.formulaOf(ctx, req)
	if err != nil {
		return nil, scroll{}, err
	}
	work := borrowWorkspace()
	defer work.release()
	v, candidates, err := s.candidates(ctx, g, req.Selection, work)
	if err != nil {
		return nil, scroll{}, err
	}
	var order []placed
	if f == nil {
		order = s.byRank(v, candidates)
	} else {
		var failures int
		if order, failures, err = s.byFormula(ctx, v, candidates, f); err != nil {
			return nil, scroll{}, err
		}
		if failures > 0 {
			s.failures.WithLabelValues(req.Ranking).Add(float64(failures))
		}
	}
	all, err := newScroll(req, idsOf(v.arrange(order, req.Scope)), time.Now())
	v.work = nil // The view outlives the workspace.
	return v, all, err
}

// resumeScroll does not look at the ranking, which may have been changed or deleted since the first page.
func (s *Service) resumeScroll(ctx context.Context, g *gate.Gate, req RankRequest) (*view, scroll, error) {
	rest, err := parseScroll(req, time.Now())
	if err != nil {
		return nil, rest, err
	}
	filter, err := s.filter(ctx, g)
	return newView(g, filter, Selection{}), rest, err
}

// readScroll returns the first posts of a scroll that the viewer is still shown.
func (s *Service) readScroll(ctx context.Context, v *view, rest scroll, first int) (*RankedPage, error) {
	page := &RankedPage{Gate: v.gate, Posts: make([]gate.Object, 0, first), Cursors: make([]string, 0, first)}
	for size := first + 1; rest.len() > 0; size *= 4 {
		ids := rest.ids(size)
		rows, err := s.store.FindPosts(ctx, ids)
		if err != nil {
			return nil, err
		}
		posts, err := v.gate.AdmitPosts(ctx, rows...)
		if err != nil {
			return nil, err
		}
		if _, err := v.gate.KeepOffered(ctx, v.feedFilter, posts); err != nil {
			return nil, err
		}
		dismissed, err := s.store.Discovery.Dismissed(ctx, v.user(), slices.Values(ids))
		if err != nil {
			return nil, err
		}
		for _, post := range posts {
			if rest = rest.past(1); post == nil || dismissed[post.ID] {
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
