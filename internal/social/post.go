package social

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// Post is a blog, a question or a comment. Values come from a shared cache and must not be changed.
// The tags name the columns whose names differ.
type Post struct {
	ID       ID `bun:",pk,nullzero"`
	Kind     Kind
	AuthorID ID

	// A comment's subject is the blog or question that it is on. These three fields stay when the subject is
	// deleted. The kind and the author are unknown if it was deleted under a release that did not store them.
	SubjectID       ID   `bun:",nullzero"`
	SubjectKind     Kind `bun:",nullzero"`
	SubjectAuthorID ID   `bun:",nullzero"`
	ReplyToID       ID   `bun:",nullzero"` // the comment that a reply answers, until that is deleted

	IsHidden bool

	// A blog or a question may be in a group. That never changes, and neither does whether a group is private.
	GroupID        ID `bun:",nullzero"`
	InPrivateGroup bool
	PinnedAt       *Millis `bun:"pinned_ms"` // nil unless it is pinned in its group or, without one, on its author's profile
	Access

	ImportKey string `bun:",nullzero"` // see ExternalID
	Body
	CreatedAt Millis  `bun:"created_ms,nullzero"`
	EditedAt  *Millis `bun:"edited_ms"`
	Arrival   Arrival `bun:",scanonly"` // set in the rows of the cache

	LikeCount     int
	CommentCount  int
	FollowerCount int
	ReplyCount    int
	RepostCount   int
	// ReactionCounts has how many of the likes have each reaction, but for Reactions.Unnamed.
	ReactionCounts map[string]int `bun:"type:jsonb,nullzero"`
	// UnrankedCommentCount is how many of the comments add nothing to the post's rank: its author's own,
	// hidden ones, and those of suspended users.
	UnrankedCommentCount int
}

// Ref names the post.
func (p *Post) Ref() Ref { return Ref{p.Kind, p.ID} }

// Subject names what a comment is on. It is the zero Ref for any other post.
func (p *Post) Subject() Ref { return Ref{p.SubjectKind, p.SubjectID} }

// ReplyTo names the comment that a reply answers. Its id is zero for any other post.
func (p *Post) ReplyTo() Ref { return Ref{KindComment, p.ReplyToID} }

// Group names the post's group. Its id is zero if there is none.
func (p *Post) Group() Ref { return GroupRef(p.GroupID) }

// PinOwner names the group or the user among whose pins the post can be.
func (p *Post) PinOwner() Ref {
	if p.GroupID != 0 {
		return p.Group()
	}
	return UserRef(p.AuthorID)
}

// Topics names the post's topics, deleted ones too.
func (p *Post) Topics() []Ref { return Refs(KindTopic, p.TopicIDs) }

// Mentions names the users whom the post mentions, deleted ones too.
func (p *Post) Mentions() []Ref { return Refs(KindUser, p.MentionIDs) }

// Sources returns the sources whose followers the post reaches. Its author comes first, and the others follow in
// the order of their ids. Writes must lock the sources' lists in that order.
func (p *Post) Sources() []Ref { return p.sourcesIn(make([]Ref, 0, 4)) } // Inlined, this mostly allocates nothing.

func (p *Post) sourcesIn(sources []Ref) []Ref {
	sources = append(sources[:0], UserRef(p.AuthorID))
	for _, topic := range p.TopicIDs {
		sources = append(sources, TopicRef(topic))
	}
	if p.GroupID != 0 {
		sources = append(sources, p.Group())
	}
	if p.SubjectKind == KindQuestion {
		sources = append(sources, p.Subject())
	}
	slices.SortFunc(sources[1:], func(a, b Ref) int { return cmp.Compare(a.ID, b.ID) })
	return sources
}

// ExternalID returns the application's own id of the post, or "".
func (p *Post) ExternalID() string {
	if id, ok := strings.CutPrefix(p.ImportKey, externalKeyPrefix); ok {
		return id
	}
	return ""
}

// Entry is the post's place in feeds and timelines.
func (p *Post) Entry() Entry { return Entry{Position{p.CreatedAt, p.ID}, p.Kind} }

