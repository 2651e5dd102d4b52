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
	return records{
		kind: social.KindTopic, table: "topics", isLive: `true`, staged: stagedTopicSQL,
		columns: []string{"name", "description", "image_url", "created_ms"},
		merged:  filledInSQL("name", "description", "image_url") + `, coalesce(p.created_ms, u.created_ms)`,
		insert: `
			WITH p AS (SELECT * FROM ` + inBatchSQL + ` ORDER BY n)
			INSERT INTO topics AS u (external_id, name, description, image_url, metadata, created_ms)
			SELECT external_id, coalesce(name, ''), description, image_url, metadata::json, coalesce(created_ms, base_ms + n) FROM p`,
		lock: func(ids string) locks { return locks{topics: ids} },
	}
}

// stagedTopicSQL defines the columns of ImportedTopic.staged.
const stagedTopicSQL = `line bigint, external_id text, name text, description text, image_url text, metadata text, created_ms bigint`
