package social

import (
	"slices"

	"github.com/rivo/uniseg"
)

// Post is a blog, a question or a comment. Values come from a shared cache and must not be changed.
type Post struct {
	ID        ID
	Kind      Kind
	AuthorID  ID
	SubjectID ID // for a comment, the blog or question that it is on
	Body
	CreatedAt Millis
	EditedAt  *Millis

	LikeCount     int
	CommentCount  int
	FollowerCount int
}

// Ref names the post.
func (p *Post) Ref() Ref { return Ref{p.Kind, p.ID} }

// Entry is the post's place in feeds and timelines.
func (p *Post) Entry() Entry { return Entry{Position{p.CreatedAt, p.ID}, p.Kind} }

// Body is the part of a post that its author writes and may edit.
type Body struct {
	Title     string // empty for a comment
	Content   string
	ImageURLs []string
	Metadata  string // a JSON object; empty for none
}

// Equal reports whether two bodies say the same.
func (b Body) Equal(other Body) bool {
	return b.Title == other.Title && b.Content == other.Content && b.Metadata == other.Metadata && slices.Equal(b.ImageURLs, other.ImageURLs)
}

// Check applies the limits on the body of a post of the given kind.
func (b Body) Check(kind Kind) error {
	if kind != KindComment {
		if err := CheckRequired("title", b.Title, MaxTitle); err != nil {
			return err
		}
	} else if b.Title != "" {
		return BadInput("title", "a comment has no title")
	}
	if err := CheckText("content", b.Content, MaxContent); err != nil {
		return err
	}
	if len(b.Metadata) > MaxMetadataBytes {
		return BadInput("metadata", "metadata takes %d bytes as JSON; the most allowed is %d", len(b.Metadata), MaxMetadataBytes)
	}
	return checkImages(kind, b.ImageURLs)
}

func checkImages(kind Kind, urls []string) error {
	if len(urls) > 0 && kind != KindBlog {
		return BadInput("imageUrls", "only a blog has images")
	}
	if len(urls) > MaxImages {
		return BadInput("imageUrls", "imageUrls has %d entries; the most allowed is %d", len(urls), MaxImages)
	}
	for _, u := range urls {
		if err := CheckURL("imageUrls", u); err != nil {
			return err
		}
	}
	return nil
}

// CheckExcerptLength refuses a length that no content can have.
func CheckExcerptLength(length int) error {
	if length < 0 || length > MaxContent {
		return BadInput("length", "length must be from 0 to %d, not %d", MaxContent, length)
	}
	return nil
}

// Excerpt gives the first length characters of text, as a reader counts them: a letter keeps its
// accents, and an emoji stays whole.
func Excerpt(text string, length int) string {
	rest, state := text, -1
	for ; length > 0 && rest != ""; length-- {
		_, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
	}
	return text[:len(text)-len(rest)]
}

// Draft is a post that is about to be published.
type Draft struct {
	Kind     Kind
	AuthorID ID
	Subject  Ref // for a comment
	Body
	IdempotencyKey string // empty for none
}
