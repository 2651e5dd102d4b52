package transfer

import (
	"cmp"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// archiveTables lists the files of an export. A table of pairs needs no entry here. Any other new table
// needs one, and counts as empty in an older export. A new column needs a field with an orElse.
func archiveTables(passwordHashes bool) []archiveTable {
	id, at, text, flag := idCell(), timeCell(), textCell(), flagCell()
	created := field("created_at", at).storedAs("created_ms")
	users := archiveTable{name: "users", complete: completeUser, derived: []string{"handle_key"}, fields: []archiveField{
		field("id", id),
		field("external_id", optional(text)),
		field("handle", text),
		field("name", plainText()).orElse(""),
		field("avatar_url", optional(text)).orElse(""),
		field("bio", optional(text)).orElse(""),
		created,
		field("tokens_valid_from", at).storedAs("tokens_valid_after_ms"),
		field("is_private", flag).orElse("false"),
		field("is_suspended", flag).orElse("false"),
		asOfField("as_of"), asOfField("private_as_of"), asOfField("suspended_as_of").ofOthers(),
		field("muted_kinds", optional(listCell())).orElse(""),
		field("metadata", optional(objectCell())).orElse(""),
	}}
	if passwordHashes {
		users.fields = append(users.fields, field("password_hash", optional(text)))
	}
	files := []archiveTable{
		users,
		{name: "deleted_identities", fields: []archiveField{
			field("external_id_sha256", hashCell()).storedAs("external_id_hash"),
			field("deleted_at", at).storedAs("deleted_ms"),
		}},
		{name: "identity_key", replacesRows: true, fields: []archiveField{field("key", hashCell())}},
		{name: "former_accounts", fields: []archiveField{
			field("id", id), field("identity_hash", hashCell()), field("was_suspended", flag), asOfField("suspended_as_of"),
		}},
		{name: "former_blocks", fields: []archiveField{field("user_id", id), field("target_id", id), created}},
		{name: "deleted_keys", fields: []archiveField{
			field("kind", wordCell(append(social.PostKinds(), social.KindTopic, social.KindGroup, social.KindUser)...)),
			field("key_sha256", hashCell()).storedAs("key_hash"),
		}},
		{name: "topics", complete: completeDetails, fields: []archiveField{
			field("id", id),
			field("external_id", text),
			field("name", plainText()),
			field("description", optional(text)).ofOthers(),
			field("image_url", optional(text)).ofOthers(),
			field("metadata", optional(objectCell())).ofOthers(),
			created,
			asOfField("as_of").ofOthers(),
		}},
		{name: "groups", complete: completeDetails, fields: []archiveField{
			field("id", id),
			field("external_id", optional(text)),
			field("name", plainText()),
			field("description", optional(text)).ofOthers(),
			field("image_url", optional(text)).ofOthers(),
			field("metadata", optional(objectCell())).ofOthers(),
			field("is_private", flag),
			field("only_admins_post", flag),
			created,
			asOfField("as_of").ofOthers(),
		}},
		{name: "posts", complete: completePost, fields: []archiveField{
			field("id", id).naming(social.PostKinds()...),
			field("kind", wordCell(social.PostKinds()...)),
			field("author_id", id),
			field("subject_id", optional(id)).naming(social.SubjectKinds()...),
			field("title", plainText()),
			field("content", plainText()),
			field("image_urls", listCell()).orElse("[]"),
			field("metadata", optional(objectCell())).orElse(""),
			created,
			field("edited_at", optional(at)).storedAs("edited_ms").orElse(""),
			field("idempotency_key", optional(text)).orElse(""),
			field("import_key", optional(text)).orElse(""),
			// Where these are empty the database takes them from the subject, unless that has been deleted.
			field("subject_kind", optional(wordCell(social.KindBlog, social.KindQuestion))).orElse(""),
			field("subject_author_id", optional(id)).orElse("").ofOthers(),
			field("topic_ids", optional(idsCell())).orElse("").naming(social.KindTopic),
			asOfField("as_of"),
			field("reply_to_id", optional(id)).orElse("").naming(social.KindComment),
			field("mention_ids", optional(idsCell())).orElse("").naming(social.KindUser),
			field("is_hidden", flag).orElse("false"),
			asOfField("hidden_as_of").ofOthers(),
			// An empty audience or who_can_comment stands for everyone.
			field("audience", optional(wordCell(social.AudienceFollowers, social.AudienceAuthor))).orElse(""),
			asOfField("audience_as_of"),
			field("who_can_comment", optional(wordCell(social.CommentersFollowers, social.CommentersNobody))).orElse(""),
			field("expires_at", optional(at)).storedAs("expires_ms").orElse(""),
			field("group_id", optional(id)).orElse("").naming(social.KindGroup),
			field("in_private_group", flag).orElse("false"),
			field("pinned_at", optional(at)).storedAs("pinned_ms").orElse(""),
			asOfField("pinned_as_of"),
			field("labels", optional(listCell())).orElse(""),
		}},
		{name: "ended_pairs", fields: []archiveField{
			field("user_id", id), field("object_id", id), field("pair_table", text),
			field("as_of", at).storedAs("as_of_ms"), field("ended_at", at).storedAs("ended_ms"),
		}},
		{name: "undone_reposts", fields: []archiveField{
			field("id", id), field("user_id", id), field("post_id", id).naming(social.PostKinds()...),
			created, field("undone_at", at).storedAs("undone_ms"),
		}},
		{name: "former_mentions", fields: []archiveField{field("post_id", id).naming(social.PostKinds()...), field("user_id", id).naming(social.KindUser)}},
		{name: "closed_roots", fileName: "closed_authors", fields: []archiveField{field("id", id)}},
		{name: "reports", fields: []archiveField{
			field("id", id), field("target_id", id), field("target_kind", wordCell(social.ReportableKinds()...)), created,
			field("author_id", optional(id)).orElse(""),
			field("service_reason", optional(text)).orElse(""),
			field("service_evidence_sha256", optional(hashCell())).storedAs("service_evidence_hash").orElse(""),
		}},
		{name: "evidence", fields: []archiveField{
			field("report_id", id), field("sha256", hashCell()).storedAs("hash"), field("text", plainText()), field("image_urls", listCell()),
		}},
		{name: "rankings", mergedBy: "name", complete: checkRanking, fields: []archiveField{field("name", text), field("formula", text)}},
		{name: "feed_marks", fields: []archiveField{
			field("user_id", id),
			field("entry_at", optional(at)).storedAs("entry_ms"),
			field("entry_id", optional(id)).naming(social.PostKinds()...),
			field("arrival", optional(numberCell())).orElse(""),
		}},
	}
	for _, table := range tables.AllPairs {
		files = append(files, pairTable(table))
	}
	files = append(files, archiveTable{name: "follow_options", fields: []archiveField{ // Its rows need their follows.
		field("follower_id", id), field("target_id", id).naming(social.SourceKinds()...),
		field("posts", flag), field("comments", flag), field("reposts", flag), field("notify", flag),
	}})
	if passwordHashes {
		files = append(files, sessionsTable())
	}
	return append(files, activityTables()...)
}

// pairTable returns the file of a table of pairs.
func pairTable(table tables.Pairs) archiveTable {
	file := archiveTable{name: table.Table, fields: []archiveField{field(table.User, idCell()), field(table.Object, idCell()).naming(table.ObjectKinds...)}}
	if table.KindColumn != "" {
		kind := field(table.KindColumn, wordCell(table.ObjectKinds...))
		if table.Table == tables.FollowRequests.Table { // Older exports have only requests to users.
			kind = kind.orElse(string(social.KindUser))
		}
		file.fields = append(file.fields, kind)
	}
	if table.HasReaction {
		file.fields, file.complete = append(file.fields, field("reaction", plainText()).orElse("")), completeReaction
	}
	switch table.Table {
	case tables.Reposts.Table:
		file.fields = slices.Insert(file.fields, 0, field("id", idCell()))
	case tables.Complaints.Table:
		evidence := field("evidence_sha256", optional(hashCell())).storedAs("evidence_hash").orElse("")
		file.fields, file.complete = append(file.fields, field("reason", plainText()), evidence), completeComplaint
	}
	file.fields = append(file.fields, field("created_at", timeCell()).storedAs("created_ms"))
	if table.HasAsOf {
		file.fields = append(file.fields, asOfField("as_of"))
	}
	return file
}

// asOfField returns a column that holds the time of a backend's newest change.
func asOfField(header string) archiveField {
	return field(header, optional(timeCell())).storedAs(header + "_ms").orElse("")
}

// archiveTable is one file of an export.
type archiveTable struct {
	name     string
	fileName string // without .csv, if it differs from the table's name
	fields   []archiveField
	// replacesRows says that even a database with no users can have rows in the table, which a restore deletes.
	replacesRows bool
	// mergedBy is the key of such a table if a restore keeps its rows, but for those that the export has too.
	mergedBy string
	// complete checks a row that has been read, and sets its derived columns.
	complete func(archiveRow) error
	derived  []string
}

func (t archiveTable) file() string { return cmp.Or(t.fileName, t.name) + ".csv" }

func (t archiveTable) headers() []string {
	return collect.Map(t.fields, func(f archiveField) string { return f.header })
}

func (t archiveTable) columns() []string {
	return collect.Map(t.fields, func(f archiveField) string { return f.column })
}

// archiveField is one column of a file.
type archiveField struct {
	header, column string // its names in the file and in the database
	cell           cell
	fallback       *string // nil if every export must have the column
	aboutOthers    bool    // it is left out of one user's export
	// names are the kinds of object whose ids the column holds, if one user's export gives their external ids too.
	names []social.Kind
	// externalIDOf is set in the field that gives those external ids.
	externalIDOf []social.Kind
}

func field(header string, c cell) archiveField {
	return archiveField{header: header, column: header, cell: c}
}

func (f archiveField) storedAs(column string) archiveField {
	f.column = column
	return f
}

func (f archiveField) ofOthers() archiveField {
	f.aboutOthers = true
	return f
}

func (f archiveField) naming(kinds ...social.Kind) archiveField {
	f.names = kinds
	return f
}

// orElse makes a file that lacks the column read as if each row had this text in it.
func (f archiveField) orElse(text string) archiveField {
	f.fallback = &text
	return f
}
