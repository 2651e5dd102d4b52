-- The deleted posts and topics that a job has yet to clear, because many rows refer to them. Reads leave
-- those rows out. An object with few such rows is cleared as it is deleted, so this table stays small.
CREATE TABLE uncleared (
    id         bigint PRIMARY KEY,
    kind       kind NOT NULL,
    subject_id bigint -- of a comment
);

-- A cached user's counts leave out the uncleared questions and topics that they follow.
CREATE FUNCTION log_changed_followers() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    INSERT INTO changes (topic, id) SELECT 'users', 0 WHERE EXISTS (SELECT FROM follows WHERE target_id = NEW.id);
    RETURN NULL;
END $$;

CREATE TRIGGER log_followers AFTER INSERT ON uncleared FOR EACH ROW EXECUTE FUNCTION log_changed_followers();

-- The complaints of a closed report are cleared in the same way.
ALTER TABLE complaints DROP CONSTRAINT complaints_report_id_fkey;

-- One kind of job now clears every kind of object.
WITH converted AS (
    UPDATE river_job SET kind = 'clear', args = CASE kind
        WHEN 'clear_account' THEN jsonb_build_object('kind', 'user', 'id', args -> 'user')
        WHEN 'clear_topic' THEN jsonb_build_object('kind', 'topic', 'id', args -> 'topic')
        ELSE jsonb_build_object('kind', 'question', 'id', args -> 'question') END
    WHERE kind IN ('clear_account', 'clear_topic', 'drop_followers') AND finalized_at IS NULL
    RETURNING args)
INSERT INTO uncleared (id, kind) SELECT DISTINCT (args ->> 'id')::bigint, (args ->> 'kind')::kind FROM converted WHERE args ->> 'kind' <> 'user';
