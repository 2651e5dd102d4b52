package discover

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
	"github.com/feedline/feedline/internal/view/gate"
)

// maxTied is how many users beyond a full page are considered when they tie with its last one.
const maxTied = 50

// votes returns the users whom the viewer's followees and followers follow, in no order. The list is in the workspace.
func (s *Service) votes(ctx context.Context, viewer social.Caller, work *workspace) ([]placed, error) {
	if viewer.UserID == 0 {
		return nil, nil
	}
	neighbours, err := s.store.Discovery.Neighbours(ctx, viewer)
	return countVotes(neighbours, work), err
}

// followedNearby returns the users to suggest who have the most votes. An equal score goes to the most followed.
func (s *Service) followedNearby(ctx context.Context, g *gate.Gate, work *workspace, votes []placed, first int, onlyAuthors bool) ([]gate.Object, error) {
	best, err := s.bestSuggestible(ctx, g.Viewer(), work, votes, first, onlyAuthors)
	if err != nil {
		return nil, err
	}
	users, err := g.Load(ctx, social.Refs(social.KindUser, idsOf(best))...)
	if err != nil {
		return nil, err
	}
	type scored struct {
		*gate.User
		score float64
	}
	var order []scored
	for i, object := range users {
		if user, ok := object.(*gate.User); ok {
			order = append(order, scored{User: user, score: best[i].score})
		}
	}
	slices.SortStableFunc(order, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), b.FollowerCount-a.FollowerCount) })
	users = users[:min(first, len(order))]
	for i := range users {
		users[i] = order[i].User
	}
	return users, nil
}

// countVotes returns the users whom the neighbours follow, with their scores. Each follow is one vote. Among equal
// votes, those of neighbours who follow fewer weigh more, as in the Adamic-Adar index. Then the oldest user comes first.
func countVotes(neighbours []discovery.Neighbour, work *workspace) []placed {
	const vote = 1 << 32 // This is more than all the weights together, so they only break ties.
	follows := 0
	for _, n := range neighbours {
		follows += len(n.Newest)
	}
	users, places := work.newOrder(follows)[:0], work.newPlaces()
	for _, n := range neighbours {
		weight := math.Round(1000 / math.Log(2+float64(n.Followees)))
		for _, id := range n.Newest {
			if place, found := places[id]; found {
				users[place].score += vote + weight
			} else {
				places[id] = len(users)
				users = append(users, placed{ID: id, score: vote + weight, tie: -int64(id)})
			}
		}
	}
	return users
}

// bestSuggestible returns the best users that may be suggested, and those that tie with the last of them. It reorders rest.
func (s *Service) bestSuggestible(
	ctx context.Context, viewer social.Caller, work *workspace, rest []placed, first int, onlyAuthors bool,
) (best []placed, err error) {
	wanted := func(n placed) bool {
		return len(best) < first || (len(best) < first+maxTied && n.score == best[first-1].score)
	}
	// It asks about more users than it needs, because the viewer already follows many of the best.
	for size := 4 * first; len(rest) > 0 && wanted(rest[0]); size *= 4 {
		sortBestFirst(rest, work.spareFor(len(rest)), size+1) // One more is sorted, because the loop's condition looks at it.
		next := rest[:min(size, len(rest))]
		suggestible, err := s.store.Discovery.Suggestible(ctx, viewer, idsOf(next), onlyAuthors)
		if err != nil {
			return nil, err
		}
		for _, n := range next {
			if wanted(n) && slices.Contains(suggestible, n.ID) {
				best = append(best, n)
			}
		}
		rest = rest[len(next):]
	}
	return best, nil
}
