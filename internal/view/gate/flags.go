package gate

import (
	"context"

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
	if g.viewer.UserID == 0 || len(ids) == 0 {
		return nil, nil
	}
	set := make(map[social.ID]bool, len(ids))
	if relation == social.Follows && g.filter != nil {
		for _, id := range ids {
			set[id] = g.filter.Follows(id)
		}
		return set, nil
	}
	pairs := collect.Map(ids, func(id social.ID) social.Pair { return social.Pair{User: g.viewer.UserID, Object: id} })
	related, err := g.store.Related(ctx, relation, pairs)
	for _, pair := range pairs {
		set[pair.Object] = related[pair]
	}
	return set, err
}

// WithFeedFilter returns a gate that takes whom the viewer follows from their filter, and so need not ask
// the database. The filter must have been read for this request.
func (g *Gate) WithFeedFilter(filter *social.FeedFilter) *Gate {
	knowing := *g
	knowing.filter = filter
	return &knowing
}