// Body is the part of a post that its author writes and may edit.
type Body struct {
	Title      string // empty for a comment, and for a blog without one
	Content    string
	ImageURLs  []string `bun:"image_urls,array,nullzero"`
	Metadata   string   `bun:",nullzero"`                  // a JSON object; empty for none
	TopicIDs   []ID     `bun:"topic_ids,array,nullzero"`   // nil for none
	MentionIDs []ID     `bun:"mention_ids,array,nullzero"` // nil for none
	Labels     []string `bun:",array,nullzero"`            // nil for none, and each once
}

// Equal reports whether two bodies say the same.
func (b Body) Equal(other Body) bool {
	return b.Title == other.Title && b.Content == other.Content && b.Metadata == other.Metadata && slices.Equal(b.Labels, other.Labels) &&
		slices.Equal(b.ImageURLs, other.ImageURLs) && slices.Equal(b.TopicIDs, other.TopicIDs) && slices.Equal(b.MentionIDs, other.MentionIDs)
}

// standInLength is how many characters of its content stand in for a blog's title.
const standInLength = 80

// DisplayTitle returns the title, or for a blog without one a stand-in that is never blank.
func (b Body) DisplayTitle() string {
	if b.Title != "" {
		return b.Title
	}
	for line := range strings.FieldsFuncSeq(b.Content, func(r rune) bool { return strings.ContainsRune("\n\r\u0085\u2028\u2029", r) }) {
		if !IsBlank(line) {
			return strings.TrimSpace(Excerpt(strings.TrimLeftFunc(line, isInvisible), standInLength))
		}
	}
	return "Untitled"
}

// Check applies the rules for the body of a new post of the given kind.
func (b Body) Check(kind Kind) error {
	needsTitle := kind == KindQuestion || (kind == KindBlog && b.Title != "")
	isEmpty := IsBlank(b.Content) && len(b.ImageURLs) == 0 && (b.Metadata == "" || b.Metadata == "{}")
	switch {
	case needsTitle && IsBlank(b.Title):
		return blankError("title")
	case !needsTitle && isEmpty:
		return BadInput("content", "a %s needs text, an image or metadata", kind)
	default:
		return b.CheckLimits(kind)
	}
}

// CheckEdit is like Check, but for a body that replaces another. A post that was stored with a blank title or
// blank content may keep it while its other fields change.
func (b Body) CheckEdit(kind Kind, before Body) error {
	if b.Equal(before) || (b.Title != "" && b.Title == before.Title) {
		return b.CheckLimits(kind)
	}
	return b.Check(kind)
}

// CheckLimits applies the limits that hold for every stored body. Unlike Check, it accepts a blank one.
func (b Body) CheckLimits(kind Kind) error {
	if kind == KindComment && b.Title != "" {
		return BadInput("title", "a comment has no title")
	}
	return cmp.Or(
		CheckText("title", b.Title, MaxTitle), CheckText("content", b.Content, MaxContent),
		checkMetadata(b.Metadata), checkImages(kind, b.ImageURLs), CheckLabels("labels", b.Labels, MaxLabels))
}

func checkMetadata(metadata string) error {
	if len(metadata) > MaxMetadataBytes {
		return BadInput("metadata", "metadata takes %d bytes as JSON; the most allowed is %d", len(metadata), MaxMetadataBytes)
	}
	return nil
}

func checkImages(kind Kind, urls []string) error {
	if len(urls) > 0 && kind == KindQuestion {
		return BadInput("imageUrls", "only a blog or a comment has images")
	}
	if err := CheckCount("imageUrls", len(urls), MaxImages); err != nil {
		return err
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

// Excerpt returns the first length characters of text, as a reader counts them: a letter keeps its
// accents, and an emoji stays whole.
func Excerpt(text string, length int) string {
	if length >= len(text) {
		return text
	}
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
	Subject  Ref  // for a comment
	ReplyTo  *Ref // for a reply
	Group    *Ref // for a blog or a question in a group
	Body
	Access
	IdempotencyKey string // empty for none

	// Only a service gives these.
	ExternalID                string
	CreatedAt, EditedAt, AsOf *Millis
	AudienceAsOf              *Millis // AsOf if the service gave an audience
	Quiet                     bool    // no notification and no live event
}
