package post

import (
	"context"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
)

// Publish stores a post, which is in every follower's feed from then on. With an idempotency key
// that the author has used before, it gives that post instead.
func (s *Service) Publish(ctx context.Context, draft social.Draft) (post *social.Post, err error) {
	if err := draft.Check(draft.Kind); err != nil {
		return nil, err
	}
	if err := social.CheckText("idempotencyKey", draft.IdempotencyKey, social.MaxIdempotencyKey); err != nil {
		return nil, err
	}
	write := s.store.WriteUncached
	if draft.Kind == social.KindComment {
		write = s.store.Write // It changes two counts.
	}
	changes, err := write(ctx, func(tx *postgres.Tx) error {
		post, err = publish(tx, draft)
		return err
	})
	s.windows.Apply(ctx, changes)
	return post, err
}

func publish(tx *postgres.Tx, draft social.Draft) (*social.Post, error) {
	subject, err := tx.LockPost(draft.Subject)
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
	if draft.Kind != social.KindComment {
		return tx.CreatePost(draft)
	}

	if subject == nil || subject.Kind == social.KindComment {
		return nil, social.NotFound("blog or question")
	}
	if err := tx.RefuseIfBlocked(draft.AuthorID, subject.AuthorID); err != nil {
		return nil, err
	}
	comment, err := tx.CreatePost(draft)
	if err != nil {
		return nil, err
	}
	return comment, tx.RecordAct(social.Act{Kind: social.ActComment, Actor: draft.AuthorID, Subject: draft.Subject, Comment: comment.ID})
}

func replay(tx *postgres.Tx, draft social.Draft) (*social.Post, error) {
	if draft.IdempotencyKey == "" {
		return nil, nil
	}
	first, err := tx.PostByKey(draft.AuthorID, draft.IdempotencyKey)
	if first != nil && first.Kind != draft.Kind {
		conflict := social.Errorf(social.CodeConflict, "you have used this idempotencyKey for a %s; send a new key", first.Kind)
		conflict.Field = "idempotencyKey"
		return nil, conflict
	}
	return first, err
}
