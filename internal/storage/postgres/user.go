package postgres

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

func userBytes(u *social.User) int {
	return 160 + len(u.ExternalID) + len(u.Handle) + len(u.Name) + len(u.Metadata) + textBytes(u.AvatarURL, u.Bio)
}

func textBytes(texts ...*string) (n int) {
	for _, text := range texts {
		if text != nil {
			n += len(*text)
		}
	}
	return n
}

// cachedUserRow is a row of cachedUsersSQL: a user, and how many deleted sources their stored counts still include.
type cachedUserRow struct {
	social.User
	UnclearedQuestions, UnclearedTopics, UnclearedGroups int
}

var cachedUsersSQL = `(
	SELECT u.*, gone.* FROM users u, LATERAL (
		SELECT count(*) FILTER (WHERE kind = 'question') AS uncleared_questions, count(*) FILTER (WHERE kind = 'topic') AS uncleared_topics,
			count(*) FILTER (WHERE kind = 'group') AS uncleared_groups
		FROM uncleared WHERE kind IN ('question', 'topic', 'group') AND ` + tables.Follows.Has("u.id", "uncleared.id") + `) gone) u`

func (r *cachedUserRow) entry() (social.ID, *social.User) {
	r.FollowedQuestionCount -= r.UnclearedQuestions
	r.FollowedTopicCount -= r.UnclearedTopics
	r.FollowedGroupCount -= r.UnclearedGroups
	return r.ID, &r.User
}

// Users returns the users with ids that have existed, in order, with nil for each that is deleted.
func (s *Store) Users(ctx context.Context, ids []social.ID) ([]*social.User, error) {
	return s.users.Load(ctx, ids)
}

// FindUsers is Users for ids from a client.
func (s *Store) FindUsers(ctx context.Context, ids []social.ID) ([]*social.User, error) {
	return s.users.Find(ctx, ids)
}

// User returns the user with this id, or nil.
func (s *Store) User(ctx context.Context, id social.ID) (*social.User, error) {
	return only(s.users.Find(ctx, []social.ID{id}))
}

// UserByHandle returns the user with this handle in any letter case, or nil.
func (s *Store) UserByHandle(ctx context.Context, handle string) (*social.User, error) {
	return s.userBy(ctx, "handle_key", social.HandleKey(handle))
}

// UserByExternalID returns the user with this external id, or nil.
func (s *Store) UserByExternalID(ctx context.Context, externalID string) (*social.User, error) {
	return s.userBy(ctx, "external_id", externalID)
}

func (s *Store) userBy(ctx context.Context, column, value string) (*social.User, error) {
	rows, err := db.Models[cachedUserRow](ctx, s.db.Reads(), `FROM `+cachedUsersSQL+` WHERE `+column+` = @value`, db.Args{"value": value})
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	_, user := rows[0].entry()
	return user, nil
}

// PasswordHash returns a user's password hash, or "" if they have none.
func (s *Store) PasswordHash(ctx context.Context, id social.ID) (string, error) {
	var row accountRow
	_, err := s.db.Scan(ctx, s.db.Select(&row).Column("password_hash").Where("id = ?", id))
	return row.PasswordHash, err
}

// LockActor locks the user who acts. That orders the write against their other writes, against
// blocks that involve them, and against the deletion of their account.
func (t *Tx) LockActor(id social.ID) (*social.User, error) {
	actor, _, err := t.LockPair(social.Caller{UserID: id}, id, id)
	return actor, err
}

// LockPair locks the user who acts and one they act on, whom the caller must be able to see.
func (t *Tx) LockPair(caller social.Caller, actorID, otherID social.ID) (actor, other *social.User, err error) {
	users, err := t.LockUsers(actorID, otherID)
	switch actor, other = users[actorID], users[otherID]; {
	case err != nil:
		return nil, nil, err
	case actor == nil:
		return nil, nil, ErrActorDeleted()
	case !social.CanSeeUser(caller, other):
		return nil, nil, social.NotFound(social.KindUser)
	}
	return actor, other, nil
}

// ErrActorDeleted returns the error for an act whose user is gone.
func ErrActorDeleted() error {
	return social.Errorf(social.CodeUnauthenticated, "this account has been deleted")
}

