package postgres

import (
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// FollowState is how a user stands to a source. There is never both a follow and a request.
type FollowState struct {
	social.UserTarget
	FollowedAt *social.Millis // nil without a follow
	Requested  bool
	RemovedAt  *social.Millis // when the target last ended the follow or refused the request, or nil
	ReadAt     social.Millis  // by the database's clock
}

// FollowStates returns how each user stands to their target. Both must be locked.
func (t *Tx) FollowStates(targets ...social.UserTarget) ([]FollowState, error) {
	if len(targets) == 0 {
		return nil, nil
	}
	rows, err := db.Query[struct {
		FollowedAt *social.Millis
		Requested  bool
		RemovedAt  *social.Millis
		Now        social.Millis
	}](t.ctx, t.tx, `
		SELECT (SELECT created_ms FROM `+tables.Follows.Row("a", "b")+`), `+tables.FollowRequests.Has("a", "b")+`,
			coalesce((SELECT created_ms FROM `+tables.RemovedFollowers.Row("b", "a")+`), (SELECT created_ms FROM `+tables.RemovedMembers.Row("a", "b")+`)),
			now_ms() FROM `+pairsSQL,
		pairArgs(collect.Map(targets, social.UserTarget.Pair)))
	states := make([]FollowState, len(rows))
	for i, row := range rows {
		states[i] = FollowState{UserTarget: targets[i], FollowedAt: row.FollowedAt, Requested: row.Requested, RemovedAt: row.RemovedAt, ReadAt: row.Now}
	}
	return states, err
}

// FollowChange adds a follow that does not exist, or removes one that does.
type FollowChange struct {
	social.UserTarget
	CreatedAt social.Millis
	AsOf      *social.Millis
	Added     bool
}

// ChangeFollows stores changes of follows, with the count and the list at each end. Both ends must be locked.
// A follow may be removed and then added, which gives it another time.
func (t *Tx) ChangeFollows(changes []FollowChange) error {
	var added []NewPair
	var removed []social.Pair
	var lists []social.ListChange
	counts := countChanges{}
	for _, c := range changes {
		followed, err := social.Followed(c.Target.Kind)
		if err != nil {
			return err
		}
		if c.Added {
			added = append(added, NewPair{Pair: c.Pair(), Kind: c.Target.Kind, CreatedAt: &c.CreatedAt, AsOf: c.AsOf})
			counts.addPair(tables.Follows, c.Pair(), 1, c.Target.Kind)
		} else {
			removed = append(removed, c.Pair())
			counts.addPair(tables.Follows, c.Pair(), -1, c.Target.Kind)
		}
		entry := func(of social.Ref) social.Entry {
			return social.Entry{Position: social.Position{Time: c.CreatedAt, ID: of.ID}, Kind: of.Kind}
		}
		lists = append(lists, listChange(social.List{Name: social.Followers, Owner: c.Target.ID}, entry(social.UserRef(c.User)), !c.Added))
		if followed.HasWindow() {
			lists = append(lists, listChange(social.List{Name: followed, Owner: c.User}, entry(c.Target), !c.Added))
		}
	}
	if _, err := t.deletePairs(tables.Follows, removed); err != nil {
		return err
	}
	if _, err := t.insertPairs(tables.Follows, added); err != nil {
		return err
	}
	if err := t.changeCounts(counts); err != nil {
		return err
	}
	return t.changeLists(lists)
}
