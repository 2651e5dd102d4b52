package postgres

import (
	"context"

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

func readFollowOptions(ctx context.Context, on db.Runner, pairs []social.Pair) (map[social.Pair]social.FollowOptions, error) {
	options := map[social.Pair]social.FollowOptions{}
	if len(pairs) == 0 {
		return options, nil
	}
	type row struct {
		social.Pair
		social.FollowOptionsEdit
	}
	err := db.ForEach(ctx, on, `
		SELECT a, b, o.* FROM unnest((SELECT @a::bigint[]), (SELECT @b::bigint[])) pair (a, b) LEFT JOIN LATERAL (
			SELECT posts, comments, reposts, notify FROM follow_options WHERE follower_id = a AND target_id = b OFFSET 0) o ON true
		WHERE `+tables.Follows.Has("a", "b"), pairArgs(pairs), func(r row) { options[r.Pair] = r.ApplyTo(social.DefaultFollowOptions()) })
	return options, err
}

// FollowOptions returns the options of those of some pairs that are follows.
func (s *Store) FollowOptions(ctx context.Context, pairs []social.Pair) (map[social.Pair]social.FollowOptions, error) {
	return readFollowOptions(ctx, s.db.Reads(), pairs)
}

// FollowOptions is Store.FollowOptions within a write.
func (t *Tx) FollowOptions(pairs []social.Pair) (map[social.Pair]social.FollowOptions, error) {
	return readFollowOptions(t.ctx, t.tx, pairs)
}

// SetFollowOptions replaces the options of some follows, whose followers must be locked.
func (t *Tx) SetFollowOptions(options map[social.Pair]social.FollowOptions) error {
	var pairs []social.Pair
	var rows []followOptionsRow
	for pair, o := range options {
		if pairs = append(pairs, pair); o != social.DefaultFollowOptions() {
			rows = append(rows, followOptionsRow{FollowerID: pair.User, TargetID: pair.Object, FollowOptions: o})
		}
	}
	if _, err := t.deletePairs(tables.Pairs{Table: "follow_options", User: "follower_id", Object: "target_id"}, pairs); err != nil || len(rows) == 0 {
		return err
	}
	return t.run(t.tx.NewInsert().Model(&rows))
}
