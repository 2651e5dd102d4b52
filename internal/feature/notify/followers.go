package notify

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

const (
	// followersPerStep keeps a transaction short, because deleting the post waits for it.
	followersPerStep = 200
	// After this long the job gives way to others.
	followersTurn = time.Second
)

// NotifyFollowers is the job that tells of a new post the followers who have asked for that, and who have it in their feed.
func (s *Service) NotifyFollowers(ctx context.Context, job postgres.NotifyFollowersArgs) error {
	for end := time.Now().Add(followersTurn); time.Now().Before(end); {
		var more bool
		if err := s.store.Write(ctx, func(tx *postgres.Tx) (err error) {
			more, err = s.notifyNextFollowers(tx, job)
			return err
		}); err != nil || !more {
			return err
		}
	}
	return jobs.ErrUnfinished
}

func (s *Service) notifyNextFollowers(tx *postgres.Tx, job postgres.NotifyFollowersArgs) (more bool, err error) {
	activities, more, err := tx.NextFollowersToNotify(job.Post, followersPerStep)
	if err != nil || len(activities) == 0 {
		return more, err
	}
	ids, err := tx.AddActivities(activities)
	if err != nil {
		return false, err
	}
	var notified []postgres.Notified
	var live []social.NotificationEvent
	for i, id := range ids {
		notified = append(notified, postgres.Notified{Activity: activities[i].Activity, Notification: id})
		live = append(live, social.NotificationEvent{ID: id, Recipient: activities[i].Recipient})
	}
	tx.OnCommit(func(ctx context.Context) { s.announce(ctx, live) })
	return more, tx.RecordNotified(job.ByService, notified)
}
