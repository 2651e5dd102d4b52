-- The application's own data about a user, which only a service writes.
ALTER TABLE users ADD COLUMN metadata json;

-- What a report's target said when someone complained of it. Complaints of the same words share a row.
CREATE TABLE evidence (
    report_id  bigint NOT NULL,
    hash       bytea NOT NULL,
    text       text NOT NULL,
    image_urls text[] NOT NULL,
    PRIMARY KEY (report_id, hash)
);
ALTER TABLE complaints ADD COLUMN evidence_hash bytea; -- null for a complaint from before evidence was kept

-- A report now outlives its target, until it is closed or the account that wrote the target is erased.
ALTER TABLE reports
    ADD COLUMN author_id bigint, -- null for a topic or a group
    ADD COLUMN service_reason text,
    ADD COLUMN service_evidence_hash bytea;
UPDATE reports SET author_id = CASE WHEN target_kind = 'user' THEN target_id ELSE (SELECT author_id FROM posts WHERE id = target_id) END;
CREATE INDEX reports_by_author ON reports (author_id);

-- The activities that were taken out of a notification in the last day. Doing one again sends no second event.
CREATE TABLE undone_activities (
    actor_id     bigint NOT NULL,
    subject_id   bigint NOT NULL,
    kind         text NOT NULL,
    recipient_id bigint NOT NULL,
    undone_ms    bigint NOT NULL DEFAULT now_ms(),
    PRIMARY KEY (actor_id, subject_id, kind, recipient_id)
);
CREATE INDEX undone_activities_by_recipient ON undone_activities (recipient_id);
CREATE INDEX undone_activities_by_time ON undone_activities (undone_ms);

-- How many blogs and questions each user and each topic has. The count is not in their own rows, because
-- each publish would then take those out of every process's cache.
CREATE TABLE post_counts (
    owner_id bigint PRIMARY KEY,
    posts    integer NOT NULL
) WITH (fillfactor = 70);

CREATE FUNCTION count_posts() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    owners bigint[];
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO post_counts AS stored SELECT owner, count(*) FROM changed, unnest(author_id || topic_ids) owner WHERE subject_id IS NULL
        GROUP BY 1 ORDER BY 1 ON CONFLICT (owner_id) DO UPDATE SET posts = stored.posts + excluded.posts;
        RETURN NULL;
    ELSIF TG_OP = 'DELETE' THEN
        owners := ARRAY(SELECT unnest(author_id || topic_ids) FROM changed WHERE subject_id IS NULL);
    ELSE
        owners := OLD.author_id || OLD.topic_ids;
        INSERT INTO post_counts AS stored SELECT unnest(NEW.author_id || NEW.topic_ids), 1 ORDER BY 1
        ON CONFLICT (owner_id) DO UPDATE SET posts = stored.posts + 1;
    END IF;
    -- This makes no row for a topic that has been deleted.
    UPDATE post_counts SET posts = posts - cardinality(array_positions(owners, owner_id))
    WHERE owner_id = ANY (ARRAY(SELECT owner_id FROM post_counts WHERE owner_id = ANY (owners) ORDER BY 1 FOR NO KEY UPDATE));
    RETURN NULL;
END $$;

CREATE TRIGGER count_insert AFTER INSERT ON posts REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION count_posts();
CREATE TRIGGER count_delete AFTER DELETE ON posts REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION count_posts();
CREATE TRIGGER count_update AFTER UPDATE OF topic_ids, author_id ON posts FOR EACH ROW
    WHEN (NEW.subject_id IS NULL AND (NEW.topic_ids, NEW.author_id) IS DISTINCT FROM (OLD.topic_ids, OLD.author_id)) EXECUTE FUNCTION count_posts();

INSERT INTO post_counts SELECT owner, count(*) FROM posts, unnest(author_id || topic_ids) owner
WHERE subject_id IS NULL AND (owner = author_id OR owner IN (SELECT id FROM topics)) GROUP BY 1;
