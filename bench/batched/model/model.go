// Package model holds the batched server's objects.
package model

// User is an author.
type User struct {
	Key       int64
	ID, Name  string
	AvatarURL *string
}

// Post is a Blog, a Question or a Comment.
type Post interface{ Fields() *Row }

// Row is what every post has.
type Row struct {
	Key, AuthorKey, Millis        int64
	ID, Title, Content, CreatedAt string
}

// Fields makes a Post of whatever embeds a Row.
func (r *Row) Fields() *Row { return r }

// The kinds of post.
type (
	Blog     struct{ Row }
	Question struct{ Row }
	Comment  struct{ Row }
)
