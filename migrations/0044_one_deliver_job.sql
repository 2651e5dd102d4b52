-- One kind of job now carries any number of deliveries.
UPDATE river_job SET kind = 'deliver_many', args = jsonb_build_object('deliveries', jsonb_build_array(args))
WHERE kind = 'deliver' AND finalized_at IS NULL;

-- Such a job reads all the active readers at once, if they are few.
CREATE INDEX readers_by_activity ON readers (active_until) INCLUDE (user_id);