// LockUsers locks users in the order of their ids, and returns those that are not deleted.
func (t *Tx) LockUsers(ids ...social.ID) (map[social.ID]*social.User, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := db.Models[userRow](t.ctx, t.tx, `FROM users WHERE id = ANY (@ids::bigint[]) AND NOT deleted ORDER BY id FOR `+t.rowLock(forWrite),
		db.Args{"ids": ids})
	return byID(rows, (*userRow).entry), err
}

// LockUserIDs is LockUsers for a write that need not read the users.
func (t *Tx) LockUserIDs(ids ...social.ID) (map[social.ID]bool, error) {
	return t.existingUsers(ids, `ORDER BY id FOR `+t.rowLock(forWrite))
}

// ExistingUsers reports which of some users are not deleted. It locks nothing.
func (t *Tx) ExistingUsers(ids []social.ID) (map[social.ID]bool, error) {
	return t.existingUsers(ids, "")
}

// HoldUsers holds off the deletion of users, and returns those that are not deleted. Other writes to them need not wait.
func (t *Tx) HoldUsers(ids ...social.ID) (map[social.ID]bool, error) {
	return t.existingUsers(ids, `ORDER BY id FOR `+t.rowLock("KEY SHARE"))
}

func (t *Tx) existingUsers(ids []social.ID, lock string) (map[social.ID]bool, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return t.idSet(`SELECT id FROM users WHERE id = ANY (@ids::bigint[]) AND NOT deleted `+lock, db.Args{"ids": ids})
}

// LockByExternalID locks the user with this external id, and returns them, or nil.
func (t *Tx) LockByExternalID(externalID string) (*social.User, error) {
	return t.lockUserWhere("external_id = ?", externalID)
}

// LockByPasswordHash locks a user and returns them, or nil if their password hash is no longer this one.
func (t *Tx) LockByPasswordHash(id social.ID, hash string) (*social.User, error) {
	return t.lockUserWhere("id = ? AND password_hash = ?", id, hash)
}

func (t *Tx) lockUserWhere(condition string, args ...any) (*social.User, error) {
	var row userRow
	found, err := t.scan(t.tx.NewSelect().Model(&row).Where(condition, args...).For(forWrite))
	return onlyIf(found, &row.User), err
}

// ExternalIDHashSQL is what the table deleted_identities keeps of the column external_id.
const ExternalIDHashSQL = `sha256(convert_to(external_id, 'UTF8'))`

// CreateUser adds a user with a password hash or an external id. It returns nil if the handle or the
// external id is taken.
func (t *Tx) CreateUser(profile social.Profile, passwordHash, externalID string) (*social.User, error) {
	row := accountRow{
		User:      social.User{ExternalID: externalID, Profile: profile},
		HandleKey: social.HandleKey(profile.Handle), PasswordHash: passwordHash,
	}
	created, err := t.scan(t.tx.NewInsert().Model(&row).On("CONFLICT DO NOTHING").Returning("id, created_ms"))
	if !created || externalID == "" {
		return onlyIf(created, &row.User), err
	}
	// A statement of its own, because the insert may have waited for this identity's deletion to commit.
	// It also returns a suspension that a trigger has passed on from the deleted account.
	_, err = t.scan(t.tx.NewUpdate().Model(&row).Table("deleted_identities").Set("tokens_valid_after_ms = deleted_ms").
		WherePK().Where("external_id_hash = " + ExternalIDHashSQL).Returning("tokens_valid_after_ms, is_suspended"))
	return &row.User, err
}

// ErrHandleTaken returns the error for a handle that another user has.
func ErrHandleTaken(handle string) error {
	return social.Conflict("handle", "the handle %q is taken; choose another", handle)
}

// IsHandleRetired reports whether a handle was that of a suspended account with a password, which has been deleted.
func (t *Tx) IsHandleRetired(handle string) (bool, error) {
	return db.QueryRow[bool](t.ctx, t.tx, `SELECT EXISTS (SELECT FROM former_accounts WHERE identity_hash = (SELECT hash_identity('handle:' || @key::text)))`,
		db.Args{"key": social.HandleKey(handle)})
}

