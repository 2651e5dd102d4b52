package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/social"
)

func sessionBytes(s *social.Session) int { return 48 + len(s.SecretHash) }

func (s *Store) fetchSessions(ctx context.Context, ids []social.ID) (map[social.ID]*social.Session, error) {
	sessions := make(map[social.ID]*social.Session, len(ids))
	var row social.Session
	err := s.each(ctx, `SELECT id, user_id, secret_hash, expires_ms FROM sessions WHERE id = ANY ((SELECT $1::bigint[])::bigint[])`,
		[]any{int64s(ids)}, []any{&row.ID, &row.UserID, &row.SecretHash, &row.ExpiresAt}, func() { sessions[row.ID] = new(row) })
	return sessions, err
}

// Session gives the session with this id, or nil. It may have expired.
func (s *Store) Session(ctx context.Context, id social.ID) (*social.Session, error) {
	return s.sessions.find(ctx, id)
}

// CreateSession stores a session and gives its id. The user's expired sessions go.
func (t *Tx) CreateSession(session social.Session) (id social.ID, err error) {
	_, err = t.scan(`
		WITH expired AS (DELETE FROM sessions WHERE user_id = ?0 AND expires_ms < now_ms())
		INSERT INTO sessions (user_id, secret_hash, expires_ms) VALUES (?0, ?1, ?2) RETURNING id`,
		[]any{session.UserID, session.SecretHash, session.ExpiresAt}, &id)
	return id, err
}

// DeleteSession revokes a session.
func (t *Tx) DeleteSession(id social.ID) error { return t.do(`DELETE FROM sessions WHERE id = ?`, id) }
