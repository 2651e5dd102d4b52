package jobs

import (
	"context"
	"encoding/json"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// AddSQL queues the jobs of AddArgs. It writes to River's table itself, because River's own insert quotes
// the arguments as text and reads them back, which for a large job costs several times as much.
const AddSQL = `
	INSERT INTO river_job (kind, queue, args, max_attempts, priority, metadata)
	SELECT kind, queue, args::jsonb, max_attempts, 1 + yields::int, CASE origin WHEN '' THEN '{}' ELSE jsonb_build_object('origin', origin) END
	FROM (SELECT unnest(@job_kinds::text[]), unnest(@job_queues::text[]), unnest(@job_args::text[]), unnest(@job_attempts::smallint[]),
		unnest(@job_origins::text[]), unnest(@job_yields::boolean[])) job (kind, queue, args, max_attempts, origin, yields)`

// AddArgs returns the arguments of AddSQL. Their names begin with job_, so that it can be part of a larger statement.
func AddArgs(jobs ...Job) (db.Args, error) {
	args := make([]string, len(jobs))
	for i, job := range jobs {
		encoded, err := json.Marshal(job.Args)
		if err != nil {
			return nil, err
		}
		args[i] = string(encoded)
	}
	return db.Args{
		"job_args":     args,
		"job_kinds":    collect.Map(jobs, func(j Job) string { return j.Kind }),
		"job_queues":   collect.Map(jobs, func(j Job) string { return j.Queue }),
		"job_attempts": collect.Map(jobs, func(j Job) int { return policyOf(j.Queue).maxAttempts }),
		"job_origins":  collect.Map(jobs, func(j Job) string { return string(j.Origin) }),
		"job_yields":   collect.Map(jobs, func(j Job) bool { return j.Yields }),
	}, nil
}

// Add queues jobs if tx commits.
func Add(ctx context.Context, tx db.Tx, jobs ...Job) error {
	args, err := AddArgs(jobs...)
	if err != nil {
		return err
	}
	return db.Exec(ctx, tx, AddSQL, args)
}
