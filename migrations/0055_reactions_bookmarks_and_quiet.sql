-- A like has a reaction. The empty text stands for the name in unnamed_reaction, so the likes that are
-- stored already need no change. The first process to start sets that name, and it never changes.
CREATE TABLE unnamed_reaction (
    one_row boolean PRIMARY KEY DEFAULT true CHECK (one_row),
    name    text NOT NULL
);
ALTER TABLE likes ADD COLUMN reaction text NOT NULL DEFAULT '';

-- How many of a post's likes have each reaction but the unnamed one, which has the rest. Null for none.
ALTER TABLE posts ADD COLUMN reaction_counts jsonb;

CREATE FUNCTION add_counts(counts jsonb, changes jsonb) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT jsonb_object_agg(key, total) FROM (
        SELECT key, sum(value::integer) AS total FROM (SELECT * FROM jsonb_each_text(counts) UNION ALL SELECT * FROM jsonb_each_text(changes)) each
        GROUP BY key) totals WHERE total <> 0);
END $$;

-- Adds the rows of the table changed to the counts, or takes them off. The trigger's argument is 1 or -1.
CREATE FUNCTION count_reactions() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    change record;
BEGIN
    FOR change IN
        SELECT post_id, jsonb_object_agg(reaction, n * TG_ARGV[0]::integer) AS counts
        FROM (SELECT post_id, reaction, count(*) AS n FROM changed WHERE reaction <> '' GROUP BY 1, 2) each GROUP BY 1 ORDER BY 1 DESC
    LOOP
        UPDATE posts SET reaction_counts = add_counts(reaction_counts, change.counts) WHERE id = change.post_id;
    END LOOP;
    RETURN NULL;
END $$;

CREATE TRIGGER count_insert AFTER INSERT ON likes REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION count_reactions('1');
CREATE TRIGGER count_delete AFTER DELETE ON likes REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION count_reactions('-1');
CREATE TRIGGER count_new AFTER UPDATE ON likes REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION count_reactions('1');
CREATE TRIGGER count_old AFTER UPDATE ON likes REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION count_reactions('-1');

CREATE TABLE bookmarks (
    user_id    bigint NOT NULL,
    post_id    bigint NOT NULL,
    created_ms bigint NOT NULL DEFAULT now_ms(),
    as_of_ms   bigint,
    PRIMARY KEY (user_id, post_id)
);
CREATE INDEX bookmarks_by_user_and_time ON bookmarks (user_id, created_ms, post_id);
CREATE INDEX bookmarks_by_post ON bookmarks (post_id);

-- The blogs and questions of which a user wants no notification, nor of anything under them.
CREATE TABLE muted_threads (
    user_id    bigint NOT NULL,
    post_id    bigint NOT NULL,
    created_ms bigint NOT NULL DEFAULT now_ms(),
    as_of_ms   bigint,
    PRIMARY KEY (user_id, post_id)
);
CREATE INDEX muted_threads_by_post ON muted_threads (post_id);

-- The values of notifications.kind that a user does not want. Null for none.
ALTER TABLE users ADD COLUMN muted_kinds text[];

-- What an event says beside its objects, such as the reaction of a like. Null for nothing.
ALTER TABLE unnumbered_events ADD COLUMN details json;
ALTER TABLE events ADD COLUMN details json;

CREATE OR REPLACE FUNCTION number_events(batch integer) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    PERFORM pg_advisory_xact_lock('events'::regclass::integer, 0);
    WITH moved AS (
        DELETE FROM unnumbered_events
        WHERE position = ANY (ARRAY(SELECT position FROM unnumbered_events ORDER BY position LIMIT batch))
        RETURNING *)
    INSERT INTO events
    SELECT coalesce((SELECT max(number) FROM events), (SELECT expired_number FROM event_log)) + row_number() OVER (ORDER BY position),
        id, created_ms, by_service, kind, actor, actor_external_id, subject, subject_external_id, recipient, recipient_external_id, details
    FROM moved;
END $$;
