// Package social holds the types, rules and error codes that all of Feedline shares. Every other layer may import
// it.
//
// These terms are used throughout. A post is a blog, a question or a comment. A source is anything that can be
// followed: a user, a question, a topic or a group. A service is the application's own backend, which calls with a service
// token. A window is the newest part of a list, kept in Redis.
package social

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
)

// ID identifies an object of any kind, or a session. All ids come from one sequence, so no two are the same. Zero
// means none.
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
	KindTopic        Kind = "topic"
	KindGroup        Kind = "group"
	KindNotification Kind = "notification"
	KindRepost       Kind = "repost" // only in lists: it has no public id
	KindReport       Kind = "report"
)

// PostKinds lists every kind of post.
func PostKinds() []Kind { return []Kind{KindBlog, KindQuestion, KindComment} }

// IsPost reports whether k is a blog, a question or a comment.
func (k Kind) IsPost() bool { return k.TakesComments() || k == KindComment }

// SubjectKinds lists the kinds of post that take comments.
func SubjectKinds() []Kind { return []Kind{KindBlog, KindQuestion} }

// TakesComments reports whether k is a blog or a question.
func (k Kind) TakesComments() bool { return slices.Contains(SubjectKinds(), k) }

// SourceKinds lists the kinds that can be followed.
func SourceKinds() []Kind { return []Kind{KindUser, KindQuestion, KindTopic, KindGroup} }

// IsSource reports whether objects of this kind can be followed.
func (k Kind) IsSource() bool { return slices.Contains(SourceKinds(), k) }

// TypeName returns the schema's name for a kind, which differs only by its capital.
func (k Kind) TypeName() string { return strings.ToUpper(string(k[:1])) + string(k[1:]) }

// KindSet is a set of kinds of post. Unlike a slice, it can be part of a map key.
type KindSet uint8

// SetOf returns a set of kinds. It leaves out any that is not a kind of post.
func SetOf(kinds ...Kind) (set KindSet) {
	for _, kind := range kinds {
		if i := slices.Index(PostKinds(), kind); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

// AllPostKinds returns the set of every kind of post.
func AllPostKinds() KindSet { return SetOf(PostKinds()...) }

// Has reports whether the set holds a kind.
func (s KindSet) Has(kind Kind) bool { return s&SetOf(kind) != 0 }

// Kinds returns the set's members, in the order of PostKinds.
func (s KindSet) Kinds() []Kind {
	return slices.DeleteFunc(PostKinds(), func(kind Kind) bool { return !s.Has(kind) })
}

// UnknownKind returns the internal error for a kind that the calling code does not expect.
func UnknownKind(k Kind) error { return fmt.Errorf("unexpected kind %q", k) }

// Ref is an id together with its kind. Its text, such as "blog_42", is the public id that clients see.
type Ref struct {
	Kind Kind `json:"kind"`
	ID   ID   `json:"id"`
}

// UserRef names a user.
func UserRef(id ID) Ref { return Ref{Kind: KindUser, ID: id} }

// Refs names objects of one kind.
func Refs(kind Kind, ids []ID) []Ref {
	return collect.Map(ids, func(id ID) Ref { return Ref{Kind: kind, ID: id} })
}

func (r Ref) String() string { return string(r.Append(nil)) }

// Append appends the public id to b.
func (r Ref) Append(b []byte) []byte {
	return strconv.AppendInt(append(append(b, r.Kind...), '_'), int64(r.ID), 10)
}

// Expect returns NOT_FOUND unless the id is of one of these kinds. The message is made from the id alone, so it
// does not reveal whether the object exists.
func (r Ref) Expect(kinds ...Kind) error {
	switch {
	case slices.Contains(kinds, r.Kind):
		return nil
	case r.Kind == "":
		return NotFound(kinds...)
	default:
		return Errorf(CodeNotFound, "this is the id of a %s, but that of a %s is needed", r.Kind, describe(kinds))
	}
}

// describe lists kinds for a message, as in "user or question".
func describe(kinds []Kind) string {
	if slices.Equal(kinds, PostKinds()) {
		return "post"
	}
	words := collect.Map(kinds, func(kind Kind) string { return string(kind) })
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " or " + words[last]
	}
	return strings.Join(words, "")
}

// ParseRef reads a public id. Anything that String would not print gives the zero Ref, which names
// nothing: ids are opaque to clients, so a malformed one is merely unknown.
func ParseRef(s string) Ref {
	prefix, digits, _ := strings.Cut(s, "_")
	n, err := strconv.ParseInt(digits, 10, 64)
	ref := Ref{Kind(prefix), ID(n)}
	known := ref.Kind.IsPost() || ref.Kind.IsSource() || ref.Kind == KindNotification || ref.Kind == KindReport
	if err != nil || !known || ref.ID <= 0 || ref.ID > MaxID || ref.String() != s {
		return Ref{}
	}
	return ref
}
