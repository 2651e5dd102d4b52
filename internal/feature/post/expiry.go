package post

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

const (
	// How often a worker looks for expired posts. No answer has them meanwhile.
	expireWhenBusy = time.Second
	expireWhenIdle = time.Minute
	// expiryBatch keeps a transaction short, because each post takes some statements.
	expiryBatch = 25
)

// DeleteExpiredPosts deletes posts once they have expired, until ctx ends. Any number of processes may run it.
func (s *Service) DeleteExpiredPosts(ctx context.Context, report fallback.Report) {
	for s.store.Pace().Wait(ctx, expireWhenBusy, expireWhenIdle) {
		report(ctx, "delete expired posts", s.deleteExpired(ctx))
	}
}

func (s *Service) deleteExpired(ctx context.Context) error {
	more, err := s.store.HasExpiredPosts(ctx)
	for more && err == nil {
		err = s.store.Write(ctx, func(tx *postgres.Tx) error {
			posts, err := tx.LockExpiredPosts(expiryBatch)
			more = len(posts) == expiryBatch
			for _, post := range posts {
				if err == nil {
					err = remove(tx, social.Caller{}, post)
				}
			}
			return err
		})
	}
	return err
}
