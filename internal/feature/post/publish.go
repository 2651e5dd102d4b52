package post

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Publish stores a user's post, which is in every follower's feed from then on. With an idempotency
// key that the author has used before, it returns that post instead.
func (s *Service) Publish(ctx context.Context, draft social.Draft) (post *social.Post, err error) {
	if err := cmp.Or(draft.Check(draft.Kind), social.CheckText("idempotencyKey", draft.IdempotencyKey, social.MaxIdempotencyKey)); err != nil {
		return nil, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		post, err = publish(tx, draft)
		return err
	})
	return post, err
}

// publish locks and checks, and then creates.
func publish(tx *postgres.Tx, draft social.Draft) (*social.Post, error) {
	author := social.Caller{UserID: draft.AuthorID}
	// What is wrong with the parent counts only if this is no repeat.
	parent, parentErr := lockParent(tx, author, "replyToId", draft)
	if parentErr != nil && social.CodeOf(parentErr) == social.CodeInternal {
		return nil, parentErr
	}
	subject, err := tx.LockPost(author, draft.Subject)
	if err != nil {
		return nil, err
	}
	lostTopic, err := holdTopics(tx, &social.Body{}, &draft.Body)
	if err != nil {
		return nil, err
	}
	// This also makes parallel requests with one key take turns.
	if _, err := tx.LockActor(draft.AuthorID); err != nil {
		return nil, err
	}
	if first, err := replay(tx, draft); first != nil || err != nil {
		return first, err
	}
	if lostTopic {
		return nil, social.NotFound(social.KindTopic)
	}
	if draft.Kind == social.KindComment {
		if err := cmp.Or(checkSubject(draft, subject), parentErr); err != nil {
			return nil, err
		}
	}
	if err := checkAudience(tx, draft.AuthorID, draft.MentionIDs, authorOf(subject), authorOf(parent)); err != nil {
		return nil, err
	}
	return create(tx, draft, parent)
}

// create stores, delivers, notifies and records. It returns nil if the draft's external id is taken.
func create(tx *postgres.Tx, draft social.Draft, parent *social.Post) (*social.Post, error) {
	post, err := tx.CreatePost(draft)
	if post == nil || err != nil {
		return nil, err
	}
	// Each source's fan-out is a job, feed.Service.Deliver. Until it has run, reads find the post among the undelivered.
	for _, source := range post.Sources() {
		if err := tx.StartDelivery(social.DeliveryOf(post, source.ID, draft.Quiet)); err != nil {
			return nil, err
		}
	}
	if !draft.Quiet {
		if err := notifyAudience(tx, post, parent); err != nil {
			return nil, err
		}
	}
	return post, tx.Record(social.Event{Kind: social.EventPostCreated, Actor: social.UserRef(post.AuthorID), Subject: post.Ref()})
}

func checkSubject(comment social.Draft, subject *social.Post) error {
	if err := comment.Subject.Expect(social.SubjectKinds()...); err != nil || subject != nil {
		return err
	}
	return social.NotFound(social.SubjectKinds()...)
}

func replay(tx *postgres.Tx, draft social.Draft) (*social.Post, error) {
	if draft.IdempotencyKey == "" {
		return nil, nil
	}
	first, err := tx.PostByKey(draft.AuthorID, draft.IdempotencyKey)
	if first != nil && first.Kind != draft.Kind {
		return nil, social.Conflict("idempotencyKey", "you have used this idempotencyKey for a %s; send a new key", first.Kind)
	}
	return first, err
}
