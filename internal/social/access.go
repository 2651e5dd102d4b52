package social

// Audience says who a post is for. Its values are stored.
type Audience string

// The audiences. A post's group and its author's privacy narrow each of them further.
const (
	AudienceEveryone  Audience = ""
	AudienceFollowers Audience = "followers" // of the author
	AudienceAuthor    Audience = "author"
)

// IsWiderThan reports whether an audience has people whom another lacks.
func (a Audience) IsWiderThan(other Audience) bool {
	return a != other && (a == AudienceEveryone || other == AudienceAuthor)
}

// Commenters says who may comment on a post, beside its author. Its values are stored.
type Commenters string

// The choices of who may comment.
const (
	CommentersEveryone  Commenters = ""
	CommentersFollowers Commenters = "followers" // of the author
	CommentersNobody    Commenters = "nobody"
)

// Access is what the author of a blog or a question decides about who gets to it. The zero value sets no limit.
type Access struct {
	Audience      Audience   `bun:",nullzero"`
	WhoCanComment Commenters `bun:",nullzero"`
	ExpiresAt     *Millis    `bun:"expires_ms"`
}

// Equal reports whether two values say the same.
func (a Access) Equal(b Access) bool {
	return a.Audience == b.Audience && a.WhoCanComment == b.WhoCanComment && !a.Outlasts(b) && !b.Outlasts(a)
}

// Outlasts reports whether a expires later than b, which may be never.
func (a Access) Outlasts(b Access) bool {
	return b.ExpiresAt != nil && (a.ExpiresAt == nil || *a.ExpiresAt > *b.ExpiresAt)
}

// HasExpired reports whether the post's time is up, by this process's clock.
func (a Access) HasExpired() bool { return a.ExpiresAt != nil && *a.ExpiresAt <= Now() }

// CheckKind refuses any limit on a comment, which takes them all from its subject.
func (a Access) CheckKind(kind Kind) error {
	switch {
	case kind != KindComment || a.Equal(Access{}):
		return nil
	case a.Audience != AudienceEveryone:
		return BadInput("audience", "a comment has no audience of its own; it has that of its subject")
	case a.WhoCanComment != CommentersEveryone:
		return BadInput("whoCanComment", "whoCanComment is for a blog or a question, not a comment")
	default:
		return BadInput("expiresAt", "expiresAt is for a blog or a question, not a comment")
	}
}

// CheckNotExpired refuses an expiry that a user has set in the past.
func (a Access) CheckNotExpired() error {
	if a.HasExpired() {
		return BadInput("expiresAt", "expiresAt must be in the future")
	}
	return nil
}

// CommenterFacts is what decides whether a user may comment on a post that they can see. A block is checked apart.
type CommenterFacts struct {
	WhoCanComment Commenters
	IsAuthor      bool // of the post
	FollowsAuthor bool
	IsBanned      bool // from the post's group
}

// CheckComment returns FORBIDDEN unless a user may add a comment or a reply under a post.
func CheckComment(f CommenterFacts) error {
	switch {
	case f.IsBanned:
		return ErrBanned()
	case f.IsAuthor:
		return nil
	case f.WhoCanComment == CommentersNobody:
		return Errorf(CodeForbidden, "the author of this post has turned comments off")
	case f.WhoCanComment == CommentersFollowers && !f.FollowsAuthor:
		return Errorf(CodeForbidden, "only followers of this post's author can comment on it")
	default:
		return nil
	}
}

// CanRemoveComment reports whether a user may delete a comment that they can see, whoever wrote it. isAdmin
// says that they are an admin of its subject's group.
func CanRemoveComment(user ID, comment *Post, isAdmin bool) bool {
	return isAdmin || (user != 0 && comment.SubjectAuthorID == user)
}

// CanDeletePost reports whether a caller may delete a post that they can see. isAdmin says that they are an
// admin of its root's group.
func CanDeletePost(caller Caller, post *Post, isAdmin bool) bool {
	return caller.Service || post.AuthorID == caller.UserID || CanRemoveComment(caller.UserID, post, isAdmin)
}
