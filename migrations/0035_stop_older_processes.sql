-- Later migrations add rules about who may see what. A process of an earlier release would ignore them,
-- and it does not look for newer migrations while it runs. So this one takes away what it cannot do without.

-- It can no longer read the change log, and so stops using its caches.
ALTER FUNCTION changes_since RENAME TO changes_after;

-- It can no longer load or lock a user, which it must do to show a post or to write one.
ALTER TABLE users RENAME tokens_valid_from_ms TO tokens_valid_after_ms;

-- It can no longer take a job. River appends the id of the worker that takes one to attempted_by.
-- The jobs that it was running start again, or else the constraint would keep later migrations from converting them.
UPDATE river_job SET state = 'available' WHERE state = 'running';
ALTER TABLE river_job ADD CONSTRAINT worker_is_too_old_for_this_database
    CHECK (state <> 'running' OR starts_with(attempted_by[cardinality(attempted_by)], 'feedline:')) NOT VALID;
