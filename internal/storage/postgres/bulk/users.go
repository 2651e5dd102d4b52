package bulk

import (
	"context"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// ImportedUser is a row of a users file. An empty field leaves an existing user's as it is.
// A private account stays private whatever the row says, because the file may be older than the user's choice.
type ImportedUser struct {
	Line                         int
	ExternalID                   string
	Handle, Name, AvatarURL, Bio string
	Metadata                     string
	IsPrivate                    *bool
	CreatedAt                    *social.Millis
}

func (u ImportedUser) staged() []any {
	return []any{
		u.Line, u.ExternalID, zeronull.Text(u.Handle), zeronull.Text(social.HandleKey(u.Handle)),
		zeronull.Text(u.Name), zeronull.Text(u.AvatarURL), zeronull.Text(u.Bio), u.IsPrivate, (*int64)(u.CreatedAt), zeronull.Text(u.Metadata),
	}
}

// Users is the kind of import whose rows are an ImportedUser.
func Users() ImportKind {
	return userImport{records{
		kind: social.KindUser, table: "users", isLive: `NOT u.deleted`,
		staged: `line bigint, external_id text, handle text, handle_key text, name text, avatar_url text, bio text, is_private boolean, created_ms bigint,
			metadata text`,
		columns: []string{"handle", "handle_key", "name", "avatar_url", "bio", "is_private", "created_ms"},
		merged: filledInSQL("handle", "handle_key", "name", "avatar_url", "bio") +
			`, u.is_private OR (u.private_as_of_ms IS NULL AND coalesce(p.is_private, false)), coalesce(p.created_ms, u.created_ms)`,
		insert: `
			WITH p AS (SELECT *, ` + generatedHandleSQL + ` AS generated FROM ` + inBatchSQL + ` ORDER BY n)
			INSERT INTO users AS u (external_id, handle, handle_key, name, avatar_url, bio, is_private, created_ms, metadata, tokens_valid_after_ms)
			SELECT external_id, coalesce(handle, generated), coalesce(handle_key, generated), coalesce(name, ''), avatar_url, bio, coalesce(is_private, false),
				coalesce(created_ms, base_ms + n), metadata::json, ` + tokensValidFromSQL + `
			FROM p`,
		lock: func(ids string) locks { return locks{users: ids} },
	}}
}

type userImport struct{ records }

func (k userImport) check(ctx context.Context, run *importRun) error {
	if err := k.records.check(ctx, run); err != nil {
		return err
	}
	err := run.conn.QueryRow(ctx, `SELECT count(*) FROM staged s JOIN users u USING (external_id) WHERE u.is_private AND NOT s.is_private`).Scan(&run.counts.KeptPrivate)
	if err != nil {
		return err
	}
	_, err = run.conn.Exec(ctx, `
		INSERT INTO faults
		SELECT line, 'handle', format('the handle %s belongs to another user', s.handle)
		FROM staged s JOIN users u USING (handle_key) WHERE u.external_id IS DISTINCT FROM s.external_id;

		INSERT INTO faults
		SELECT s.line, 'handle', format('line %s has the handle %s too; handles are unique whatever their letter case', first.line, s.handle)
		FROM staged s
		JOIN (SELECT handle_key, min(line) AS line FROM staged GROUP BY 1 HAVING count(*) > 1) first USING (handle_key)
		WHERE s.line > first.line AND NOT EXISTS (SELECT FROM users u WHERE u.handle_key = s.handle_key);

		CREATE TEMP TABLE bad_private AS SELECT external_id FROM staged JOIN faults USING (line) WHERE is_private`)
	return err
}

// apply first leaves out the private users whose rows are bad, as LeaveOutUsers does. A later file would make them public.
func (k userImport) apply(ctx context.Context, run *importRun) error {
	if !run.DryRun {
		_, err := run.conn.Exec(ctx, `INSERT INTO deleted_keys (kind, key_hash) SELECT 'user', `+postgres.ExternalIDHashSQL+` FROM bad_private ON CONFLICT DO NOTHING`)
		if err != nil {
			return err
		}
	}
	return k.records.apply(ctx, run)
}

const (
	// generatedHandleSQL has the form of social.GenerateHandle, and is its own key.
	generatedHandleSQL = `'user-' || right(gen_random_uuid()::text, 12)`
	// tokensValidFromSQL keeps a token from before the deletion of external_id's last account invalid.
	tokensValidFromSQL = `coalesce((SELECT deleted_ms FROM deleted_identities WHERE external_id_hash = ` + postgres.ExternalIDHashSQL + `), 0)`
)
