package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

// The kinds of job. With the JSON of their arguments they are stored data, and must stay readable.
const (
	DeliverJob       = "deliver" // takes a social.Delivery
	NotifyJob        = "notify_many"
	ClearAccountJob  = "clear_account"
	ClearTopicJob    = "clear_topic"
	DropFollowersJob = "drop_followers"

	ReviewCommentsJob = "review_comments"
)

// The arguments of the jobs.
type (
	NotifyArgs struct {
		Activities []social.Activity `json:"acts"`
		ByService  bool              `json:"byService,omitempty"` // whether a service token caused them
	}
	ClearAccountArgs struct {
		User social.ID `json:"user"`
	}
	ClearTopicArgs struct {
		Topic social.ID `json:"topic"`
	}
	DropFollowersArgs struct {
		Question social.ID `json:"question"`
	}
	ReviewCommentsArgs struct {
		User  social.ID       `json:"user"`
		Below social.Position `json:"below"` // where among their comments the job goes on
	}
)

func (t *Tx) enqueue(kind, queue string, args any) error {
	return t.store.jobs.Add(t.ctx, t.tx.Tx.Tx, jobs.Job{Kind: kind, Queue: queue, Args: args})
}

// WriteChunk is Write for one step of a job, which is run again for as long as fn finds something to do.
func (s *Store) WriteChunk(ctx context.Context, fn func(*Tx) (found bool, err error)) error {
	var found bool
	if err := s.Write(ctx, func(tx *Tx) (err error) {
		found, err = fn(tx)
		return err
	}); !found || err != nil {
		return err
	}
	return jobs.ErrUnfinished
}

// Work runs jobs, also those of any optional queues, until ctx ends, and then lets those under way finish.
func (s *Store) Work(ctx context.Context, handlers jobs.Handlers, optional ...string) error {
	return db.Translate(s.jobs.Work(db.InBackground(ctx), s.CatchUp, handlers, optional...))
}
