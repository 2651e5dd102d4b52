package postgres

import "github.com/feedline/feedline/internal/social"

// NewLike is a like to store.
type NewLike struct {
	social.Pair
	CreatedAt *social.Millis // nil for now
}

// SetLikes adds and removes likes, counts that, and reports which changed. The posts and the users must be locked.
func (t *Tx) SetLikes(add []NewLike, remove []social.Pair) (changed map[social.Pair]bool, err error) {
	changed = map[social.Pair]bool{}
	counts := countChanges{}
	var like social.Pair
	note := func(delta int) func() {
		return func() {
			changed[like] = true
			counts.add(likeCounter, like.Object, delta)
		}
	}
	if len(add) > 0 {
		args := pairArgs(column(add, func(l NewLike) social.Pair { return l.Pair }))
		args["times"] = column(add, func(l NewLike) *int64 { return (*int64)(l.CreatedAt) })
		if err := t.each(`
			INSERT INTO likes (user_id, post_id, created_ms)
			SELECT a, b, coalesce(at, now_ms()) FROM unnest(@a::bigint[], @b::bigint[], @times::bigint[]) pair (a, b, at)
			ON CONFLICT DO NOTHING RETURNING user_id, post_id`, args, []any{&like.User, &like.Object}, note(1)); err != nil {
			return nil, err
		}
	}
	if len(remove) > 0 {
		query := deletePairsSQL("likes", "user_id", "post_id") + ` RETURNING user_id, post_id`
		if err := t.each(query, pairArgs(remove), []any{&like.User, &like.Object}, note(-1)); err != nil {
			return nil, err
		}
	}
	return changed, t.changeCounts(counts)
}
