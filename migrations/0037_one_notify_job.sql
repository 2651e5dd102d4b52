-- One kind of job now carries any number of activities.
UPDATE river_job SET kind = 'notify_many', args = (args - 'act') || jsonb_build_object('acts', jsonb_build_array(args -> 'act'))
WHERE kind = 'notify' AND finalized_at IS NULL;
