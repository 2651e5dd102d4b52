package post

import (
	"cmp"
	"context"
	"errors"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// SetPinned pins a blog or a question, or unpins it. A post in a group is pinned there, by an admin, and any
// other on its author's profile, by them. A service may do both. Unpinning also holds for a post that is out of sight.
func (s *Service) SetPinned(ctx context.Context, caller social.Caller, ref social.Ref, on bool) (changed bool, err error) {
	if err := cmp.Or(caller.RequireUserOrService(), ref.Expect(social.SubjectKinds()...)); err != nil {
		return false, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		changed, err = setPinned(tx, caller, caller, Pin{On: on}, ref)
		if on || err == nil || social.CodeOf(err) != social.CodeNotFound {
			return err
		}
		changed, err = setPinned(tx, caller, social.Unrestricted(), Pin{}, ref)
		if err != nil && social.CodeOf(err) == social.CodeForbidden { // That would show that the post exists.
			return nil
		}
		return social.IgnoreNotFound(err)
	})
	return changed, err
}

// Pin is a backend's change that pins a post, or unpins it.
type Pin struct {
	Post social.Reference
	On   bool
	AsOf *social.Millis
}

// SyncPins applies changes to different posts.
func SyncPins(b *external.Batch, pins []Pin) ([]external.Result, error) {
	results := make([]external.Result, len(pins))
	for i, pin := range pins {
		results[i].Err = cmp.Or(b.CheckTime("asOf", pin.AsOf), pin.Post.Expect("post", social.SubjectKinds()...), b.Require("post", pin.Post))
		if results[i].Err != nil {
			continue
		}
		changed, err := setPinned(b.Tx, social.Unrestricted(), social.Unrestricted(), pin, social.Ref{Kind: pin.Post.Kind, ID: b.ID(pin.Post)})
		if err != nil && !errors.Is(external.OrDeleted(err), external.ErrDeleted) {
			return nil, err // The batch is then tried in parts, so that only this change fails.
		}
		results[i].Value = changed
	}
	return results, nil
}

// setPinned applies a change to a post that sight can see.
func setPinned(tx *postgres.Tx, caller, sight social.Caller, pin Pin, ref social.Ref) (changed bool, err error) {
	post, err := tx.RequirePost(sight, ref)
	if err != nil {
		return false, err
	}
	if err := lockPinOwner(tx, caller, post); err != nil {
		return false, err
	}
	outdated, err := tx.AdvanceAsOf(postgres.PinAsOf, map[social.ID]*social.Millis{post.ID: pin.AsOf})
	if err != nil || outdated[post.ID] || pin.On == (post.PinnedAt != nil) {
		return false, err
	}
	var pinnedAt *social.Millis
	if pin.On {
		now, err := tx.Now()
		if err = cmp.Or(err, makeRoomForPin(tx, caller, post.PinOwner())); err != nil {
			return false, err
		}
		pinnedAt = cmp.Or(pin.AsOf, &now)
	}
	if err := tx.SetPinned(post.ID, pinnedAt); err != nil {
		return false, err
	}
	return true, tx.Record(social.Event{Kind: social.EventPostEdited, Actor: social.UserRef(caller.UserID), Subject: ref})
}

// lockPinOwner locks the group or the user among whose pins a post belongs, if the caller may change those.
func lockPinOwner(tx *postgres.Tx, caller social.Caller, post *social.Post) (err error) {
	switch {
	case post.GroupID != 0:
		_, err = tx.LockGroupAsAdmin(caller, post.Group())
	case caller.Service || caller.UserID == post.AuthorID:
		_, err = tx.LockActor(post.AuthorID)
	default:
		err = social.Errorf(social.CodeForbidden, "only its author can pin or unpin a post that is in no group")
	}
	return err
}

// makeRoomForPin refuses a pin past the limit. A pinned post that the caller cannot see gives up its place,
// because they could not find it to unpin it.
func makeRoomForPin(tx *postgres.Tx, caller social.Caller, owner social.Ref) error {
	seen, unseen, err := tx.Pins(caller, owner.ID)
	switch {
	case err != nil || len(seen)+len(unseen) < social.MaxPins:
		return err
	case len(unseen) == 0:
		return social.BadInput("postId", "this %s has %d pinned posts, which is the most allowed; unpin one first", owner.Kind, social.MaxPins)
	default:
		return tx.SetPinned(unseen[0], nil)
	}
}
