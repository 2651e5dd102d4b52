package apptest

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

// Job is a queued job, for a test that plays the worker to a server started with --no-workers.
type Job struct {
	ID   int64
	Kind string
	Args []byte
}

// TakeJobs empties the queue, and gives what was in it, oldest first.
func (s *Server) TakeJobs() []Job {
	s.t.Helper()
	rows, _ := s.DB.Query(context.Background(), `WITH taken AS (DELETE FROM river_job RETURNING id, kind, args) SELECT * FROM taken ORDER BY id`)
	jobs, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Job])
	require.NoError(s.t, err)
	return jobs
}

// RunJobs does jobs in the order given, with the server's own handlers.
func (s *Server) RunJobs(queued ...Job) {
	s.t.Helper()
	ctx, handlers := context.Background(), s.App.Handlers()
	for _, job := range queued {
		err := jobs.ErrUnfinished
		for errors.Is(err, jobs.ErrUnfinished) {
			err = handlers[job.Kind](ctx, job.Args)
		}
		require.NoError(s.t, err)
	}
}

// Work does every queued job, and those that they queue.
func (s *Server) Work() {
	s.t.Helper()
	for jobs := s.TakeJobs(); len(jobs) > 0; jobs = s.TakeJobs() {
		s.RunJobs(jobs...)
	}
}

// IndexPosts returns once the search index has every post as it is now. It does that work itself if no worker does.
func (s *Server) IndexPosts() {
	s.t.Helper()
	Eventually(s.t, "all posts are indexed", func() bool {
		require.NoError(s.t, s.App.Store.Discovery.IndexPosts(context.Background()))
		return s.Count(s.t, `unindexed_posts`) == 0
	})
}
