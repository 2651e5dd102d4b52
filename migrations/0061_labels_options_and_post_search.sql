ALTER TABLE posts ADD COLUMN labels text[]; -- null for none

-- topic_posts also lists, for each source and label, the posts that have both. Source 0 has every post, and a
-- post with an image counts as having the empty label. The id of such a list is negative, so it is no topic's.
CREATE FUNCTION label_list(source bigint, label text) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT ('x' || encode(sha256(int8send(source) || convert_to(label, 'UTF8')), 'hex'))::bit(64)::bigint | (1::bigint << 63)
$$;

-- The lists of labels that a post is in. sources may hold nulls.
CREATE FUNCTION label_lists(sources bigint[], labels text[], image_urls text[]) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF cardinality(image_urls) > 0 THEN
        labels := labels || ''::text;
    END IF;
    IF labels IS NULL THEN
        RETURN NULL;
    END IF;
    RETURN ARRAY(SELECT DISTINCT label_list(source, label) FROM unnest(0::bigint || sources) source, unnest(labels) label WHERE source IS NOT NULL);
END $$;

CREATE OR REPLACE FUNCTION index_topic_posts() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    topic bigint;
    old_circle bigint;
BEGIN
    IF TG_OP <> 'INSERT' THEN
        old_circle := circle_of(OLD.author_id, OLD.audience, OLD.group_id, OLD.in_private_group);
        FOREACH topic IN ARRAY array_remove(0::bigint || OLD.topic_ids || OLD.group_id, NULL)
            || label_lists(ARRAY[OLD.author_id, OLD.subject_id, OLD.group_id] || OLD.topic_ids, OLD.labels, OLD.image_urls)
        LOOP
            DELETE FROM topic_posts
            WHERE topic_id = topic AND kind = OLD.kind AND lane = old_circle AND created_ms = OLD.created_ms AND post_id = OLD.id;
            IF NOT FOUND THEN
                DELETE FROM topic_posts WHERE topic_id = topic AND kind = OLD.kind AND lane = 0 AND created_ms = OLD.created_ms AND post_id = OLD.id;
            END IF;
        END LOOP;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        PERFORM list_post(array_remove(0::bigint || NEW.topic_ids || NEW.group_id, NULL)
                || label_lists(ARRAY[NEW.author_id, NEW.subject_id, NEW.group_id] || NEW.topic_ids, NEW.labels, NEW.image_urls),
            NEW.id, NEW.kind, circle_of(NEW.author_id, NEW.audience, NEW.group_id, NEW.in_private_group), NEW.created_ms);
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER index_update AFTER UPDATE OF topic_ids, created_ms, author_id, audience, labels, image_urls ON posts FOR EACH ROW
    WHEN ((NEW.topic_ids, NEW.created_ms, NEW.author_id, NEW.audience, NEW.labels, cardinality(NEW.image_urls) > 0)
        IS DISTINCT FROM (OLD.topic_ids, OLD.created_ms, OLD.author_id, OLD.audience, OLD.labels, cardinality(OLD.image_urls) > 0))
    EXECUTE FUNCTION index_topic_posts();

-- Only a follow whose options are not those of a new one has a row.
CREATE TABLE follow_options (
    follower_id bigint NOT NULL,
    target_id   bigint NOT NULL,
    posts       boolean NOT NULL,
    comments    boolean NOT NULL,
    reposts     boolean NOT NULL,
    notify      boolean NOT NULL,
    PRIMARY KEY (follower_id, target_id),
    FOREIGN KEY (follower_id, target_id) REFERENCES follows ON DELETE CASCADE
);
CREATE INDEX follow_options_to_notify ON follow_options (target_id, follower_id) WHERE notify;

-- The new posts of which a job has yet to notify some followers. It has dealt with those up to the id done_up_to.
CREATE TABLE posts_to_notify_of (
    post_id    bigint PRIMARY KEY,
    done_up_to bigint NOT NULL DEFAULT 0
);

-- A million notifications can now tell of one post, which is too many to delete with it. They are cleared
-- afterwards, as its likes are.
ALTER TABLE notification_acts DROP CONSTRAINT notification_acts_comment_id_fkey;

-- The search index of posts. It is apart from posts, so that a like never touches it. Folding needs Unicode tables
-- that the database's locale may lack, so Feedline works out the terms, which social.Terms describes.
CREATE TABLE post_terms (
    post_id    bigint PRIMARY KEY,
    created_ms bigint NOT NULL,
    terms      text COLLATE "C" NOT NULL
);

-- The cost keeps the planner from calling this for each row, in the place of reading the index.
CREATE FUNCTION split_terms(terms text) RETURNS text[] LANGUAGE plpgsql IMMUTABLE COST 10000 AS $$
BEGIN
    RETURN string_to_array(btrim(terms), ' ');
END $$;

CREATE INDEX post_terms_by_time ON post_terms (created_ms, post_id);
-- Each search reads all of the pending list, so that is kept short.
CREATE INDEX post_terms_by_term ON post_terms USING gin (split_terms(terms)) WITH (gin_pending_list_limit = 512);

-- The ranges of ids in which post_terms may be out of date. Workers take the narrowest first, so that a new
-- post does not wait behind an import.
CREATE TABLE unindexed_posts (
    position bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    first_id bigint NOT NULL,
    last_id  bigint NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000, vacuum_truncate = false);
CREATE INDEX unindexed_posts_by_width ON unindexed_posts ((last_id - first_id));

CREATE FUNCTION note_unindexed_posts() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO unindexed_posts (first_id, last_id) SELECT min(id), max(id) FROM changed HAVING count(*) > 0;
    ELSIF TG_OP = 'UPDATE' THEN
        INSERT INTO unindexed_posts (first_id, last_id) VALUES (NEW.id, NEW.id);
    ELSE
        DELETE FROM post_terms WHERE post_id = ANY (ARRAY(SELECT id FROM changed));
        -- A worker may be about to store the terms of a post that it read before this.
        INSERT INTO unindexed_posts (first_id, last_id) SELECT id, id FROM changed;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER search_add AFTER INSERT ON posts REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION note_unindexed_posts();
CREATE TRIGGER search_drop AFTER DELETE ON posts REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION note_unindexed_posts();
CREATE TRIGGER search_edit AFTER UPDATE OF title, content, labels, image_urls, topic_ids, author_id, created_ms ON posts
    FOR EACH ROW EXECUTE FUNCTION note_unindexed_posts();

INSERT INTO unindexed_posts (first_id, last_id) SELECT min(id), max(id) FROM posts HAVING max(id) IS NOT NULL;
