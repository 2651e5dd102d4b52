package gate

import (
	"context"
	"fmt"

	"github.com/feedline/feedline/internal/social"
)

// Flag is a way in which the viewer stands to an object.
type Flag int

// The flags.
const (
	Following Flag = iota
	FollowedBy
	Requested
	Liked
	Reposted
	Muted
	Blocked
)

// AppliesTo reports whether an object of some kind can have the flag.
func (f Flag) AppliesTo(kind social.Kind) bool {
	switch f {
	case Following:
		return kind.IsSource()
	case Liked, Reposted:
		return kind.IsPost()
	case FollowedBy, Requested, Muted, Blocked:
		return kind == social.KindUser
	default:
		return false
	}
}

// Flags reports for which of some objects a flag is set. None is for a viewer who is not a user.
func (g *Gate) Flags(ctx context.Context, flag Flag, ids []social.ID) (map[social.ID]bool, error) {
	switch flag {
	case Following:
		return g.follows(ctx, ids)
	case FollowedBy:
		return g.related(ctx, social.Follows, ids, viewerLast)
	case Requested:
		return g.related(ctx, social.Requests, ids, viewerFirst)
	case Liked:
		return g.related(ctx, social.Likes, ids, viewerFirst)
	case Reposted:
		return g.related(ctx, social.Reposts, ids, viewerFirst)
	case Muted:
		return g.related(ctx, social.Mutes, ids, viewerFirst)
	case Blocked:
		return g.related(ctx, social.Blocks, ids, viewerFirst)
	default:
		return nil, fmt.Errorf("unknown flag %d", flag)
	}
}

// WithFeedFilter returns a gate that knows whom the viewer follows from their filter, which must have
// been read for this request, and so need not ask the database.
func (g *Gate) WithFeedFilter(filter *social.FeedFilter) *Gate {
	knowing := *g
	knowing.follows = func(_ context.Context, ids []social.ID) (map[social.ID]bool, error) {
		followed := make(map[social.ID]bool, len(ids))
		for _, id := range ids {
			followed[id] = filter.Follows(id)
		}
		return followed, nil
	}
	return &knowing
}

func viewerFirst(viewer, id social.ID) social.Pair { return social.Pair{User: viewer, Object: id} }
func viewerLast(viewer, id social.ID) social.Pair  { return social.Pair{User: id, Object: viewer} }

func (g *Gate) related(
	ctx context.Context, relation social.Relation, ids []social.ID, pair func(viewer, id social.ID) social.Pair,
) (map[social.ID]bool, error) {
	set := map[social.ID]bool{}
	if g.viewer.UserID == 0 || len(ids) == 0 {
		return set, nil
	}
	pairs := make([]social.Pair, len(ids))
	for i, id := range ids {
		pairs[i] = pair(g.viewer.UserID, id)
	}
	related, err := g.store.Related(ctx, relation, pairs)
	for i, id := range ids {
		if related[pairs[i]] {
			set[id] = true
		}
	}
	return set, err
}