// CreateUsers adds users with external ids, and fills in their ids. It returns CONFLICT if a handle is taken, and
// ErrRaced if an external id is taken or, without restore, has been deleted.
func (t *Tx) CreateUsers(users []*social.User, restore bool) error {
	if len(users) == 0 {
		return nil
	}
	references := collect.Map(users, func(u *social.User) social.Reference { return social.ExternalReference(social.KindUser, u.ExternalID) })
	args := profileArgs(users)
	args["external_ids"] = collect.Map(users, func(u *social.User) string { return u.ExternalID })
	byExternalID := collect.ByKey(users, func(u *social.User) string { return u.ExternalID })
	if err := t.createExternal(references, restore, func() error {
		return db.ForEach(t.ctx, t.tx, `
			INSERT INTO users (external_id, `+profileColumnsSQL+`) SELECT external_id, `+profileValuesSQL+`
			FROM unnest(@external_ids::text[], `+profileArraysSQL+`) p (external_id, `+profileColumnsSQL+`) ORDER BY 1
			ON CONFLICT DO NOTHING RETURNING id, external_id`, args, func(row externalIDRow) { byExternalID[row.ExternalID].ID = row.ID })
	}); err != nil {
		return err
	}
	if i := slices.IndexFunc(users, func(u *social.User) bool { return u.ID == 0 }); i >= 0 {
		if found, err := t.Identify(references[i : i+1]); err != nil || found[references[i]].ID != 0 {
			return cmp.Or(err, ErrRaced)
		}
		return ErrHandleTaken(users[i].Handle)
	}
	if !restore {
		return nil
	}
	return t.exec(`
		UPDATE users SET tokens_valid_after_ms = coalesce((SELECT deleted_ms FROM deleted_identities WHERE external_id_hash = `+ExternalIDHashSQL+`), 0)
		WHERE external_id = ANY (@external_ids::text[])`, args)
}

// UpdateProfiles stores the profiles of locked users. If a handle is taken, its CONFLICT names that of the first.
func (t *Tx) UpdateProfiles(users ...*social.User) error {
	if len(users) == 0 {
		return nil
	}
	args, ids := profileArgs(users), collect.Map(users, func(u *social.User) social.ID { return u.ID })
	if err := t.closeEndedPostsOf(ids...); err != nil {
		return err
	}
	args["ids"] = ids
	err := t.exec(`
		UPDATE users u SET (`+profileColumnsSQL+`) = (`+profileValuesSQL+`)
		FROM unnest(@ids::bigint[], `+profileArraysSQL+`) p (id, `+profileColumnsSQL+`) WHERE u.id = p.id AND u.id = ANY (@ids::bigint[])`, args)
	if db.HasCode(err, db.CodeUniqueViolation) {
		return ErrHandleTaken(users[0].Handle)
	}
	return err
}

// The columns of a profile, the arrays of profileArgs that hold them, and their values in a row named p.
const (
	profileColumnsSQL = `handle, handle_key, name, avatar_url, bio, is_private, muted_kinds, metadata`
	profileArraysSQL  = `@handles::text[], @handle_keys::text[], @names::text[], @avatars::text[], @bios::text[], @private::boolean[], @muted::text[], @metadata::text[]`
	profileValuesSQL  = `p.handle, p.handle_key, p.name, p.avatar_url, p.bio, p.is_private, string_to_array(nullif(p.muted_kinds, ''), ','),
		nullif(p.metadata, '')::json`
)

func profileArgs(users []*social.User) db.Args {
	return db.Args{
		"handles":     collect.Map(users, func(u *social.User) string { return u.Handle }),
		"handle_keys": collect.Map(users, func(u *social.User) string { return social.HandleKey(u.Handle) }),
		"names":       collect.Map(users, func(u *social.User) string { return u.Name }),
		"avatars":     collect.Map(users, func(u *social.User) *string { return u.AvatarURL }),
		"bios":        collect.Map(users, func(u *social.User) *string { return u.Bio }),
		"private":     collect.Map(users, func(u *social.User) bool { return u.IsPrivate }),
		"metadata":    collect.Map(users, func(u *social.User) string { return u.Metadata }),
		"muted": collect.Map(users, func(u *social.User) string {
			return strings.Join(collect.Map(u.MutedKinds, func(kind social.ActivityKind) string { return string(kind) }), ",")
		}),
	}
}

// SetPasswordHash changes a user's password and revokes all their tokens.
func (t *Tx) SetPasswordHash(id social.ID, hash string) error {
	return t.run(
		t.deleteSessions(id),
		t.tx.NewUpdate().Model((*accountRow)(nil)).Set("password_hash = ?, tokens_valid_after_ms = now_ms()", hash).Where("id = ?", id))
}
