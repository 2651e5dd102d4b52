package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/feedline/feedline/internal/base/coalesce"
	"github.com/feedline/feedline/internal/social"
)

// Related reports which of the pairs stand in a relation now. The map must not be changed.
func (s *Store) Related(ctx context.Context, r social.Relation, pairs []social.Pair) (map[social.Pair]bool, error) {
	read, ok := s.relations[r]
	if !ok {
		return nil, fmt.Errorf("unknown relation %q", r)
	}
	return read(ctx, pairs...)
}

func (s *Store) relationReaders() map[social.Relation]coalesce.Func[social.Pair, bool] {
	return map[social.Relation]coalesce.Func[social.Pair, bool]{
		social.Follows:  s.relationReader(`follows WHERE follower_id = a AND target_id = b`),
		social.Requests: s.relationReader(`follow_requests WHERE follower_id = a AND target_id = b`),
		social.Likes:    s.relationReader(`likes WHERE user_id = a AND post_id = b`),
		social.Reposts:  s.relationReader(`reposts WHERE user_id = a AND post_id = b`),
		social.Mutes:    s.relationReader(`mutes WHERE user_id = a AND target_id = b`),
		social.Blocks:   s.relationReader(`blocks WHERE user_id = a AND target_id = b`),
	}
}

// relationReader takes the row that relates the user a to the object b.
func (s *Store) relationReader(row string) coalesce.Func[social.Pair, bool] {
	// OFFSET 0 keeps the plan at one index probe for each pair.
	query := `SELECT a, b FROM unnest((SELECT $1::bigint[]), (SELECT $2::bigint[])) AS pair (a, b) WHERE EXISTS (SELECT FROM ` + row + ` OFFSET 0)`
	return coalesce.New(func(ctx context.Context, pairs []social.Pair) (map[social.Pair]bool, error) {
		users, objects := make([]int64, len(pairs)), make([]int64, len(pairs))
		for i, p := range pairs {
			users[i], objects[i] = int64(p.User), int64(p.Object)
		}
		related := map[social.Pair]bool{}
		var user, object int64
		err := s.db.Each(ctx, query, []any{users, objects}, []any{&user, &object}, func() {
			related[social.Pair{User: social.ID(user), Object: social.ID(object)}] = true
		})
		return related, err
	})
}

// Blocked reports between which pairs of users there is a block, whoever made it. An id of zero is nobody.
func (t *Tx) Blocked(pairs []social.Pair) (map[social.Pair]bool, error) {
	blocked := map[social.Pair]bool{}
	if !slices.ContainsFunc(pairs, func(p social.Pair) bool { return p.Object != 0 }) {
		return blocked, nil
	}
	var pair social.Pair
	return blocked, t.each(`
		SELECT a, b FROM `+pairsSQL+`
		WHERE EXISTS (SELECT FROM blocks WHERE user_id = a AND target_id = b OFFSET 0)
		   OR EXISTS (SELECT FROM blocks WHERE user_id = b AND target_id = a OFFSET 0)`,
		pairArgs(pairs), []any{&pair.User, &pair.Object}, func() { blocked[pair] = true })
}

// ErrBlocked returns the error for an act across a block. It does not say who made that.
func ErrBlocked() error {
	return social.Errorf(social.CodeForbidden, "there is a block between you and this user")
}

// RefuseIfBlocked returns ErrBlocked if there is a block between a user and any of some others.
func (t *Tx) RefuseIfBlocked(user social.ID, others ...social.ID) error {
	blocked, err := t.Blocked(column(others, func(other social.ID) social.Pair { return social.Pair{User: user, Object: other} }))
	if len(blocked) > 0 {
		return ErrBlocked()
	}
	return err
}

// setRow inserts or deletes a row that is all key, and reports whether that changed anything.
func (t *Tx) setRow(row any, on bool) (changed bool, err error) {
	if on {
		return t.affects(t.bun.NewInsert().Model(row).On("CONFLICT DO NOTHING"))
	}
	return t.affects(t.bun.NewDelete().Model(row).WherePK())
}

// SetMute mutes or unmutes. Both users must be locked.
func (t *Tx) SetMute(user, target social.ID, on bool) (changed bool, err error) {
	return t.setRow(&muteRow{UserID: user, TargetID: target}, on)
}

// SetBlock blocks or unblocks. Both users must be locked.
func (t *Tx) SetBlock(user, target social.ID, on bool) (changed bool, err error) {
	return t.setRow(&blockRow{UserID: user, TargetID: target}, on)
}
