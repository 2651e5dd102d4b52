package post

import (
	"cmp"
	"errors"
	"slices"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
)

// Upsert is a whole post as the application has it.
type Upsert struct {
	Post, Author            social.Reference // by their external ids
	Subject, ReplyTo, Group *social.Reference
	Access                  social.Access
	HasAudience             bool        // without it, a stored post keeps its audience
	Body                    social.Body // without ids: those come from Topics and Mentions
	Topics, Mentions        []social.Reference

	CreatedAt, EditedAt, AsOf *social.Millis
	Quiet                     bool
}

// Others returns all that the change names but the post itself.
func (u Upsert) Others() []social.Reference {
	others := slices.Concat([]social.Reference{u.Author}, u.thread(), u.Topics, u.Mentions)
	if u.Group != nil {
		others = append(others, *u.Group)
	}
	return others
}

// thread returns the subject and the comment that the post answers, as far as it has them.
func (u Upsert) thread() (posts []social.Reference) {
	for _, r := range []*social.Reference{u.Subject, u.ReplyTo} {
		if r != nil {
			posts = append(posts, *r)
		}
	}
	return posts
}

// Check applies the rules that need no database. A change must pass them before it goes to SyncPosts.
func (u Upsert) Check() error {
	kind := u.Post.Kind
	switch {
	case kind == social.KindComment && u.Subject == nil:
		return social.BadInput("subject", "a comment needs a subject")
	case kind != social.KindComment && u.Subject != nil:
		return social.BadInput("subject", "only a comment has a subject")
	case kind != social.KindComment && u.ReplyTo != nil:
		return social.BadInput("replyTo", "only a comment answers another")
	case kind == social.KindComment && u.Group != nil:
		return social.BadInput("groupExternalId", "a comment has no group of its own; it is in that of its subject")
	}
	err := cmp.Or(u.Body.Check(kind), u.Access.CheckKind(kind), social.CheckTopicCount("topicExternalIds", kind, len(u.Topics)),
		social.CheckCount("mentionExternalIds", len(u.Mentions), social.MaxMentions))
	if u.Subject != nil {
		err = cmp.Or(err, u.Subject.Expect("subject", social.SubjectKinds()...))
	}
	if u.ReplyTo != nil {
		err = cmp.Or(err, u.ReplyTo.Expect("replyTo", social.KindComment))
	}
	return err
}

// errPassedOver says that a new post is not made because its author, its subject or its group has been deleted.
var errPassedOver = errors.New("the post's author, subject or group has been deleted")

// postBatch is a batch with the posts that its changes name, which are locked.
type postBatch struct {
	*external.Batch
	posts map[social.ID]*social.Post
}

// find returns the post that a reference names, or nil.
func (b postBatch) find(r *social.Reference) *social.Post {
	if r == nil {
		return nil
	}
	if post := b.posts[b.ID(*r)]; post != nil && post.Kind == r.Kind {
		return post
	}
	return nil
}

// isGone reports whether a reference names a post that has been deleted.
func (b postBatch) isGone(r social.Reference) bool {
	return b.IsDeleted(r) || (b.ID(r) != 0 && b.find(&r) == nil)
}

// check returns nil if a change can be applied. The application owns the post, so no block stops it.
func (b postBatch) check(u Upsert) error {
	err := cmp.Or(b.CheckTime("createdAt", u.CreatedAt), b.CheckTime("editedAt", u.EditedAt), b.CheckTime("asOf", u.AsOf))
	switch post := b.find(&u.Post); {
	case err != nil:
	case b.isGone(u.Post):
		err = external.ErrDeleted
	case post != nil:
		err = b.checkUpdate(u, post)
	default:
		err = b.checkNew(u)
	}
	for _, topic := range u.Topics {
		err = cmp.Or(err, external.IgnoreDeleted(b.Require("topicExternalIds", topic)))
	}
	for _, user := range u.Mentions {
		err = cmp.Or(err, external.IgnoreDeleted(b.Require("mentionExternalIds", user)))
	}
	return err
}

func (b postBatch) checkUpdate(u Upsert, post *social.Post) error {
	if b.IsDeleted(u.Author) {
		return external.ErrDeleted
	}
	if post.AuthorID != b.ID(u.Author) {
		return social.Conflict("authorExternalId", "this %s has another author, and that never changes", post.Kind)
	}
	if u.Group != nil && (post.GroupID == 0 || post.GroupID != b.ID(*u.Group)) {
		return social.Conflict("groupExternalId", "this %s is in another group or in none, and that never changes", post.Kind)
	}
	if u.Subject == nil || b.IsDeleted(*u.Subject) { // A comment outlives its subject, and can still be edited.
		return nil
	}
	if err := b.Require("subject", *u.Subject); err != nil || post.SubjectID == b.ID(*u.Subject) {
		return err
	}
	return social.Conflict("subject", "this comment has another subject, and that never changes")
}

func (b postBatch) checkNew(u Upsert) error {
	if err := social.CheckExternalID(u.Post.ExternalID); err != nil {
		return err
	}
	if b.IsDeleted(u.Author) || (u.Subject != nil && b.isGone(*u.Subject)) || (u.Group != nil && b.IsDeleted(*u.Group)) {
		return errPassedOver
	}
	err := b.Require("authorExternalId", u.Author)
	if u.Subject != nil {
		err = cmp.Or(err, b.Require("subject", *u.Subject))
	}
	if u.Group != nil {
		err = cmp.Or(err, b.Require("groupExternalId", *u.Group))
	}
	if parent := b.find(u.ReplyTo); parent != nil {
		return cmp.Or(err, checkSameSubject("replyTo", parent.SubjectID, b.ID(*u.Subject)))
	}
	if u.ReplyTo != nil { // A reply outlives the comment that it answers, whichever of the two changes comes first.
		err = cmp.Or(err, external.IgnoreDeleted(b.Require("replyTo", *u.ReplyTo)))
	}
	return err
}
