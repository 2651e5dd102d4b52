package postgres

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
)

func relationColumns(r social.Relation) (user, object string) {
	switch r {
	case social.Follows:
		return "follower_id", "target_id"
	case social.Likes:
		return "user_id", "post_id"
	default:
		return "user_id", "target_id"
	}
}

// Related reports which of the pairs stand in a relation now. The map must not be changed.
func (s *Store) Related(ctx context.Context, r social.Relation, pairs []social.Pair) (map[social.Pair]bool, error) {
	return s.relations[r].Get(ctx, pairs...)
}

func (s *Store) relationFetcher(r social.Relation) func(context.Context, []social.Pair) (map[social.Pair]bool, error) {
	user, object := relationColumns(r)
	// OFFSET 0 keeps the plan at one index probe for each pair.
	query := `
		SELECT a, b FROM unnest((SELECT $1::bigint[]), (SELECT $2::bigint[])) AS pair (a, b)
		WHERE EXISTS (SELECT FROM ` + string(r) + ` WHERE ` + user + ` = a AND ` + object + ` = b OFFSET 0)`
	return func(ctx context.Context, pairs []social.Pair) (map[social.Pair]bool, error) {
		users, objects := make([]int64, len(pairs)), make([]int64, len(pairs))
		for i, p := range pairs {
			users[i], objects[i] = int64(p.User), int64(p.Object)
		}
		related := map[social.Pair]bool{}
		var a, b int64
		err := s.each(ctx, query, []any{users, objects}, []any{&a, &b}, func() {
			related[social.Pair{User: social.ID(a), Object: social.ID(b)}] = true
		})
		return related, err
	}
}

// RefuseIfBlocked gives FORBIDDEN if either user has blocked the other. It does not say which has.
func (t *Tx) RefuseIfBlocked(a, b social.ID) error {
	blocked, err := t.exec(`SELECT FROM blocks WHERE (user_id, target_id) IN ((?0, ?1), (?1, ?0))`, a, b)
	if blocked {
		return social.Errorf(social.CodeForbidden, "there is a block between you and this user")
	}
	return err
}

func (t *Tx) setRelation(r social.Relation, pair social.Pair, on bool) (changed bool, err error) {
	query := `DELETE FROM ?0 WHERE ?1 = ?3 AND ?2 = ?4`
	if on {
		query = `INSERT INTO ?0 (?1, ?2) VALUES (?3, ?4) ON CONFLICT DO NOTHING`
	}
	user, object := relationColumns(r)
	return t.exec(query, bun.Ident(r), bun.Ident(user), bun.Ident(object), pair.User, pair.Object)
}

// SetMute mutes or unmutes. Both users must be locked.
func (t *Tx) SetMute(pair social.Pair, on bool) (changed bool, err error) {
	if changed, err = t.setRelation(social.Mutes, pair, on); !changed {
		return false, err
	}
	return true, t.raiseInboxVersion(pair.User)
}

// SetBlock blocks or unblocks. Both users must be locked.
func (t *Tx) SetBlock(pair social.Pair, on bool) (changed bool, err error) {
	if changed, err = t.setRelation(social.Blocks, pair, on); !changed {
		return false, err
	}
	if err := t.raiseInboxVersion(pair.User); err != nil {
		return false, err
	}
	return true, t.raiseInboxVersion(pair.Object)
}

// SetLike likes or unlikes. The post and the user must be locked.
func (t *Tx) SetLike(user social.ID, post social.Ref, on bool) error {
	if changed, err := t.setRelation(social.Likes, social.Pair{User: user, Object: post.ID}, on); !changed {
		return err
	}
	if err := t.count("posts", "like_count", post.ID, step(on)); err != nil {
		return err
	}
	return t.RecordAct(social.Act{Kind: social.ActLike, Actor: user, Subject: post})
}

func step(up bool) int {
	if up {
		return 1
	}
	return -1
}
