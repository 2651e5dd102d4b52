package bulk

import (
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/feedline/feedline/internal/social"
)

// ImportedTopic is a row of a topics file. An empty field leaves an existing topic's as it is.
type ImportedTopic struct {
	Line       int
	ExternalID string
	social.Details
	CreatedAt *social.Millis
}

func (t ImportedTopic) staged() []any {
	return []any{t.Line, t.ExternalID, zeronull.Text(t.Name), t.Description, t.ImageURL, zeronull.Text(t.Metadata), (*int64)(t.CreatedAt)}
}

// Topics is the kind of import whose rows are an ImportedTopic.
func Topics() ImportKind {
	plain := filledInSQL("name", "description", "image_url") + `, coalesce(p.created_ms, u.created_ms)`
	return topicImport{records{
		kind: social.KindTopic, table: "topics", isLive: `true`,
		columns: `name, description, image_url, created_ms, metadata`,
		merged:  plain + `, ` + mergedMetadataSQL + `::json`,
		differs: `(` + plain + `, ` + mergedMetadataSQL + `) IS DISTINCT FROM (u.name, u.description, u.image_url, u.created_ms, u.metadata::text)`,
		insert: `
			WITH p AS (SELECT * FROM ` + inBatchSQL + ` ORDER BY n)
			INSERT INTO topics AS u (external_id, name, description, image_url, metadata, created_ms)
			SELECT external_id, coalesce(name, ''), description, image_url, metadata::json, coalesce(created_ms, base_ms + n) FROM p`,
		lock: func(ids string) locks { return locks{topics: ids} },
	}}
}

type topicImport struct{ records }

func (topicImport) staging() string {
	return `line bigint, external_id text, name text, description text, image_url text, metadata text, created_ms bigint`
}
