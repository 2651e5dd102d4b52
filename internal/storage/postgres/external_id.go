package postgres

import (
	"context"
	"crypto/sha256"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// externalIDs selects the id and the external id of the objects of one kind with some external ids.
func externalIDs(from func(model any) *bun.SelectQuery, kind social.Kind, ids ...string) (*bun.SelectQuery, error) {
	switch kind {
	case social.KindUser:
		return from((*userRow)(nil)).Column("id", "external_id").Where("external_id IN (?)", bun.List(ids)), nil
	case social.KindTopic:
		return from((*topicRow)(nil)).Column("id", "external_id").Where("external_id IN (?)", bun.List(ids)), nil
	case social.KindBlog, social.KindQuestion, social.KindComment:
		return from((*postRow)(nil)).ColumnExpr("id, substr(import_key, ?) AS external_id", len(social.ImportKey(""))+1).
			Where("kind = ? AND import_key IN (?)", kind, bun.List(collect.Map(ids, social.ImportKey))), nil
	case social.KindNotification, social.KindReport, social.KindRepost:
	}
	return nil, social.UnknownKind(kind)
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
		query, err := externalIDs(s.db.Select, kind, ids...)
		if err != nil {
			return nil, err
		}
		var rows []externalIDRow
		if _, err := s.db.Scan(ctx, query, &rows); err != nil {
			return nil, err
		}
		for _, row := range rows {
			found[social.Reference{Ref: social.Ref{Kind: kind}, ExternalID: row.ExternalID}] = social.Ref{Kind: kind, ID: row.ID}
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

// FindExternalID returns the id of the object with an external id, or zero. It locks nothing.
func (t *Tx) FindExternalID(r social.Reference) (social.ID, error) {
	query, err := externalIDs(t.tx.NewSelect().Model, r.Kind, r.ExternalID)
	if err != nil {
		return 0, err
	}
	var row externalIDRow
	_, err = t.scan(query, &row)
	return row.ID, err
}

// LockExternalID makes writes that create or delete the object with an external id take turns, also
// while it has no row.
func (t *Tx) LockExternalID(r social.Reference) error {
	return t.exec(`SELECT pg_advisory_xact_lock(hashtext(current_schema() || @kind::text), hashtext(@id))`, db.Args{"kind": string(r.Kind), "id": r.ExternalID})
}

// ImportLockSQL is the key of the advisory lock that an import holds while it creates objects. It makes
// too many at once to lock their external ids.
const ImportLockSQL = `hashtext(current_schema() || ' import creates')`

// HoldOffImports waits for what an import is creating, and keeps it from creating more.
func (t *Tx) HoldOffImports() error {
	return t.exec(`SELECT pg_advisory_xact_lock_shared(`+ImportLockSQL+`)`, nil)
}

// deletionRow returns the row that says that an external id was deleted.
func deletionRow(r social.Reference) any {
	key := r.ExternalID
	if r.Kind.IsPost() {
		key = social.ImportKey(key)
	}
	hash := sha256.Sum256([]byte(key))
	if r.Kind == social.KindUser {
		return &deletedIdentityRow{ExternalIDHash: hash[:]}
	}
	return &deletedKeyRow{Kind: r.Kind, KeyHash: hash[:]}
}

// WasDeleted reports whether an object with an external id has ever been deleted.
func (t *Tx) WasDeleted(r social.Reference) (bool, error) {
	return t.tx.NewSelect().Model(deletionRow(r)).WherePK().Exists(t.ctx)
}

// RememberDeleted keeps a hash of an external id, and reports whether that is new.
func (t *Tx) RememberDeleted(r social.Reference) (bool, error) {
	insert := t.tx.NewInsert().Model(deletionRow(r))
	if r.Kind == social.KindUser { // The time decides which of their tokens still count.
		return t.affects(insert.Value("deleted_ms", "now_ms()").On("CONFLICT (external_id_hash) DO UPDATE").Set("deleted_ms = excluded.deleted_ms"))
	}
	return t.affects(insert.On("CONFLICT DO NOTHING"))
}

// WasIssued reports whether an id may ever have named an object.
func (t *Tx) WasIssued(id social.ID) (bool, error) {
	return db.QueryRow[bool](t.ctx, t.tx, `SELECT coalesce(@id <= pg_sequence_last_value('ids'), false)`, db.Args{"id": id})
}
