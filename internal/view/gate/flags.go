package gate

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// ObjectsOf returns what reports whether an object of some kind can stand in a relation to the viewer.
func ObjectsOf(relation social.Relation) func(social.Kind) bool {
	return tables.ByRelation[relation].HasObjects
}

// Related reports to which of some objects the viewer stands in a relation. A viewer who is not a user has none.
func (g *Gate) Related(ctx context.Context, relation social.Relation, ids []social.ID) (map[social.ID]bool, error) {
	switch {
	case g.viewer.UserID == 0 || len(ids) == 0:
		return nil, nil
	case relation == social.Follows && g.filter != nil:
		return setOf(ids, g.filter.Follows), nil
	case relation == social.Administers && g.filter != nil:
		return setOf(ids, g.filter.IsAdminOf), nil
	case relation == social.BlockedBy && g.filter != nil:
		return setOf(ids, g.filter.IsBlockedBy), nil
	case (relation == social.Mutes || relation == social.Blocks) && g.filter != nil && !slices.ContainsFunc(ids, g.filter.Silences):
		return nil, nil
	case relation == social.BlockedBy: // Every post asks this, and nobody has blocked most viewers.
		if blocked, err := g.store.HasBlockers(ctx, g.viewer.UserID); !blocked {
			return nil, err
		}
	}
	pair := func(id social.ID) social.Pair { return social.Pair{User: g.viewer.UserID, Object: id} }
	related, err := g.store.Related(ctx, relation, collect.Map(ids, pair))
	return setOf(ids, func(id social.ID) bool { return related[pair(id)] }), err
}

// Marks returns what the viewer has put on some posts. A viewer who is not a user has put nothing.
func (g *Gate) Marks(ctx context.Context, posts []social.ID) (map[social.Pair]social.Marks, error) {
	if g.viewer.UserID == 0 || len(posts) == 0 {
		return nil, nil
	}
	return g.store.Marks(ctx, collect.Map(posts, func(id social.ID) social.Pair { return social.Pair{User: g.viewer.UserID, Object: id} }))
}

// FollowOptions returns the options of the viewer's follows of those of some sources that they follow.
func (g *Gate) FollowOptions(ctx context.Context, sources []social.ID) (map[social.Pair]social.FollowOptions, error) {
	return g.store.FollowOptions(ctx, collect.Map(sources, func(id social.ID) social.Pair { return social.Pair{User: g.viewer.UserID, Object: id} }))
}

// PostCounts returns how many blogs and questions each of some users and topics has, whoever can see those.
func (g *Gate) PostCounts(ctx context.Context, owners []social.ID) (map[social.ID]int, error) {
	return g.store.PostCounts(ctx, owners)
}

// Reactions returns the names that a like can have.
func (g *Gate) Reactions() social.Reactions { return g.store.Reactions() }

// setOf returns the ids for which something holds. It allocates nothing if there are none.
func setOf(ids []social.ID, holds func(social.ID) bool) (set map[social.ID]bool) {
	for _, id := range ids {
		if !holds(id) {
			continue
		}
		if set == nil {
			set = make(map[social.ID]bool, len(ids))
		}
		set[id] = true
	}
	return set
}

// WithFeedFilter returns a gate that takes whom the viewer follows, which groups they run and whom they
// silence from their filter, and so need not ask the database. The filter must have been read for this request.
func (g *Gate) WithFeedFilter(filter *social.FeedFilter) *Gate {
	knowing := *g
	knowing.filter = filter
	return &knowing
}
