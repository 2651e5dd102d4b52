-- no transaction

-- River has these for searching jobs by their contents, which Feedline never does. Each change of a job's state wrote to both.
DROP INDEX CONCURRENTLY IF EXISTS river_job_args_index;

DROP INDEX CONCURRENTLY IF EXISTS river_job_metadata_index;
