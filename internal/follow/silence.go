package follow

import (
	"context"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
)

// SetMute mutes or unmutes a user.
func (s *Service) SetMute(ctx context.Context, viewer social.ID, user social.Ref, on bool) (changed bool, err error) {
	err = s.write(ctx, func(tx *postgres.Tx) error {
		if err = lockUsers(tx, viewer, user, "mute"); err == nil {
			changed, err = tx.SetMute(social.Pair{User: viewer, Object: user.ID}, on)
		}
		return err
	})
	return changed, err
}

// SetBlock blocks or unblocks a user. A block ends the follows between the two.
func (s *Service) SetBlock(ctx context.Context, viewer social.ID, user social.Ref, on bool) (changed bool, err error) {
	err = s.write(ctx, func(tx *postgres.Tx) error {
		if err := lockUsers(tx, viewer, user, "block"); err != nil {
			return err
		}
		if changed, err = tx.SetBlock(social.Pair{User: viewer, Object: user.ID}, on); !changed || !on {
			return err
		}
		if _, err := tx.Unfollow(viewer, user); err != nil {
			return err
		}
		_, err := tx.Unfollow(user.ID, social.Ref{Kind: social.KindUser, ID: viewer})
		return err
	})
	return changed, err
}

func lockUsers(tx *postgres.Tx, viewer social.ID, user social.Ref, verb string) error {
	if user.Kind != social.KindUser {
		return social.NotFound("user")
	}
	if user.ID == viewer {
		return social.BadInput("userId", "you cannot %s yourself", verb)
	}
	_, err := tx.LockPair(viewer, user.ID)
	return err
}

// Silenced gives a page of the users whom the viewer has muted, or blocked.
func (s *Service) Silenced(
	ctx context.Context, l social.Loader, r social.Relation, viewer social.ID, req social.PageRequest,
) (social.Page[social.User], error) {
	return social.ReadPage(ctx, req, s.store.Silenced(r, viewer), social.HydrateUsers(l))
}
