package post

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Edit is the changes to a post's body.
type Edit struct {
	Title, Content, Metadata social.Change[string]
	ImageURLs                social.Change[[]string]
	Topics, Mentions         social.Change[[]social.Ref]
}

// applyTo returns a post's body as it is to be.
func (e Edit) applyTo(post *social.Post) (body social.Body, err error) {
	body = post.Body
	e.Title.Apply(&body.Title)
	e.Content.Apply(&body.Content)
	e.Metadata.Apply(&body.Metadata)
	e.ImageURLs.Apply(&body.ImageURLs)
	if body.Title != post.Title && post.Kind != social.KindComment {
		err = social.CheckRequired("title", body.Title, social.MaxTitle)
	}
	if e.Topics.Set && err == nil {
		body.TopicIDs, err = TopicIDs(post.Kind, e.Topics.Value)
	}
	if e.Mentions.Set && err == nil {
		body.MentionIDs, err = MentionIDs(e.Mentions.Value)
	}
	return body, cmp.Or(err, body.CheckEdit(post.Kind, post.Body))
}

// Edit changes the viewer's own post. One that changes nothing does not mark the post as edited.
func (s *Service) Edit(ctx context.Context, viewer social.ID, ref social.Ref, edit Edit) (post *social.Post, changed bool, err error) {
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if post, err = tx.RequirePost(social.Caller{UserID: viewer}, ref); err != nil {
			return err
		}
		if post.AuthorID != viewer {
			return social.Errorf(social.CodeForbidden, "only its author can edit a post")
		}
		body, err := edit.applyTo(post)
		if err != nil {
			return err
		}
		if err := requireTopics(tx, &post.Body, &body); err != nil {
			return err
		}
		if _, err := tx.LockActor(viewer); err != nil {
			return err
		}
		// New text under another's post is like a new comment there.
		answered, err := tx.AuthorOf(post.ReplyToID)
		if err != nil {
			return err
		}
		if err := checkEditedAddressees(tx, viewer, without(body.MentionIDs, post.MentionIDs), post.SubjectAuthorID, answered); err != nil {
			return err
		}
		if changed = !body.Equal(post.Body); !changed {
			return nil
		}
		now, err := tx.Now()
		if err != nil {
			return err
		}
		return revise(tx, revision{post: post, body: body, editedAt: &now})
	})
	return post, changed, err
}
