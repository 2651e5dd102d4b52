package post

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Edit is the changes to a post.
type Edit struct {
	Title, Content, Metadata social.Change[string]
	ImageURLs, Labels        social.Change[[]string]
	Topics, Mentions         social.Change[[]social.Ref]

	Audience      social.Change[social.Audience]
	WhoCanComment social.Change[social.Commenters]
	ExpiresAt     social.Change[*social.Millis]
}

// accessOf returns a post's access as it is to be.
func (e Edit) accessOf(post *social.Post) (social.Access, error) {
	access := post.Access
	e.Audience.Apply(&access.Audience)
	e.WhoCanComment.Apply(&access.WhoCanComment)
	e.ExpiresAt.Apply(&access.ExpiresAt)
	return access, cmp.Or(access.CheckKind(post.Kind), access.CheckNotExpired())
}

// applyTo returns a post's body as it is to be.
func (e Edit) applyTo(post *social.Post) (body social.Body, err error) {
	body = post.Body
	e.Title.Apply(&body.Title)
	e.Content.Apply(&body.Content)
	e.Metadata.Apply(&body.Metadata)
	e.ImageURLs.Apply(&body.ImageURLs)
	e.Labels.Apply(&body.Labels)
	body.Labels = collect.Distinct(body.Labels)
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

// Edit changes the viewer's own post. Only a change to its body marks it as edited.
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
		access, err := edit.accessOf(post)
		if err != nil {
			return err
		}
		if err := requireTopics(tx, &post.Body, &body); err != nil {
			return err
		}
		group, err := holdGroupOf(tx, post)
		if err != nil {
			return err
		}
		if _, err := tx.LockActor(viewer); err != nil {
			return err
		}
		if err := checkEditIn(tx, group, post, body, access); err != nil {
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
		if changed = !body.Equal(post.Body) || !access.Equal(post.Access); !changed {
			return nil
		}
		return storeEdit(tx, revision{post: post, body: body, access: access, editedAt: post.EditedAt})
	})
	return post, changed, err
}

// holdGroupOf returns the group that a post's root is in, or nil.
func holdGroupOf(tx *postgres.Tx, post *social.Post) (*social.Group, error) {
	id, err := tx.GroupOf(post)
	if id == 0 || err != nil {
		return nil, err
	}
	groups, err := tx.HoldGroups(id)
	return groups[id], err
}

// checkEditIn applies the rules of a group, which may be nil, to an edit. The author must be locked.
func checkEditIn(tx *postgres.Tx, group *social.Group, post *social.Post, body social.Body, access social.Access) error {
	if group == nil {
		return nil
	}
	pair := social.Pair{User: post.AuthorID, Object: group.ID}
	memberships, err := tx.Memberships(0, pair)
	return cmp.Or(err, social.CheckEditIn(group, memberships[pair].Standing, post, body, access))
}

func storeEdit(tx *postgres.Tx, r revision) error {
	now, err := tx.Now()
	if err != nil {
		return err
	}
	if !r.body.Equal(r.post.Body) {
		r.editedAt = &now
	}
	if r.post.Audience.IsWiderThan(r.access.Audience) { // A backend's older change must not open the post again.
		if _, err := tx.AdvanceAsOf(postgres.AudienceAsOf, map[social.ID]*social.Millis{r.post.ID: &now}); err != nil {
			return err
		}
	}
	return revise(tx, r)
}
