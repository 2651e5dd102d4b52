package postgres

import (
	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// VisibleUsers returns those of some users that a viewer can see. It locks nothing.
func (t *Tx) VisibleUsers(viewer social.Caller, ids []social.ID) ([]social.ID, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	v, args := rule.ViewerOf(viewer)
	args["ids"] = ids
	return db.Query[social.ID](t.ctx, t.tx, `SELECT id FROM users u WHERE id = ANY (@ids::bigint[]) AND `+v.CanSeeUser("u.id"), args)
}

// SeeUsers reports, for pairs of users, whether the first can see the second. It locks nothing.
func (t *Tx) SeeUsers(pairs []social.Pair) (map[social.Pair]bool, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	seen, err := db.Query[social.Pair](t.ctx, t.tx, `
		SELECT a, b FROM `+pairsSQL+`, LATERAL (SELECT id FROM users WHERE id = b OFFSET 0) u WHERE `+rule.Viewer{ID: "a"}.CanSeeUser("u.id"), pairArgs(pairs))
	return collect.Set(seen), err
}

// FormerMentions returns those of some users whom an edit has taken out of a post's mentions.
func (t *Tx) FormerMentions(post social.ID, users []social.ID) (former []social.ID, err error) {
	if len(users) > 0 {
		_, err = t.scan(t.tx.NewSelect().Model((*formerMentionRow)(nil)).Column("user_id").
			Where("post_id = ? AND user_id IN (?)", post, bun.List(users)), &former)
	}
	return former, err
}

// AddFormerMentions remembers that a post has mentioned some users.
func (t *Tx) AddFormerMentions(post social.ID, users []social.ID) error {
	if len(users) == 0 {
		return nil
	}
	rows := collect.Map(users, func(user social.ID) formerMentionRow { return formerMentionRow{PostID: post, UserID: user} })
	return t.run(t.tx.NewInsert().Model(&rows).On("CONFLICT DO NOTHING"))
}
