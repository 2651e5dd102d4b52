package postgres

import (
	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
)

// VisibleUsers returns those of some users that a viewer can see. It locks nothing.
func (t *Tx) VisibleUsers(viewer social.Caller, ids []social.ID) (visible []social.ID, err error) {
	if len(ids) > 0 {
		_, err = t.scan(t.bun.NewSelect().Model((*userRow)(nil)).Column("id").
			Where("id IN (?)", bun.List(ids)).Where(viewerValue(viewer).canSeeUser("u.id")), &visible)
	}
	return visible, err
}

// FormerMentions returns those of some users whom an edit has taken out of a post's mentions.
func (t *Tx) FormerMentions(post social.ID, users []social.ID) (former []social.ID, err error) {
	if len(users) > 0 {
		_, err = t.scan(t.bun.NewSelect().Model((*formerMentionRow)(nil)).Column("user_id").
			Where("post_id = ? AND user_id IN (?)", post, bun.List(users)), &former)
	}
	return former, err
}

// AddFormerMentions remembers that a post has mentioned some users.
func (t *Tx) AddFormerMentions(post social.ID, users []social.ID) error {
	if len(users) == 0 {
		return nil
	}
	rows := make([]formerMentionRow, len(users))
	for i, user := range users {
		rows[i] = formerMentionRow{PostID: post, UserID: user}
	}
	return t.run(t.bun.NewInsert().Model(&rows).On("CONFLICT DO NOTHING"))
}
