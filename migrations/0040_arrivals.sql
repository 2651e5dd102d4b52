-- An arrival is a post or a repost that was news when it was stored, with a row for each of its sources.
-- Ids and times are taken before the commit, so neither is the order in which entries become visible.
-- Arrival numbers are that order, and a client catches up by asking for those above its cursor's.
CREATE TABLE arrivals (
    number     bigint NOT NULL,
    source_id  bigint NOT NULL,
    entry_id   bigint NOT NULL,
    created_ms bigint NOT NULL,
    kind       kind NOT NULL,
    PRIMARY KEY (number, source_id)
);
CREATE INDEX arrivals_by_source ON arrivals (source_id, number);
CREATE INDEX arrivals_by_entry ON arrivals (entry_id);

ALTER TABLE undelivered ADD COLUMN is_news boolean NOT NULL DEFAULT false;

-- Numbers all of a transaction's news. It runs inside the COMMIT, and holds its lock until that ends, so
-- numbers become visible in their order and the lock is held across no round trip.
--
-- A number is at least the time in microseconds. So none is given out again after a failover has lost
-- some commits, and a number can be compared with the time of a follow.
CREATE FUNCTION number_arrivals() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET lock_timeout = 0 AS $$
BEGIN
    IF EXISTS (SELECT FROM arrivals WHERE entry_id = NEW.post_id) THEN
        RETURN NULL; -- The call for an earlier row has done them all.
    END IF;
    PERFORM pg_advisory_xact_lock('arrivals'::regclass::integer, 0);
    INSERT INTO arrivals
    SELECT (SELECT greatest(max(number), (extract(epoch FROM clock_timestamp()) * 1000000)::bigint) FROM arrivals)
        + dense_rank() OVER (ORDER BY created_ms, post_id), source_id, post_id, created_ms, kind
    FROM undelivered
    WHERE queued_by = NEW.queued_by AND is_news AND NOT EXISTS (SELECT FROM arrivals WHERE entry_id = post_id OFFSET 0);
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER number_at_commit AFTER INSERT ON undelivered DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.is_news) EXECUTE FUNCTION number_arrivals();

-- The arrival of a repost stays when that is undone, because it may be made again in the same place.
CREATE FUNCTION drop_arrivals() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    DELETE FROM arrivals WHERE entry_id = ANY (ARRAY(SELECT id FROM gone));
    RETURN NULL;
END $$;

CREATE TRIGGER drop_arrivals AFTER DELETE ON posts REFERENCING OLD TABLE AS gone EXECUTE FUNCTION drop_arrivals();

-- A mark has the place of an entry, an arrival number, or both.
ALTER TABLE feed_marks ADD COLUMN arrival bigint, ALTER COLUMN entry_ms DROP NOT NULL, ALTER COLUMN entry_id DROP NOT NULL;
