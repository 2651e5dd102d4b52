package postgres

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
)

func sessionBytes(s *social.Session) int { return 48 + len(s.SecretHash) }

// Session returns the session with this id, or nil. It may have expired.
func (s *Store) Session(ctx context.Context, id social.ID) (*social.Session, error) {
	return only(s.sessions.Find(ctx, []social.ID{id}))
}

// CreateSession stores a session and returns its id. The user's expired sessions go.
func (t *Tx) CreateSession(session social.Session) (social.ID, error) {
	row := sessionRow{Session: session}
	err := t.run(t.deleteSessions(session.UserID).Where("expires_ms < now_ms()"), t.tx.NewInsert().Model(&row).Returning("id"))
	return row.ID, err
}

// DeleteSession revokes a session.
func (t *Tx) DeleteSession(id social.ID) error {
	return t.run(t.tx.NewDelete().Model((*sessionRow)(nil)).Where("id = ?", id))
}

func (t *Tx) deleteSessions(user social.ID) *bun.DeleteQuery {
	return t.tx.NewDelete().Model((*sessionRow)(nil)).Where("user_id = ?", user)
}
