package discover

import (
	"cmp"
	"context"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
	"github.com/feedline/feedline/internal/view/gate"
)

// maxCatchUp is how many batches of names a search indexes itself when the workers are behind.
const maxCatchUp = 5

// Search returns the users, topics or groups that match a text: an exact handle first, then those that the
// viewer follows, then the most followed. It also returns the gate for the rest of the reply.
//
// The index only proposes. What matches, and in which order, is decided on the rows as they are now.
func (s *Service) Search(ctx context.Context, g *gate.Gate, kind social.Kind, text string, first int) ([]gate.Object, *gate.Gate, error) {
	search, err := social.ParseSearch(text)
	if err = cmp.Or(err, social.CheckPageSize("first", first)); err != nil || len(search.Terms) == 0 || first == 0 {
		return nil, g, err
	}
	filter, err := s.filter(ctx, g)
	if err != nil {
		return nil, nil, err
	}
	found, more, err := s.propose(ctx, newView(g, filter, Selection{}), kind, search, first)
	if err != nil {
		return nil, nil, err
	}

	ids := slices.Concat(found.Matches, found.Unindexed, []social.ID{found.Exact})
	if more { // The index has more matches, and those that the viewer follows must come first.
		ids = append(ids, filter.Followed...)
	}
	slices.Sort(ids)
	loaded, err := g.Load(ctx, social.Refs(kind, slices.Compact(ids))...) // An id of another kind gives nil.
	if err != nil {
		return nil, nil, err
	}
	var matches []gate.Object
	for _, c := range inOrder(loaded, found.Exact, filter) { // Sorting first spares folding most names.
		if search.Matches(c.object.SearchWords()) {
			if matches = append(matches, c.object); len(matches) == first {
				break
			}
		}
	}
	return matches, g.WithFeedFilter(filter), nil
}

// propose returns the best matches in the index that the viewer may be shown, and reports whether there
// may be more. Nearly always those are the best of all, which are cheaper to find.
func (s *Service) propose(
	ctx context.Context, v *view, kind social.Kind, search social.Search, first int,
) (found discovery.SearchResult, more bool, err error) {
	if found, err = s.askIndex(ctx, kind, search, first); err != nil || len(found.Matches) < first {
		return found, false, err
	}
	loaded, err := v.gate.Load(ctx, social.Refs(kind, found.Matches)...)
	// An entry that waits for the index may match only by its old name, and must not take the place of another.
	waits := func(id social.ID) bool { return slices.Contains(found.Unindexed, id) }
	if err != nil || (len(inOrder(loaded, 0, v.feedFilter)) == first && !slices.ContainsFunc(found.Matches, waits)) {
		return found, true, err
	}
	limit := first + len(found.Unindexed)
	found, err = s.store.Discovery.SearchFor(ctx, v.gate.Viewer(), kind, search, limit)
	return found, len(found.Matches) == limit, err
}

// askIndex searches the index. If too many names wait for it, it first indexes some of them.
func (s *Service) askIndex(ctx context.Context, kind social.Kind, search social.Search, limit int) (discovery.SearchResult, error) {
	for batches := 0; ; batches++ {
		found, err := s.store.Discovery.Search(ctx, kind, search, limit)
		if err != nil || len(found.Unindexed) <= discovery.MaxUnindexed || batches == maxCatchUp {
			return found, err
		}
		if err := s.store.Discovery.IndexSomeSearch(ctx); err != nil {
			return found, err
		}
	}
}

// candidate is a user, a topic or a group that may match.
type candidate struct {
	object interface {
		gate.Object
		SearchWords() social.SearchWords
	}
	id   social.ID
	rank int64 // its followers, plus the bonuses
}

// Each bonus is more than any count of followers.
const (
	followedBonus = 1 << 40
	exactBonus    = 2 * followedBonus
)

// inOrder returns the objects that a search may show, in the order in which it would.
func inOrder(objects []gate.Object, exact social.ID, filter *social.FeedFilter) []candidate {
	candidates := make([]candidate, 0, len(objects))
	for _, object := range objects {
		var c candidate
		switch o := object.(type) {
		case *gate.User:
			if filter.VisibleAndNotMuted(o.Row()) {
				c = candidate{object: o, id: o.ID, rank: int64(o.FollowerCount)}
			}
		case *gate.Topic:
			c = candidate{object: o, id: o.ID, rank: int64(o.FollowerCount)}
		case *gate.Group:
			c = candidate{object: o, id: o.ID, rank: int64(o.FollowerCount)}
		}
		if c.object == nil {
			continue
		}
		if c.id == exact {
			c.rank += exactBonus
		}
		if filter.Follows(c.id) {
			c.rank += followedBonus
		}
		candidates = append(candidates, c)
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		if a.rank != b.rank {
			return cmp.Compare(b.rank, a.rank)
		}
		return cmp.Compare(a.id, b.id)
	})
	return candidates
}
