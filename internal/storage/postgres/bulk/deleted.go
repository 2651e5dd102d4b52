package bulk

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// errDeletedMeanwhile undoes a batch that would have brought something back.
var errDeletedMeanwhile = errors.New("a row was deleted while it was being imported")

// deletedPostSQL is true for a row of posts that counts as deleted, although no job has removed it yet.
func deletedPostSQL(post string) string {
	return `(` + post + `.author_id IN (SELECT id FROM deleted_users) OR ` + rule.Ended(post) + `)`
}

// keyWasDeletedSQL is true when a topic, a group or a post with some key has ever been deleted.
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
	case kind.IsPost():
		return keyWasDeletedSQL(`'`+string(kind)+`'`, `import_key`)
	default:
		return keyWasDeletedSQL(`'`+string(kind)+`'`, `external_id`)
	}
}

// LeaveOutUsers keeps later imports from creating some users just because a file names them. A file of users,
// a token and a sync can still create them: only imports read the rows of deleted_keys that have the kind user.
func (i *Import) LeaveOutUsers(ctx context.Context, externalIDs []string) error {
	if i.run.DryRun {
		return nil
	}
	for some := range slices.Chunk(externalIDs, 50_000) {
		hashes := make([][]byte, len(some))
		for n, id := range some {
			hash := sha256.Sum256([]byte(id))
			hashes[n] = hash[:]
		}
		_, err := i.run.conn.Exec(ctx, `INSERT INTO deleted_keys (kind, key_hash) SELECT 'user', unnest(@hashes::bytea[]) ON CONFLICT DO NOTHING`,
			db.Args{"hashes": hashes})
		if err != nil {
			return db.Translate(err)
		}
	}
	return nil
}

// staysOutSQL is staysDeletedSQL for an object that a file only names. It is also true for the users of LeaveOutUsers.
func (r *importRun) staysOutSQL(kind social.Kind) string {
	if kind == social.KindUser && !r.RestoreDeleted {
		return `(` + r.staysDeletedSQL(kind) + ` OR ` + keyWasDeletedSQL(`'user'`, `external_id`) + `)`
	}
	return r.staysDeletedSQL(kind)
}

// create calls insert to make the objects of a batch. First it removes from the table plan those that the
// server has deleted since the plan was made.
func (r *importRun) create(ctx context.Context, b *importBatch, kind social.Kind, plan string, insert func() error) error {
	if _, err := b.Exec(ctx, `SELECT pg_advisory_xact_lock(`+postgres.ImportLockSQL+`)`); err != nil {
		return err
	}
	drop := `DELETE FROM ` + plan + ` WHERE n BETWEEN @first AND @last AND ` + r.staysDeletedSQL(kind)
	dropped, err := b.run(ctx, drop, nil)
	if b.deleted += dropped; err != nil {
		return err
	}
	if err := insert(); err != nil {
		return err
	}
	// The insert may have waited for a deletion of the same key, and then taken its place.
	if dropped, err = b.run(ctx, drop, nil); dropped > 0 {
		return errDeletedMeanwhile
	}
	return err
}
