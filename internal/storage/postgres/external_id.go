package postgres

import (
	"context"
	"errors"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// externalIDs selects the id and the external id of the objects of one kind with some external ids.
func (s *Store) externalIDs(kind social.Kind, ids []string) *bun.SelectQuery {
	query := s.db.Select((*externalIDRow)(nil)).ModelTableExpr(tables.Of(kind)).ColumnExpr("id")
	if kind.IsPost() {
		return query.ColumnExpr(postExternalIDSQL+" AS external_id").Where("kind = ? AND import_key IN (?)", kind, bun.List(collect.Map(ids, social.ImportKey)))
	}
	return query.ColumnExpr("external_id").Where("external_id IN (?)", bun.List(ids))
}

type externalIDRow struct {
	ID         social.ID
	ExternalID string
}

// Resolve returns the id that each reference stands for, or the zero Ref, in a statement for each kind.
func (s *Store) Resolve(ctx context.Context, references []social.Reference) ([]social.Ref, error) {
	wanted := map[social.Kind][]string{}
	for _, r := range references {
		if r.ExternalID != "" {
			wanted[r.Kind] = append(wanted[r.Kind], r.ExternalID)
		}
	}
	found := map[social.Reference]social.Ref{}
	for kind, ids := range wanted {
		var rows []externalIDRow
		if _, err := s.db.Scan(ctx, s.externalIDs(kind, ids), &rows); err != nil {
			return nil, err
		}
		for _, row := range rows {
			found[social.ExternalReference(kind, row.ExternalID)] = social.Ref{Kind: kind, ID: row.ID}
		}
	}
	refs := make([]social.Ref, len(references))
	for i, r := range references {
		if refs[i] = r.Ref; r.ExternalID != "" {
			refs[i] = found[r]
		}
	}
	return refs, nil
}

// Identity is what a reference stands for. The zero value is an object that is unknown.
type Identity struct {
	ID      social.ID // for a reference by id, any that has been given out, even if its object is gone
	Deleted bool      // it is an external id that has been deleted, and no object has it now
}

// referencesSQL is a table of the references in referenceArgs. key is a post's import key, or else the external id.
const referencesSQL = `unnest(@kinds::text[], @keys::text[], @ids::bigint[]) reference (kind, key, id)`

func referenceArgs(references []social.Reference) db.Args {
	return db.Args{
		"kinds": collect.Map(references, func(r social.Reference) string { return string(r.Kind) }),
		"ids":   collect.Map(references, func(r social.Reference) social.ID { return r.ID }),
		"keys": collect.Map(references, func(r social.Reference) string {
			if r.Kind.IsPost() && r.ExternalID != "" {
				return social.ImportKey(r.ExternalID)
			}
			return r.ExternalID
		}),
	}
}

const (
	keyHashSQL = `sha256(convert_to(reference.key, 'UTF8'))`
	// wasDeletedSQL is the condition that an object with the reference's external id has ever been deleted.
	wasDeletedSQL = `CASE reference.kind
		WHEN 'user' THEN EXISTS (SELECT FROM deleted_identities WHERE external_id_hash = ` + keyHashSQL + ` OFFSET 0)
		ELSE EXISTS (SELECT FROM deleted_keys d WHERE key_hash = ` + keyHashSQL + ` AND d.kind::text = reference.kind OFFSET 0) END`
)

// Identify returns what each of some references stands for. It locks nothing.
func (t *Tx) Identify(references []social.Reference) (map[social.Reference]Identity, error) {
	references = collect.Distinct(references)
	rows, err := db.Query[Identity](t.ctx, t.tx, `
		SELECT coalesce(found.id, 0), CASE WHEN found.id IS NULL AND key <> '' THEN `+wasDeletedSQL+` ELSE false END
		FROM `+referencesSQL+`, LATERAL (SELECT CASE
			WHEN key = '' THEN (SELECT reference.id WHERE reference.id <= pg_sequence_last_value('ids'))
			WHEN reference.kind = 'user' THEN (SELECT id FROM users WHERE external_id = key)
			WHEN reference.kind = 'topic' THEN (SELECT id FROM topics WHERE external_id = key)
			WHEN reference.kind = 'group' THEN (SELECT id FROM groups WHERE external_id = key)
			ELSE (SELECT id FROM posts p WHERE import_key = key AND p.kind::text = reference.kind) END OFFSET 0) found (id)`, referenceArgs(references))
	found := make(map[social.Reference]Identity, len(rows))
	for i, row := range rows {
		found[references[i]] = row
	}
	return found, err
}

// ErrRaced fails a write when another has created or deleted an object since Identify looked. Run the write again.
var ErrRaced = errors.New("another write created or deleted the same object")

// Two advisory locks keep an object from being created while its external id is being marked as deleted,
// when there is no row to lock. Writes share removalLockSQL to create, and imports take ImportLockSQL.
const (
	removalLockSQL = `hashtext(current_schema() || ' removes unknown ids')`
	// ImportLockSQL is the key of the lock that an import holds while it creates objects.
	ImportLockSQL = `hashtext(current_schema() || ' import creates')`
)

// HoldOffRemovals waits for writes that mark unknown external ids as deleted, and keeps others from starting.
func (t *Tx) HoldOffRemovals() error {
	return t.exec(`SELECT pg_advisory_xact_lock_shared(`+removalLockSQL+`)`, nil)
}

// createExternal has insert create objects with external ids. Unless restore is set, it returns ErrRaced if one of those was deleted.
func (t *Tx) createExternal(references []social.Reference, restore bool, insert func() error) error {
	if len(references) == 0 {
		return insert()
	}
	if err := t.HoldOffRemovals(); err != nil {
		return err
	}
	if err := insert(); err != nil || restore {
		return err
	}
	// This comes last, because the insert may have waited for the deletion of an object with the same id.
	deleted, err := db.QueryRow[bool](t.ctx, t.tx, `SELECT bool_or(`+wasDeletedSQL+`) FROM `+referencesSQL, referenceArgs(references))
	if deleted {
		return ErrRaced
	}
	return err
}

// lockAndIdentify is Identify for objects that do not exist. Nobody can create them until the transaction ends.
func (t *Tx) lockAndIdentify(references []social.Reference) (map[social.Reference]Identity, error) {
	if err := t.exec(`SELECT pg_advisory_xact_lock_shared(`+ImportLockSQL+`), pg_advisory_xact_lock(`+removalLockSQL+`)`, nil); err != nil {
		return nil, err
	}
	return t.Identify(references)
}

// DeleteUnknown marks external ids that no object has as deleted. It returns ErrRaced if one is known by now.
func (t *Tx) DeleteUnknown(references []social.Reference) error {
	if len(references) == 0 {
		return nil
	}
	found, err := t.lockAndIdentify(references)
	if err != nil {
		return err
	}
	for _, identity := range found {
		if identity != (Identity{}) {
			return ErrRaced
		}
	}
	return t.RememberDeleted(references...)
}

// RememberDeleted keeps a hash of each of some different external ids. For a user it also keeps the time,
// which decides which of their tokens still count.
func (t *Tx) RememberDeleted(references ...social.Reference) error {
	if len(references) == 0 {
		return nil
	}
	return t.exec(`
		WITH of_users AS (
			INSERT INTO deleted_identities SELECT `+keyHashSQL+`, now_ms() FROM `+referencesSQL+` WHERE kind = 'user'
			ON CONFLICT (external_id_hash) DO UPDATE SET deleted_ms = excluded.deleted_ms)
		INSERT INTO deleted_keys (kind, key_hash) SELECT kind::kind, `+keyHashSQL+` FROM `+referencesSQL+` WHERE kind <> 'user'
		ON CONFLICT DO NOTHING`, referenceArgs(references))
}

// WasIssued reports whether an id may ever have named an object.
func (t *Tx) WasIssued(id social.ID) (bool, error) {
	return db.QueryRow[bool](t.ctx, t.tx, `SELECT coalesce(@id <= pg_sequence_last_value('ids'), false)`, db.Args{"id": id})
}
