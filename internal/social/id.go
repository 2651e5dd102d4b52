// Package social holds Feedline's nouns, rules and error codes. It imports no other package of ours.
package social

import (
	"strconv"
	"strings"
)

// ID names a user, post, notification or session. They share one sequence, so no two collide.
// Zero means none.
type ID int64

// MaxID is the largest id. It has 16 digits and is exact as a float64.
const MaxID ID = 1<<53 - 1

// Kind is the type of an object. Its values are those of the SQL enum and the prefixes of public ids.
type Kind string

// The kinds of object.
const (
	KindUser         Kind = "user"
	KindBlog         Kind = "blog"
	KindQuestion     Kind = "question"
	KindComment      Kind = "comment"
	KindNotification Kind = "notification"
)

// PostKinds lists every kind of post.
func PostKinds() []Kind { return []Kind{KindBlog, KindQuestion, KindComment} }

// IsPost reports whether k is a blog, a question or a comment.
func (k Kind) IsPost() bool { return k == KindBlog || k == KindQuestion || k == KindComment }

// Ref is an id with its kind, which is what clients see: "blog_42".
type Ref struct {
	Kind Kind `json:"kind"`
	ID   ID   `json:"id"`
}

func (r Ref) String() string { return string(r.Append(nil)) }

// Append appends the public id to b.
func (r Ref) Append(b []byte) []byte {
	return strconv.AppendInt(append(append(b, r.Kind...), '_'), int64(r.ID), 10)
}

// ParseRef reads a public id. Anything that String would not print gives the zero Ref, which names
// nothing: ids are opaque to clients, so a malformed one is merely unknown.
func ParseRef(s string) Ref {
	prefix, digits, _ := strings.Cut(s, "_")
	n, err := strconv.ParseInt(digits, 10, 64)
	ref := Ref{Kind(prefix), ID(n)}
	known := ref.Kind.IsPost() || ref.Kind == KindUser || ref.Kind == KindNotification
	if err != nil || !known || ref.ID <= 0 || ref.ID > MaxID || ref.String() != s {
		return Ref{}
	}
	return ref
}
