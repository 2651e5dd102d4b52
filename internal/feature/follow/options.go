package follow

import (
	"context"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// SetOptions changes the options of one of the viewer's follows.
func (s *Service) SetOptions(ctx context.Context, viewer social.ID, target social.Ref, edit social.FollowOptionsEdit) (result Result, err error) {
	if err := target.Expect(social.SourceKinds()...); err != nil {
		return result, err
	}
	act := external.UserAct(viewer, "targetId", target, true)
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		locked, err := lockEnds(tx, []external.Act{act}, false)
		switch {
		case err != nil:
			return err
		case locked[0].missing != nil:
			return locked[0].missing
		case locked[0].state.FollowedAt == nil:
			return social.Conflict("targetId", "you do not follow this %s, and only a follow has options", target.Kind)
		}
		stored, err := tx.FollowOptions([]social.Pair{act.Pair()})
		if err != nil {
			return err
		}
		changed, err := storeOptions(tx, map[social.Pair]social.FollowOptions{act.Pair(): edit.ApplyTo(stored[act.Pair()])}, stored)
		result = Result{Changed: changed[act.Pair()], Since: locked[0].state.FollowedAt}
		return err
	})
	return result, err
}

// syncOptions gives its options to each follow that an act has made or confirmed, and notes that in the act's outcome.
func syncOptions(tx *postgres.Tx, acts []external.Act, outcomes []postgres.Outcome[Result]) error {
	wanted := map[social.Pair]social.FollowOptions{}
	var pairs []social.Pair
	for i, a := range acts {
		if a.Options != nil && outcomes[i].Value.Since != nil {
			wanted[a.Pair()], pairs = *a.Options, append(pairs, a.Pair())
		}
	}
	stored, err := tx.FollowOptions(pairs)
	if err != nil {
		return err
	}
	changed, err := storeOptions(tx, wanted, stored)
	for i, a := range acts {
		outcomes[i].Value.Changed = outcomes[i].Value.Changed || changed[a.Pair()]
	}
	return err
}

// storeOptions stores those of the wanted options that differ from the stored ones, and reports which did.
func storeOptions(tx *postgres.Tx, wanted, stored map[social.Pair]social.FollowOptions) (changed map[social.Pair]bool, err error) {
	changed = map[social.Pair]bool{}
	var readers []social.ID
	for pair, options := range wanted {
		if changed[pair] = options != stored[pair]; changed[pair] {
			readers = append(readers, pair.User)
		} else {
			delete(wanted, pair)
		}
	}
	if err := tx.SetFollowOptions(wanted); err != nil {
		return nil, err
	}
	return changed, tx.DiscardInboxes(readers...)
}
