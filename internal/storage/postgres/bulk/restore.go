package bulk

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// ErrHasUsers is what BeginRestore gives for a database that is not empty.
var ErrHasUsers = errors.New("the database already has users, topics or groups")

// Restore fills an empty database with rows that bring their own ids, in one transaction.
type Restore struct {
	tx        pgx.Tx
	reactions social.Reactions
}

// BeginRestore keeps others from creating users, topics, groups and rankings until the restore is committed or closed.
func BeginRestore(ctx context.Context, store *postgres.Store) (*Restore, error) {
	tx, err := store.DB().Pool().BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return nil, db.Translate(err)
	}
	r := &Restore{tx, store.Reactions()}
	// It checks once before it takes the lock, so that a database in use is refused without being locked.
	for _, before := range []string{
		db.LongWorkSQL + `; SET LOCAL work_mem = '128MB'`,
		`LOCK TABLE users, topics, groups, rankings IN EXCLUSIVE MODE`,
	} {
		if err := r.requireEmptyAfter(ctx, before); err != nil {
			r.Close(ctx)
			return nil, err
		}
	}
	return r, nil
}

func (r *Restore) requireEmptyAfter(ctx context.Context, statement string) error {
	if _, err := r.tx.Exec(ctx, statement); err != nil {
		return db.Translate(err)
	}
	var hasUsers bool
	err := r.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM users) OR EXISTS (SELECT FROM topics) OR EXISTS (SELECT FROM groups)`).Scan(&hasUsers)
	if err != nil || !hasUsers {
		return db.Translate(err)
	}
	return ErrHasUsers
}

// Close undoes a restore that has not been committed.
func (r *Restore) Close(ctx context.Context) { _ = r.tx.Rollback(ctx) }

// Copy adds rows to a table until next returns nil, and counts them. It returns an error from next unchanged.
// A column called reaction holds a reaction's name, or the empty text for this database's unnamed one.
func (r *Restore) Copy(ctx context.Context, table string, columns []string, next func() ([]any, error)) (int64, error) {
	reaction := slices.Index(columns, "reaction")
	return copyRows(ctx, r.tx.Conn(), table, columns, func() ([]any, error) {
		row, err := next()
		if row != nil && reaction >= 0 {
			row[reaction] = r.reactions.Stored(row[reaction].(string))
		}
		return row, err
	})
}

// MergeBy returns a Copy whose rows replace those that have the same text in a column. It holds them all in memory.
func (r *Restore) MergeBy(key string) func(ctx context.Context, table string, columns []string, next func() ([]any, error)) (int64, error) {
	return func(ctx context.Context, table string, columns []string, next func() ([]any, error)) (int64, error) {
		var rows [][]any
		var keys []string
		for row, err := next(); row != nil || err != nil; row, err = next() {
			if err != nil {
				return 0, err
			}
			rows, keys = append(rows, row), append(keys, row[slices.Index(columns, key)].(string))
		}
		if _, err := r.tx.Exec(ctx, `DELETE FROM `+table+` WHERE `+key+` = ANY (@keys)`, db.Args{"keys": keys}); err != nil {
			return 0, db.Translate(err)
		}
		n, err := r.tx.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromRows(rows))
		return n, db.Translate(err)
	}
}

// DeleteRows empties a table.
func (r *Restore) DeleteRows(ctx context.Context, table string) error {
	_, err := r.tx.Exec(ctx, `DELETE FROM `+pgx.Identifier{table}.Sanitize())
	return db.Translate(err)
}

// reference says that in some rows of a table, a column holds one of the ids that a query gives.
type reference struct{ table, column, rows, ids string }

func references() []reference {
	const users, topics, groups, posts = `SELECT id FROM users`, `SELECT id FROM topics`, `SELECT id FROM groups`, `SELECT id FROM posts`
	all := []reference{
		{"posts", "author_id", "true", users},
		{"posts", "unnest(topic_ids)", "true", topics},
		{"posts", "unnest(mention_ids)", "true", users},
		{"posts", "reply_to_id", "reply_to_id IS NOT NULL", posts + ` WHERE kind = 'comment'`},
		{"posts", "group_id", "in_private_group", groups + ` WHERE is_private`},
		{"posts", "group_id", "group_id IS NOT NULL AND NOT in_private_group", groups + ` WHERE NOT is_private`},
		{"former_mentions", "post_id", "true", posts},
		{"former_mentions", "user_id", "true", users},
		{"reports", "target_id", "target_kind = 'user'", users},
		{"reports", "author_id", "author_id IS NOT NULL", users}, // Any other target may have been deleted.
		{"evidence", "report_id", "true", `SELECT id FROM reports`},
		{"former_blocks", "user_id", "true", users},
		{"undone_reposts", "user_id", "true", users},
		{"undone_reposts", "post_id", "true", posts},
		{"feed_marks", "user_id", "true", users},
		{"sessions", "user_id", "true", users},
		{"notifications", "recipient_id", "true", users},
		{"notification_acts", "actor_id", "true", users},
		{"notification_acts", "comment_id", "comment_id IS NOT NULL", posts},
		{"undone_activities", "actor_id", "true", users},
		{"undone_activities", "recipient_id", "true", users},
	}
	for _, pairs := range tables.AllPairs {
		all = append(all, reference{pairs.Table, pairs.User, "true", users})
		for _, kind := range pairs.ObjectKinds {
			object := reference{pairs.Table, pairs.Object, "true", `SELECT id FROM ` + tables.Of(kind)}
			if pairs.KindColumn != "" {
				object.rows = pairs.KindColumn + ` = '` + string(kind) + `'`
			}
			if pairs.KindColumn != "" && kind.IsPost() {
				object.ids += ` WHERE kind = '` + string(kind) + `'`
			}
			all = append(all, object)
		}
	}
	return slices.Compact(all)
}

// Check refuses rows that refer to nothing, since most tables have no foreign keys to do so. It also refuses too many rankings.
func (r *Restore) Check(ctx context.Context) error {
	if _, err := r.tx.Exec(ctx, `ANALYZE `+strings.Join(slices.Sorted(maps.Keys(exportedTables())), ", ")); err != nil {
		return db.Translate(err)
	}
	for _, reference := range references() {
		var id *int64
		err := r.tx.QueryRow(ctx, `
			SELECT min(t.id) FROM (SELECT `+reference.column+` FROM `+reference.table+` WHERE `+reference.rows+`) t (id)
			WHERE NOT EXISTS (SELECT FROM (`+reference.ids+`) known WHERE known.id = t.id)`).Scan(&id)
		if err != nil {
			return db.Translate(err)
		}
		if id != nil {
			column := strings.TrimSuffix(strings.TrimPrefix(reference.column, "unnest("), ")")
			return fmt.Errorf("%s has a row with the %s %d, which names nothing in the export", reference.table, column, *id)
		}
	}
	var rankings int
	if err := r.tx.QueryRow(ctx, `SELECT count(*) FROM rankings`).Scan(&rankings); err != nil || rankings <= social.MaxRankings {
		return db.Translate(err)
	}
	return fmt.Errorf("the export and the database have %d rankings between them, more than the %d allowed; delete some with setRanking first",
		rankings, social.MaxRankings)
}

const (
	// fillReportAuthorsSQL is for exports before version 3, whose reports do not say who wrote their targets.
	fillReportAuthorsSQL = `
		UPDATE reports SET author_id = CASE WHEN target_kind = 'user' THEN target_id ELSE (SELECT author_id FROM posts WHERE id = target_id) END
		WHERE author_id IS NULL`
	// resumeErasuresSQL gives each user whose erasure was under way a blank row. The restored job deletes it, and records USER_ERASED.
	resumeErasuresSQL = `
		INSERT INTO users (id, handle, name, deleted)
		SELECT ` + erasedUserSQL + `, '', '', true FROM river_job WHERE finalized_at IS NULL AND ` + erasedUserSQL + ` IS NOT NULL
		ON CONFLICT DO NOTHING`
)

// Commit works out what an export does not hold, such as the counters. It makes new ids come after lastID
// and after every id mentioned.
func (r *Restore) Commit(ctx context.Context, lastID social.ID) error {
	raiseIDs := fmt.Sprintf(`
		SELECT setval('ids', greatest(%d, (SELECT last_value FROM ids), (SELECT max(id) FROM users), (SELECT max(id) FROM topics), (SELECT max(id) FROM former_accounts),
			(SELECT max(id) FROM groups), (SELECT max(id) FROM closed_roots), (SELECT max(greatest(id, target_id)) FROM reports),
			(SELECT max(id) FROM reposts), (SELECT max(id) FROM undone_reposts),
			(SELECT max(greatest(id, subject_id)) FROM posts), (SELECT max(id) FROM notifications), (SELECT max(id) FROM sessions)))`, lastID)
	for _, statement := range append(tables.CountAllSQL(), fillReportAuthorsSQL, resumeErasuresSQL, raiseIDs, postgres.NewGenerationSQL) {
		if _, err := r.tx.Exec(ctx, statement); err != nil {
			return db.Translate(err)
		}
	}
	return db.Translate(r.tx.Commit(ctx))
}

// HasPasswordUser reports whether a user has this external id, this handle and also a password.
// Only a restore makes a user with both an external id and a password.
func HasPasswordUser(ctx context.Context, store *postgres.Store, externalID, handle string) (found bool, err error) {
	err = store.DB().Pool().QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM users WHERE external_id = @external_id AND handle_key = @handle_key AND password_hash IS NOT NULL AND NOT deleted)`,
		db.Args{"external_id": externalID, "handle_key": social.HandleKey(handle)}).Scan(&found)
	return found, db.Translate(err)
}
