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
			(SELECT created_ms FROM `+tables.RemovedFollowers.Row("b", "a")+`), now_ms() FROM `+pairsSQL,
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
	var added, removed []FollowChange
	var lists []social.ListChange
	counts := countChanges{}
	for _, c := range changes {
		followed, err := social.Followed(c.Target.Kind)
		if err != nil {
			return err
		}
		if c.Added {
			added = append(added, c)
			counts.addPair(tables.Follows, c.Pair(), 1, c.Target.Kind)
		} else {
			removed = append(removed, c)
			counts.addPair(tables.Follows, c.Pair(), -1, c.Target.Kind)
		}
		entry := func(of social.Ref) social.Entry {
			return social.Entry{Position: social.Position{Time: c.CreatedAt, ID: of.ID}, Kind: of.Kind}
		}
		lists = append(lists,
			listChange(social.List{Name: social.Followers, Owner: c.Target.ID}, entry(social.UserRef(c.User)), !c.Added),
			listChange(social.List{Name: followed, Owner: c.User}, entry(c.Target), !c.Added))
	}
	if _, err := t.deletePairs(tables.Follows, collect.Map(removed, FollowChange.Pair)); err != nil {
		return err
	}
	if err := t.insertFollows(added); err != nil {
		return err
	}
	if err := t.changeCounts(counts); err != nil {
		return err
	}
	return t.changeLists(lists)
}

func (t *Tx) insertFollows(follows []FollowChange) error {
	if len(follows) == 0 {
		return nil
	}
	args := pairArgs(collect.Map(follows, FollowChange.Pair))
	args["kinds"] = collect.Map(follows, func(f FollowChange) string { return string(f.Target.Kind) })
	args["times"] = collect.Map(follows, func(f FollowChange) int64 { return int64(f.CreatedAt) })
	args["as_of"] = collect.Map(follows, func(f FollowChange) *int64 { return (*int64)(f.AsOf) })
	return t.exec(`
		INSERT INTO follows (follower_id, target_id, target_kind, created_ms, as_of_ms)
		SELECT * FROM unnest(@a::bigint[], @b::bigint[], @kinds::text[]::kind[], @times::bigint[], @as_of::bigint[])`, args)
}
