package apptest

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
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
func (s *Server) RunJobs(jobs ...Job) {
	s.t.Helper()
	ctx, handlers := context.Background(), s.App.Handlers()
	for _, job := range jobs {
		var args struct {
			social.Delivery
			Act  social.Act
			User social.ID
		}
		err := json.Unmarshal(job.Args, &args)
		require.NoError(s.t, err)
		switch job.Kind {
		case "deliver":
			err = handlers.Deliver(ctx, args.Delivery)
		case "notify":
			err = handlers.Notify(ctx, args.Act)
		default:
			require.Equal(s.t, "clear_account", job.Kind, "only a real worker does this job")
			for done := false; !done && err == nil; {
				done, err = handlers.Clear(ctx, args.User)
			}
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
