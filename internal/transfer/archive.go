package transfer

import (
	"cmp"
	"errors"
	"strings"

	"github.com/feedline/feedline/internal/social"
)

// An export is a folder with a CSV file for each table, and a manifest that is written last.
const (
	manifestName   = "feedline-export.json"
	archiveVersion = 1
	// maxArchiveRow has room for a post at every limit.
	maxArchiveRow = 4 << 20
)

// Manifest describes an export.
type Manifest struct {
	Version        int              `json:"version"`
	ExportedAt     string           `json:"exportedAt"`
	PasswordHashes bool             `json:"passwordHashes"`
	LastID         social.ID        `json:"lastId"`
	Rows           map[string]int64 `json:"rows"` // by file
}

// Contents lists what the export holds, for a summary.
func (m Manifest) Contents() string {
	var parts []string
	for _, noun := range []string{"user", "follow", "post", "like", "mute", "block"} {
		parts = append(parts, counted(m.Rows[noun+"s.csv"], noun))
	}
	return strings.Join(parts, ", ")
}

// archiveTable is one file of an export.
type archiveTable struct {
	name   string
	fields []archiveField
	// complete checks a row that has been read, and appends the values of the derived columns.
	complete func(row []any) ([]any, error)
	derived  []string
}

type archiveField struct {
	header string
	column string // when it differs from the header
	cell   cell
}

func (t archiveTable) file() string { return t.name + ".csv" }

func (t archiveTable) headers() (headers []string) {
	for _, f := range t.fields {
		headers = append(headers, f.header)
	}
	return headers
}

func (t archiveTable) columns() (columns []string) {
	for _, f := range t.fields {
		columns = append(columns, cmp.Or(f.column, f.header))
	}
	return columns
}

func archiveTables(passwordHashes bool) []archiveTable {
	id, at, text := idCell(), timeCell(), textCell()
	created := archiveField{"created_at", "created_ms", at}
	users := archiveTable{name: "users", complete: completeUser, derived: []string{"handle_key"}, fields: []archiveField{
		{"id", "", id}, {"external_id", "", optional(text)}, {"handle", "", text}, {"name", "", plainText()},
		{"avatar_url", "", optional(text)}, {"bio", "", optional(text)}, created, {"tokens_valid_from", "tokens_valid_from_ms", at},
	}}
	if passwordHashes {
		users.fields = append(users.fields, archiveField{"password_hash", "", optional(text)})
	}
	pair := []archiveField{{"user_id", "", id}, {"target_id", "", id}, created}
	return []archiveTable{
		users,
		{name: "deleted_identities", fields: []archiveField{{"external_id_sha256", "external_id_hash", hashCell()}, {"deleted_at", "deleted_ms", at}}},
		{name: "posts", complete: completePost, fields: []archiveField{
			{"id", "", id}, {"kind", "", kindCell(social.PostKinds()...)}, {"author_id", "", id}, {"subject_id", "", optional(id)},
			{"title", "", plainText()}, {"content", "", plainText()}, {"image_urls", "", listCell()}, {"metadata", "", optional(objectCell())},
			created, {"edited_at", "edited_ms", optional(at)}, {"idempotency_key", "", optional(text)}, {"import_key", "", optional(text)},
		}},
		{name: "follows", fields: []archiveField{
			{"follower_id", "", id}, {"target_id", "", id}, {"target_kind", "", kindCell(social.KindUser, social.KindQuestion)}, created,
		}},
		{name: "likes", fields: []archiveField{{"user_id", "", id}, {"post_id", "", id}, created}},
		{name: "mutes", fields: pair},
		{name: "blocks", fields: pair},
	}
}

func completeUser(row []any) ([]any, error) {
	profile := social.Profile{Handle: row[2].(string), Name: row[3].(string)}
	if url, ok := row[4].(string); ok {
		profile.AvatarURL = &url
	}
	if bio, ok := row[5].(string); ok {
		profile.Bio = &bio
	}
	return append(row, social.HandleKey(profile.Handle)), profile.Check()
}

func completePost(row []any) ([]any, error) {
	kind := social.Kind(row[1].(string))
	if (row[3] != nil) != (kind == social.KindComment) {
		return nil, errors.New("every comment has a subject_id, and no other post has one")
	}
	metadata, _ := row[7].(string)
	return row, social.Body{Title: row[4].(string), Content: row[5].(string), ImageURLs: row[6].([]string), Metadata: metadata}.Check(kind)
}
