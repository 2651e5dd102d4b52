package post

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Upsert is a whole post as the application has it.
type Upsert struct {
	Post             social.Reference // by its external id
	Author           string
	Subject, ReplyTo *social.Reference
	Body             social.Body // without ids: those come from Topics and Mentions
	Topics, Mentions []string

	CreatedAt, EditedAt, AsOf *social.Millis
	Quiet                     bool
}

func (u Upsert) check() error {
	switch kind := u.Post.Kind; {
	case kind == social.KindComment && u.Subject == nil:
		return social.BadInput("subject", "a comment needs a subject")
	case kind != social.KindComment && u.Subject != nil:
		return social.BadInput("subject", "only a comment has a subject")
	case kind != social.KindComment && u.ReplyTo != nil:
		return social.BadInput("replyTo", "only a comment answers another")
	default:
		return cmp.Or(u.Body.Check(kind), social.CheckTopicCount("topicExternalIds", kind, len(u.Topics)),
			social.CheckCount("mentionExternalIds", len(u.Mentions), social.MaxMentions))
	}
}

// Upsert lets a service create or update a post by its external id. The application owns the post, so
// no block stops it.
func (s *Service) Upsert(ctx context.Context, caller social.Caller, u Upsert) (changed bool, err error) {
	if social.IsBlank(u.Body.Title) {
		u.Body.Title = ""
	}
	return external.Write(ctx, s.store, caller, func(tx *postgres.Tx) (bool, error) {
		if err := u.check(); err != nil {
			return false, err
		}
		for { // An import may create the same post first.
			id, err := external.Find(tx, u.Post)
			if err != nil {
				return false, err
			}
			draft, err := u.resolve(tx)
			if err != nil {
				return false, err
			}
			if id != 0 {
				return update(tx, social.Ref{Kind: u.Post.Kind, ID: id}, draft)
			}
			if post, err := insert(tx, draft); post != nil || err != nil {
				return true, err
			}
		}
	})
}

// resolve turns the application's ids and times into Feedline's.
func (u Upsert) resolve(tx *postgres.Tx) (draft social.Draft, err error) {
	draft = social.Draft{Kind: u.Post.Kind, Body: u.Body, ExternalID: u.Post.ExternalID, EditedAt: u.EditedAt, AsOf: u.AsOf, Quiet: u.Quiet}
	now, err := tx.Now()
	if err != nil {
		return draft, err
	}
	if err := cmp.Or(
		social.CheckNotAhead("createdAt", u.CreatedAt, now), social.CheckNotAhead("editedAt", u.EditedAt, now), social.CheckNotAhead("asOf", u.AsOf, now),
	); err != nil {
		return draft, err
	}
	if u.CreatedAt != nil {
		draft.CreatedAt = new(min(*u.CreatedAt, now))
	}
	if u.Subject != nil {
		if draft.Subject, err = external.Resolve(tx, "subject", *u.Subject, social.SubjectKinds()...); err != nil {
			return draft, err
		}
	}
	if u.ReplyTo != nil {
		// A reply outlives the comment that it answers, whichever of the two jobs comes first.
		if parent, err := external.Resolve(tx, "replyTo", *u.ReplyTo, social.KindComment); err == nil {
			draft.ReplyTo = &parent
		} else if !errors.Is(err, external.ErrDeleted) {
			return draft, err
		}
	}
	if draft.AuthorID, err = external.ResolveID(tx, "authorExternalId", social.KindUser, u.Author); err != nil {
		return draft, err
	}
	if draft.MentionIDs, err = external.ResolveAll(tx, "mentionExternalIds", social.KindUser, u.Mentions); err != nil {
		return draft, err
	}
	draft.TopicIDs, err = external.ResolveAll(tx, "topicExternalIds", social.KindTopic, u.Topics)
	return draft, err
}

func insert(tx *postgres.Tx, draft social.Draft) (*social.Post, error) {
	if err := social.CheckExternalID(draft.ExternalID); err != nil {
		return nil, err
	}
	parent, err := lockParent(tx, social.Unrestricted(), "replyTo", draft)
	if errors.Is(external.OrDeleted(err), external.ErrDeleted) {
		draft.ReplyTo = nil
	} else if err != nil {
		return nil, err
	}
	if draft.Kind == social.KindComment {
		if _, err := tx.RequirePost(social.Unrestricted(), draft.Subject); err != nil {
			return nil, external.OrDeleted(err)
		}
	}
	if _, err := holdTopics(tx, &social.Body{}, &draft.Body); err != nil {
		return nil, err
	}
	if _, err := tx.LockActor(draft.AuthorID); err != nil {
		return nil, external.OrDeleted(err)
	}
	return create(tx, draft, parent)
}

func update(tx *postgres.Tx, ref social.Ref, draft social.Draft) (changed bool, err error) {
	post, err := tx.RequirePost(social.Unrestricted(), ref)
	switch {
	case err != nil:
		return false, external.OrDeleted(err)
	case post.AuthorID != draft.AuthorID:
		return false, social.Conflict("authorExternalId", "this %s has another author, and that never changes", post.Kind)
	case post.SubjectID != draft.Subject.ID:
		return false, social.Conflict("subject", "this comment has another subject, and that never changes")
	}
	if draft.AsOf != nil {
		if newest, err := tx.AdvanceAsOf(post.ID, *draft.AsOf); !newest || err != nil {
			return false, cmp.Or(err, external.ErrOutdated)
		}
	}
	if _, err := holdTopics(tx, &post.Body, &draft.Body); err != nil {
		return false, err
	}
	// The draft has no deleted users, and taking those out is no change.
	mentioned, err := tx.VisibleUsers(social.Unrestricted(), post.MentionIDs)
	if err != nil {
		return false, err
	}
	post.MentionIDs = without(post.MentionIDs, without(post.MentionIDs, mentioned))
	if draft.Equal(post.Body) && reflect.DeepEqual(draft.EditedAt, post.EditedAt) {
		return false, nil
	}
	return true, change(tx, post, draft.Body, draft.EditedAt, draft.Quiet)
}
