package discover

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
	"github.com/feedline/feedline/internal/view/gate"
)

// Suggest returns users to follow: those most followed by the viewer's followees and followers, and then
// the most followed of all. Users without posts come only after all who have some.
func (s *Service) Suggest(ctx context.Context, g *gate.Gate, first int) (users []gate.Object, err error) {
	if err := social.CheckPageSize("first", first); err != nil || first == 0 {
		return nil, err
	}
	work := borrowWorkspace()
	defer work.release()
	votes, err := s.votes(ctx, g.Viewer(), work)
	if err != nil {
		return nil, err
	}
	// add reports whether the list is full.
	add := func(more []gate.Object) bool {
		for _, user := range more {
			if user != nil && len(users) < first && !slices.ContainsFunc(users, func(u gate.Object) bool { return u.Ref() == user.Ref() }) {
				users = append(users, user)
			}
		}
		return len(users) == first
	}
	for _, onlyAuthors := range []bool{true, false} {
		nearby, err := s.followedNearby(ctx, g, work, votes, first, onlyAuthors)
		if err != nil || add(nearby) {
			return users, err
		}
		mostFollowed := s.store.Discovery.MostFollowed
		if onlyAuthors {
			mostFollowed = s.store.Discovery.MostFollowedAuthors
		}
		ids, err := mostFollowed(ctx, g.Viewer(), first)
		if err != nil {
			return nil, err
		}
		popular, err := g.Load(ctx, social.Refs(social.KindUser, ids)...)
		if err != nil || add(popular) {
			return users, err
		}
	}
	return users, nil
}

// FollowedBy is which of the viewer's followees follow a user.
type FollowedBy = discovery.FollowedBy

// FollowedBy returns, for each user, which of the viewer's followees follow them.
func (s *Service) FollowedBy(ctx context.Context, g *gate.Gate, users []gate.Object) (map[social.ID]FollowedBy, error) {
	if g.Viewer().UserID == 0 {
		return nil, nil
	}
	ids := collect.Map(users, func(user gate.Object) social.ID { return user.Ref().ID })
	return s.store.Discovery.FollowedBy(ctx, g.Viewer(), ids)
}

// Dismiss keeps a user out of the viewer's suggestions for good.
func (s *Service) Dismiss(ctx context.Context, viewer social.ID, user social.Ref) (changed bool, err error) {
	if err := user.Expect(social.KindUser); err != nil {
		return false, err
	}
	if user.ID == viewer {
		return false, social.BadInput("userId", "you cannot dismiss yourself")
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if _, _, err := tx.LockPair(social.Caller{UserID: viewer}, viewer, user.ID); err != nil {
			return err
		}
		changed, err = tx.SetPair(tables.Dismissals, social.Pair{User: viewer, Object: user.ID}, true)
		return err
	})
	return changed, err
}
