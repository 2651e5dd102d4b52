package bulk

import (
	"context"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/feedline/feedline/internal/social"
)

// ImportedGroup is a row of a groups file. An empty field leaves an existing group's as it is. A group in
// which only admins post stays so whatever the row says, because the file may be older than that choice.
type ImportedGroup struct {
	Line       int
	ExternalID string
	social.Details
	IsPrivate, OnlyAdminsPost bool
	CreatedAt                 *social.Millis
}

func (g ImportedGroup) staged() []any {
	return []any{
		g.Line, g.ExternalID, zeronull.Text(g.Name), g.Description, g.ImageURL, zeronull.Text(g.Metadata), (*int64)(g.CreatedAt), g.IsPrivate, g.OnlyAdminsPost,
	}
}

// Groups is the kind of import whose rows are an ImportedGroup.
func Groups() ImportKind {
	return groupImport{records{
		kind: social.KindGroup, table: "groups", isLive: `true`, staged: stagedTopicSQL + `, is_private boolean, only_admins_post boolean`,
		columns: []string{"name", "description", "image_url", "created_ms", "only_admins_post"},
		merged: filledInSQL("name", "description", "image_url") +
			`, coalesce(p.created_ms, u.created_ms), u.only_admins_post OR (u.as_of_ms IS NULL AND p.only_admins_post)`,
		insert: `
			WITH p AS (SELECT * FROM ` + inBatchSQL + ` ORDER BY n)
			INSERT INTO groups AS u (external_id, name, description, image_url, metadata, created_ms, is_private, only_admins_post)
			SELECT external_id, coalesce(name, ''), description, image_url, metadata::json, coalesce(created_ms, base_ms + n), is_private, only_admins_post
			FROM p`,
		lock: func(ids string) locks { return locks{groups: ids} },
	}}
}

type groupImport struct{ records }

// check refuses a row that differs from the stored group in its privacy, and all rows of a new group that differ from each other.
func (k groupImport) check(ctx context.Context, run *importRun) error {
	_, err := run.conn.Exec(ctx, `
		INSERT INTO faults
		SELECT line, 'private', format('the group %s is %s, and that never changes', to_json(external_id), CASE WHEN g.is_private THEN 'private' ELSE 'public' END)
		FROM staged s JOIN groups g USING (external_id) WHERE g.is_private <> s.is_private;

		INSERT INTO faults
		SELECT line, 'private', format('the file calls the group %s both private and public', to_json(external_id)) FROM staged
		WHERE external_id IN (SELECT external_id FROM staged GROUP BY 1 HAVING count(DISTINCT is_private) > 1 EXCEPT SELECT external_id FROM groups);

		DELETE FROM staged WHERE line IN (SELECT line FROM faults)`)
	if err != nil {
		return err
	}
	return k.records.check(ctx, run)
}
