package bulk

import (
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/feedline/feedline/internal/social"
)

// ImportedPost is a row of a file of blogs, questions or comments.
type ImportedPost struct {
	Line             int
	ID               string // the file's own; may be empty
	Author           string
	Subject          string      // for a comment, the external id of its blog or question
	SubjectKind      social.Kind // or AnySubject
	ReplyTo          string      // the external id of the comment that it answers; may be empty
	social.Body                  // without ids: those come from Topics and Mentions
	Topics, Mentions []string    // each once
	Group            string      // the external id of a blog's or a question's group; may be empty
	social.Access
	IsHidden bool

	CreatedAt, EditedAt *social.Millis
	// Identity is what a post without an ID is known by.
	Identity []string
}

// A post's import key is "id:" and the file's id, or "sum:" and a hash of its identity.
func (p ImportedPost) staged() []any {
	key := social.ImportKey(p.ID)
	if p.ID == "" {
		key = fmt.Sprintf("sum:%x", sha256.Sum256(fmt.Appendf(nil, "%x", p.Identity)))
	}
	return []any{
		p.Line, key, p.Author, zeronull.Text(p.Subject), zeronull.Text(p.SubjectKind), zeronull.Text(p.ReplyTo), p.Title, p.Content,
		p.ImageURLs, zeronull.Text(p.Metadata), p.Topics, p.Mentions, (*int64)(p.CreatedAt), (*int64)(p.EditedAt),
		zeronull.Text(p.Group), zeronull.Text(p.Audience), zeronull.Text(p.WhoCanComment), (*int64)(p.ExpiresAt), p.IsHidden, p.Labels,
	}
}

// Posts is the kind of import whose rows are an ImportedPost of one kind.
func Posts(kind social.Kind) ImportKind { return postImport{kind} }

type postImport struct{ kind social.Kind }

func (postImport) staging() string {
	return `line bigint, import_key text, author text, subject text, subject_kind text, reply_to text, title text, content text,
		image_urls text[], metadata text, topics text[], mentions text[], created_ms bigint, edited_ms bigint,
		in_group text, audience text, who_can_comment text, expires_ms bigint, is_hidden boolean, labels text[]`
}

// kindSQL is the kind as a literal.
func (k postImport) kindSQL() string { return `'` + string(k.kind) + `'` }
