package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
)

const userColumns = `id, coalesce(external_id, ''), handle, name, avatar_url, bio, created_ms, tokens_valid_from_ms,
	follower_count, followed_user_count, followed_question_count, comment_count`

func userFields(u *social.User) []any {
	return []any{
		&u.ID, &u.ExternalID, &u.Handle, &u.Name, &u.AvatarURL, &u.Bio, &u.CreatedAt, &u.TokensValidFrom,
		&u.FollowerCount, &u.FollowedUserCount, &u.FollowedQuestionCount, &u.CommentCount,
	}
}

func userBytes(u *social.User) int {
	n := 160 + len(u.ExternalID) + len(u.Handle) + len(u.Name)
	for _, text := range []*string{u.AvatarURL, u.Bio} {
		if text != nil {
			n += len(*text)
		}
	}
	return n
}

func (s *Store) fetchUsers(ctx context.Context, ids []social.ID) (map[social.ID]*social.User, error) {
	users := make(map[social.ID]*social.User, len(ids))
	var row social.User
	err := s.each(ctx, `SELECT `+userColumns+` FROM users WHERE id = ANY ((SELECT $1::bigint[])::bigint[]) AND NOT deleted`,
		[]any{int64s(ids)}, userFields(&row), func() { users[row.ID] = new(row) })
	return users, err
}

// Users implements social.Loader.
func (s *Store) Users(ctx context.Context, ids []social.ID) ([]*social.User, error) {
	return s.users.many(ctx, ids)
}

// User gives the user with this id, or nil.
func (s *Store) User(ctx context.Context, id social.ID) (*social.User, error) {
	return s.users.find(ctx, id)
}

// UserByHandle gives the user with this handle in any letter case, or nil.
func (s *Store) UserByHandle(ctx context.Context, handle string) (*social.User, error) {
	return s.userBy(ctx, "handle_key", social.HandleKey(handle))
}

// UserByExternalID gives the user with this external id, or nil.
func (s *Store) UserByExternalID(ctx context.Context, externalID string) (*social.User, error) {
	return s.userBy(ctx, "external_id", externalID)
}

func (s *Store) userBy(ctx context.Context, column, value string) (user *social.User, err error) {
	var row social.User
	err = s.each(ctx, `SELECT `+userColumns+` FROM users WHERE `+column+` = $1`, []any{value}, userFields(&row), func() { user = &row })
	return user, err
}

// PasswordHash gives a user's password hash, or "" if they have none.
func (s *Store) PasswordHash(ctx context.Context, id social.ID) (hash string, err error) {
	err = s.one(ctx, `SELECT coalesce(password_hash, '') FROM users WHERE id = $1`, []any{id}, &hash)
	return hash, err
}

// LockActor locks the user who acts. That orders the write against their other writes, against
// blocks that involve them, and against the deletion of their account.
func (t *Tx) LockActor(id social.ID) (*social.User, error) { return t.LockPair(id, id) }

// LockPair locks the user who acts and one they act on, and gives the first.
func (t *Tx) LockPair(actor, other social.ID) (*social.User, error) {
	users, err := t.LockUsers(actor, other)
	switch {
	case err != nil:
		return nil, err
	case users[actor] == nil:
		return nil, social.Errorf(social.CodeUnauthenticated, "this account has been deleted")
	case users[other] == nil:
		return nil, social.NotFound("user")
	}
	return users[actor], nil
}

// LockUsers locks users in the order of their ids, and gives those that are not deleted.
func (t *Tx) LockUsers(ids ...social.ID) (map[social.ID]*social.User, error) {
	rows, err := t.tx.QueryContext(t.ctx,
		`SELECT `+userColumns+` FROM users WHERE id IN (?) AND NOT deleted ORDER BY id FOR NO KEY UPDATE`, bun.List(slices.Compact(ids)))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	users := map[social.ID]*social.User{}
	for rows.Next() {
		var u social.User
		if err := rows.Scan(userFields(&u)...); err != nil {
			return nil, err
		}
		users[u.ID] = &u
	}
	return users, rows.Err()
}

// LockByExternalID locks the user with this external id, and gives them, or nil.
func (t *Tx) LockByExternalID(externalID string) (*social.User, error) {
	return t.lockUserWhere(`external_id = ?`, externalID)
}

// LockByPasswordHash locks a user and gives them, or nil if their password hash is no longer this one.
func (t *Tx) LockByPasswordHash(id social.ID, hash string) (*social.User, error) {
	return t.lockUserWhere(`id = ? AND password_hash = ?`, id, hash)
}

func (t *Tx) lockUserWhere(condition string, args ...any) (*social.User, error) {
	var u social.User
	found, err := t.scan(`SELECT `+userColumns+` FROM users WHERE `+condition+` FOR NO KEY UPDATE`, args, userFields(&u)...)
	return onlyIf(found, &u), err
}

// CreateUser adds a user with a password hash or an external id. It gives nil if the handle or the
// external id is taken.
func (t *Tx) CreateUser(profile social.Profile, passwordHash, externalID string) (*social.User, error) {
	var u social.User
	created, err := t.scan(`
		INSERT INTO users (handle, handle_key, name, avatar_url, bio, password_hash, external_id)
		VALUES (?, ?, ?, ?, ?, nullif(?, ''), nullif(?, ''))
		ON CONFLICT DO NOTHING RETURNING `+userColumns,
		[]any{profile.Handle, social.HandleKey(profile.Handle), profile.Name, profile.AvatarURL, profile.Bio, passwordHash, externalID},
		userFields(&u)...)
	if !created || externalID == "" {
		return onlyIf(created, &u), err
	}
	// A statement of its own, because the insert may have waited for this identity's deletion to commit.
	_, err = t.scan(`
		UPDATE users SET tokens_valid_from_ms = deleted_ms FROM deleted_identities
		WHERE id = ? AND external_id_hash = `+externalIDHashSQL+` RETURNING deleted_ms`, []any{u.ID}, &u.TokensValidFrom)
	return &u, err
}

const externalIDHashSQL = `sha256(convert_to(external_id, 'UTF8'))`

func onlyIf[T any](ok bool, v *T) *T {
	if ok {
		return v
	}
	return nil
}

// ErrHandleTaken is the error for a handle that another user has.
func ErrHandleTaken(handle string) error {
	return &social.Error{Code: social.CodeConflict, Field: "handle", Message: fmt.Sprintf("the handle %q is taken; choose another", handle)}
}

// UpdateProfile replaces a user's profile.
func (t *Tx) UpdateProfile(id social.ID, p social.Profile) error {
	err := t.do(`UPDATE users SET handle = ?, handle_key = ?, name = ?, avatar_url = ?, bio = ? WHERE id = ?`,
		p.Handle, social.HandleKey(p.Handle), p.Name, p.AvatarURL, p.Bio, id)
	if hasCode(err, codeUniqueViolation) {
		return ErrHandleTaken(p.Handle)
	}
	return err
}

// SetPasswordHash changes a user's password and revokes all their tokens.
func (t *Tx) SetPasswordHash(id social.ID, hash string) error {
	return t.do(`
		WITH revoked AS (DELETE FROM sessions WHERE user_id = ?0)
		UPDATE users SET password_hash = ?1, tokens_valid_from_ms = now_ms() WHERE id = ?0`, id, hash)
}
