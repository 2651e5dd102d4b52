package bulk

import (
	"context"
	"errors"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// errDeletedMeanwhile undoes a batch that would have brought something back.
var errDeletedMeanwhile = errors.New("a row was deleted while it was being imported")

// keyWasDeletedSQL is true when a topic or a post with some key has ever been deleted.
func keyWasDeletedSQL(kind, key string) string {
	return `EXISTS (SELECT FROM deleted_keys d WHERE d.key_hash = sha256(convert_to(` + key + `, 'UTF8')) AND d.kind = ` + kind + `)`
}

// staysDeletedSQL is true for a row that was deleted and must not be created again. It reads the column
// external_id, or for a post import_key.
func (r *importRun) staysDeletedSQL(kind social.Kind) string {
	switch {
	case r.RestoreDeleted:
		return `false`
	case kind == social.KindUser:
		return `EXISTS (SELECT FROM deleted_identities WHERE external_id_hash = ` + postgres.ExternalIDHashSQL + `)`
	case kind == social.KindTopic:
		return keyWasDeletedSQL(`'topic'`, `external_id`)
	default:
		return keyWasDeletedSQL(`'`+string(kind)+`'`, `import_key`)
	}
}

// skipDeleted runs a statement that drops rows which name something deleted, and counts them.
func (r *importRun) skipDeleted(ctx context.Context, statement string) error {
	dropped, err := r.conn.Exec(ctx, statement)
	r.counts.Deleted += dropped.RowsAffected()
	return err
}

// create calls insert to make the objects of a batch. First it removes from the table plan those that the
// server has deleted since the plan was made.
func (r *importRun) create(ctx context.Context, b *importBatch, kind social.Kind, plan string, insert func() error) error {
	if _, err := b.Exec(ctx, `SELECT pg_advisory_xact_lock(`+postgres.ImportLockSQL+`)`); err != nil {
		return err
	}
	drop := `DELETE FROM ` + plan + ` WHERE n BETWEEN $1 AND $2 AND ` + r.staysDeletedSQL(kind)
	dropped, err := b.run(ctx, drop)
	if b.deleted += dropped; err != nil {
		return err
	}
	if err := insert(); err != nil {
		return err
	}
	// The insert may have waited for a deletion of the same key, and then taken its place.
	if dropped, err = b.run(ctx, drop); dropped > 0 {
		return errDeletedMeanwhile
	}
	return err
}
