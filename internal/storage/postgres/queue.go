package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/tracing"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

// The kinds of job. With the JSON of their arguments they are stored data, and must stay readable.
const (
	DeliverJob = "deliver_many"
	NotifyJob  = "notify_many"
	ClearJob   = "clear"

	ReviewCommentsJob  = "review_comments"
	NotifyFollowersJob = "notify_followers"
)

// The arguments of the jobs.
type (
	DeliverArgs struct {
		Deliveries []social.Delivery `json:"deliveries"` // never empty; one that resumes a large fan-out comes alone
	}
	NotifyArgs struct {
		Activities []social.Activity `json:"acts"`
		ByService  bool              `json:"byService,omitempty"` // whether a service token caused them
	}
	NotifyFollowersArgs struct {
		Post      social.ID `json:"post"`
		ByService bool      `json:"byService,omitempty"`
	}
	ClearArgs struct {
		social.Ref        // the deleted object
		ExternalID string `json:"externalId,omitempty"` // a user's, for the event that ends their erasure
	}
	ReviewCommentsArgs struct {
		User  social.ID       `json:"user"`
		Below social.Position `json:"below"` // where among their comments the job goes on
	}
)

func (t *Tx) enqueue(kind, queue string, args any) error {
	return t.enqueueAll(jobs.Job{Kind: kind, Queue: queue, Args: args})
}

func (t *Tx) enqueueAll(queued ...jobs.Job) error {
	return jobs.Add(t.ctx, t.tx, collect.Map(queued, t.withOrigin)...)
}

// withOrigin marks a job as caused by this write, for its trace.
func (t *Tx) withOrigin(job jobs.Job) jobs.Job {
	job.Origin = tracing.From(t.ctx).Origin()
	return job
}

// Work runs jobs, also those of any optional queues, until ctx ends, and then lets those under way finish.
func (s *Store) Work(ctx context.Context, handlers jobs.Handlers, optional ...string) error {
	return db.Translate(s.jobs.Work(db.InBackground(ctx), s.CatchUp, handlers, optional...))
}
