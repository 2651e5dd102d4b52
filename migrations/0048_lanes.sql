-- topic_posts and post_tiers now keep each list in lanes. An author who floods a list gets a lane of their
-- own in it, whose number is their id. All other entries are in lane 0. A read merges the lanes, and leaves
-- out, unread, those of authors whom the viewer is not shown. Any entry may be in lane 0, so the choice of a
-- lane never changes an answer.
--
-- topic_posts also lists every post under topic 0. The next migration fills both tables again.
TRUNCATE topic_posts, post_tiers;

ALTER TABLE topic_posts ADD COLUMN lane bigint NOT NULL, ADD COLUMN own_lane bigint NOT NULL, -- the lane that its author would get
    DROP CONSTRAINT topic_posts_pkey, ADD PRIMARY KEY (topic_id, kind, lane, created_ms, post_id);
ALTER TABLE post_tiers ADD COLUMN lane bigint NOT NULL DEFAULT 0,
    DROP CONSTRAINT post_tiers_pkey, ADD PRIMARY KEY (topic_id, lane, tier, created_ms, post_id);
DROP INDEX posts_by_kind;

-- The lane that an author has in a list. As a set of one row, it becomes part of the query that calls it.
CREATE FUNCTION lane_of(topic bigint, post_kind kind, author bigint) RETURNS SETOF bigint LANGUAGE sql STABLE
    AS 'SELECT coalesce((SELECT lane FROM topic_posts WHERE topic_id = topic AND kind = post_kind AND lane = author LIMIT 1), 0)';

-- Whether an author has enough of the entries of lane 0 around some time to get a lane. For a list's first
-- lane that is 50 among the 200 on either side. Every lane costs each read a little, so each further one takes more.
CREATE FUNCTION floods_list(topic bigint, post_kind kind, author bigint, around_ms bigint, post bigint) RETURNS boolean
    LANGUAGE plpgsql SET enable_sort = off SET enable_bitmapscan = off AS $$
DECLARE
    found_lane bigint := 0;
    lanes integer := 0;
    needed integer;
BEGIN
    LOOP
        SELECT lane INTO found_lane FROM topic_posts WHERE topic_id = topic AND kind = post_kind AND lane > found_lane ORDER BY lane LIMIT 1;
        EXIT WHEN NOT FOUND;
        lanes := lanes + 1;
    END LOOP;
    needed := 50 + 12 * lanes * lanes;
    IF hashint8(-post) % (needed / 50) <> 0 THEN -- The more there is to count, the less often it is done.
        RETURN false;
    END IF;
    RETURN needed <= (
        SELECT count(*) FROM (
            (SELECT own_lane FROM topic_posts WHERE topic_id = topic AND kind = post_kind AND lane = 0 AND created_ms <= around_ms
                ORDER BY created_ms DESC LIMIT 4 * needed)
            UNION ALL
            (SELECT own_lane FROM topic_posts WHERE topic_id = topic AND kind = post_kind AND lane = 0 AND created_ms > around_ms
                ORDER BY created_ms LIMIT 4 * needed)
        ) neighbours WHERE own_lane = author);
END $$;

-- Adds a post to the lists of some topics. Only one post in 32 asks whether its author should get a lane.
CREATE FUNCTION list_post(topics bigint[], post bigint, post_kind kind, author bigint, post_ms bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO topic_posts (topic_id, kind, created_ms, post_id, own_lane, lane)
    SELECT topic, post_kind, post_ms, post, author, CASE
        WHEN lane <> 0 OR hashint8(post) % 32 <> 0 THEN lane
        WHEN floods_list(topic, post_kind, author, post_ms, post) THEN author
        ELSE 0 END
    FROM unnest(topics) topic, LATERAL (SELECT * FROM lane_of(topic, post_kind, author) OFFSET 0) own (lane);
END $$;

CREATE OR REPLACE FUNCTION index_topic_posts() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    topic bigint;
BEGIN
    IF TG_OP <> 'INSERT' THEN
        FOREACH topic IN ARRAY 0::bigint || OLD.topic_ids LOOP
            DELETE FROM topic_posts
            WHERE topic_id = topic AND kind = OLD.kind AND lane = OLD.author_id AND created_ms = OLD.created_ms AND post_id = OLD.id;
            IF NOT FOUND THEN
                DELETE FROM topic_posts WHERE topic_id = topic AND kind = OLD.kind AND lane = 0 AND created_ms = OLD.created_ms AND post_id = OLD.id;
            END IF;
        END LOOP;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        PERFORM list_post(0::bigint || NEW.topic_ids, NEW.id, NEW.kind, NEW.author_id, NEW.created_ms);
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER index_insert AFTER INSERT ON posts FOR EACH ROW EXECUTE FUNCTION index_topic_posts();
CREATE OR REPLACE TRIGGER index_delete AFTER DELETE ON posts FOR EACH ROW EXECUTE FUNCTION index_topic_posts();
CREATE OR REPLACE TRIGGER index_update AFTER UPDATE OF topic_ids, created_ms, author_id ON posts FOR EACH ROW
    WHEN ((NEW.topic_ids, NEW.created_ms, NEW.author_id) IS DISTINCT FROM (OLD.topic_ids, OLD.created_ms, OLD.author_id))
    EXECUTE FUNCTION index_topic_posts();

-- The argument comments is now comment_count less unranked_comment_count. Inside a transaction that has
-- changed only one of the two so far, that may be below zero.
CREATE OR REPLACE FUNCTION rank_weight(likes integer, comments integer, reposts integer) RETURNS bigint LANGUAGE sql IMMUTABLE
    AS 'SELECT 1 + likes + 2 * greatest(comments, 0)::bigint + 3 * reposts::bigint';

CREATE OR REPLACE FUNCTION index_post_tiers() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    -- Each is null where there is no such row.
    old_tier bigint := rank_tier(rank_weight(OLD.like_count, OLD.comment_count - OLD.unranked_comment_count, OLD.repost_count));
    new_tier bigint := rank_tier(rank_weight(NEW.like_count, NEW.comment_count - NEW.unranked_comment_count, NEW.repost_count));
    topic bigint;
    old_lane bigint;
BEGIN
    IF old_tier = new_tier AND NEW.topic_ids IS NOT DISTINCT FROM OLD.topic_ids THEN
        RETURN NULL;
    END IF;
    -- Each statement names one whole key. Given a list of lanes, the planner may read all the rows of the topic.
    IF old_tier > 1 THEN
        FOREACH topic IN ARRAY 0::bigint || OLD.topic_ids LOOP
            FOREACH old_lane IN ARRAY ARRAY[0, OLD.author_id] LOOP
                DELETE FROM post_tiers WHERE topic_id = topic AND lane = old_lane AND tier = old_tier AND created_ms = OLD.created_ms AND post_id = OLD.id;
                EXIT WHEN FOUND;
            END LOOP;
        END LOOP;
    END IF;
    IF new_tier > 1 THEN
        FOREACH topic IN ARRAY 0::bigint || NEW.topic_ids LOOP
            INSERT INTO post_tiers (topic_id, lane, tier, created_ms, post_id)
            SELECT topic, lane, new_tier, NEW.created_ms, NEW.id FROM lane_of(topic, NEW.kind, NEW.author_id) lane ON CONFLICT DO NOTHING;
        END LOOP;
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER tier_update AFTER UPDATE OF like_count, comment_count, unranked_comment_count, repost_count, topic_ids ON posts
    FOR EACH ROW WHEN (NEW.kind <> 'comment') EXECUTE FUNCTION index_post_tiers();
