CREATE TABLE groups (
    id                     bigint PRIMARY KEY DEFAULT nextval('ids'),
    external_id            text UNIQUE,
    name                   text NOT NULL DEFAULT '',
    description            text,
    image_url              text,
    metadata               json,
    is_private             boolean NOT NULL, -- never changes
    only_admins_post       boolean NOT NULL DEFAULT false,
    created_ms             bigint NOT NULL DEFAULT now_ms(),
    as_of_ms               bigint,
    follower_count         integer NOT NULL DEFAULT 0,
    received_request_count integer NOT NULL DEFAULT 0
) WITH (fillfactor = 85);

CREATE TRIGGER log_update AFTER UPDATE ON groups REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION log_changed_rows();
CREATE TRIGGER log_delete AFTER DELETE ON groups REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION log_changed_rows();

-- A group's members are its followers, and a request to join is a request to follow.
ALTER TABLE follows DROP CONSTRAINT follows_target_kind_check,
    ADD CONSTRAINT follows_target_kind_check CHECK (target_kind IN ('user', 'question', 'topic', 'group')) NOT VALID;
ALTER TABLE follow_requests ADD COLUMN target_kind kind NOT NULL DEFAULT 'user';
ALTER TABLE users ADD COLUMN followed_group_count integer NOT NULL DEFAULT 0, ADD COLUMN admin_group_count integer NOT NULL DEFAULT 0;

-- An admin is always a member, and a banned user never.
CREATE TABLE group_admins (
    user_id    bigint NOT NULL,
    group_id   bigint NOT NULL,
    created_ms bigint NOT NULL DEFAULT now_ms(),
    as_of_ms   bigint,
    PRIMARY KEY (user_id, group_id)
);
CREATE INDEX group_admins_by_group ON group_admins (group_id, created_ms, user_id);

CREATE TABLE group_bans (
    user_id    bigint NOT NULL,
    group_id   bigint NOT NULL,
    created_ms bigint NOT NULL DEFAULT now_ms(),
    as_of_ms   bigint,
    PRIMARY KEY (user_id, group_id)
);
CREATE INDEX group_bans_by_group ON group_bans (group_id, created_ms, user_id);

-- What removed_followers is for users: an admin has ended this membership, or refused this request.
CREATE TABLE removed_members (
    user_id    bigint NOT NULL,
    group_id   bigint NOT NULL,
    created_ms bigint NOT NULL DEFAULT now_ms(),
    PRIMARY KEY (user_id, group_id)
);
CREATE INDEX removed_members_by_group ON removed_members (group_id);

-- Only a blog or a question has these. A comment is seen by those who see its subject.
ALTER TABLE posts
    ADD COLUMN audience text,        -- followers or author; null for everyone
    ADD COLUMN audience_as_of_ms bigint,
    ADD COLUMN who_can_comment text, -- followers or nobody; null for everyone
    ADD COLUMN expires_ms bigint,
    ADD COLUMN group_id bigint,
    ADD COLUMN in_private_group boolean NOT NULL DEFAULT false, -- Neither this nor group_id ever changes.
    ADD COLUMN pinned_ms bigint,
    ADD COLUMN pinned_as_of_ms bigint;

-- A circle is a set of posts that the same viewers can see: those of a private group, or else those of one
-- author that have the same audience. Its number is the id of the author or the group, with its sort above bit 53.
CREATE FUNCTION circle_of(author bigint, audience text, in_group bigint, in_private_group boolean) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN audience = 'author' THEN author | (2::bigint << 53)
        WHEN in_private_group THEN in_group | (3::bigint << 53)
        WHEN audience = 'followers' THEN author | (1::bigint << 53)
        ELSE author END
$$;

-- The lanes of topic_posts and post_tiers now belong to circles. So far each post's circle is its author's id,
-- and list_post and lane_of now get the circle in the place of the author.
-- topic_posts also lists the posts of each group, as if that were a topic.
CREATE OR REPLACE FUNCTION index_topic_posts() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    topic bigint;
    old_circle bigint;
BEGIN
    IF TG_OP <> 'INSERT' THEN
        old_circle := circle_of(OLD.author_id, OLD.audience, OLD.group_id, OLD.in_private_group);
        FOREACH topic IN ARRAY array_remove(0::bigint || OLD.topic_ids || OLD.group_id, NULL) LOOP
            DELETE FROM topic_posts
            WHERE topic_id = topic AND kind = OLD.kind AND lane = old_circle AND created_ms = OLD.created_ms AND post_id = OLD.id;
            IF NOT FOUND THEN
                DELETE FROM topic_posts WHERE topic_id = topic AND kind = OLD.kind AND lane = 0 AND created_ms = OLD.created_ms AND post_id = OLD.id;
            END IF;
        END LOOP;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        PERFORM list_post(array_remove(0::bigint || NEW.topic_ids || NEW.group_id, NULL), NEW.id, NEW.kind,
            circle_of(NEW.author_id, NEW.audience, NEW.group_id, NEW.in_private_group), NEW.created_ms);
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER index_update AFTER UPDATE OF topic_ids, created_ms, author_id, audience ON posts FOR EACH ROW
    WHEN ((NEW.topic_ids, NEW.created_ms, NEW.author_id, NEW.audience) IS DISTINCT FROM (OLD.topic_ids, OLD.created_ms, OLD.author_id, OLD.audience))
    EXECUTE FUNCTION index_topic_posts();

CREATE OR REPLACE FUNCTION index_post_tiers() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    -- Each is null where there is no such row.
    old_tier bigint := rank_tier(rank_weight(OLD.like_count, OLD.comment_count - OLD.unranked_comment_count, OLD.repost_count));
    new_tier bigint := rank_tier(rank_weight(NEW.like_count, NEW.comment_count - NEW.unranked_comment_count, NEW.repost_count));
    topic bigint;
    old_lane bigint;
BEGIN
    IF old_tier = new_tier AND NEW.topic_ids IS NOT DISTINCT FROM OLD.topic_ids AND NEW.audience IS NOT DISTINCT FROM OLD.audience THEN
        RETURN NULL;
    END IF;
    -- Each statement names one whole key. Given a list of lanes, the planner may read all the rows of the topic.
    IF old_tier > 1 THEN
        FOREACH topic IN ARRAY 0::bigint || OLD.topic_ids LOOP
            FOREACH old_lane IN ARRAY ARRAY[0, circle_of(OLD.author_id, OLD.audience, OLD.group_id, OLD.in_private_group)] LOOP
                DELETE FROM post_tiers WHERE topic_id = topic AND lane = old_lane AND tier = old_tier AND created_ms = OLD.created_ms AND post_id = OLD.id;
                EXIT WHEN FOUND;
            END LOOP;
        END LOOP;
    END IF;
    IF new_tier > 1 THEN
        FOREACH topic IN ARRAY 0::bigint || NEW.topic_ids LOOP
            INSERT INTO post_tiers (topic_id, lane, tier, created_ms, post_id) SELECT topic, lane, new_tier, NEW.created_ms, NEW.id
            FROM lane_of(topic, NEW.kind, circle_of(NEW.author_id, NEW.audience, NEW.group_id, NEW.in_private_group)) lane ON CONFLICT DO NOTHING;
        END LOOP;
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER tier_update AFTER UPDATE OF like_count, comment_count, unranked_comment_count, repost_count, topic_ids, audience ON posts
    FOR EACH ROW WHEN (NEW.kind <> 'comment') EXECUTE FUNCTION index_post_tiers();

-- Groups are found by name, as topics are.
CREATE OR REPLACE FUNCTION add_search_entries() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'users' THEN
        INSERT INTO search_entries SELECT id, 'user', follower_count, ARRAY[handle, name] FROM added WHERE NOT deleted;
    ELSE
        INSERT INTO search_entries SELECT id, rtrim(TG_TABLE_NAME, 's')::kind, follower_count, ARRAY[coalesce(external_id, ''), name] FROM added;
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION rename_search_entry() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    IF TG_TABLE_NAME = 'users' THEN
        UPDATE search_entries SET unindexed = ARRAY[NEW.handle, NEW.name] WHERE id = NEW.id;
    ELSE
        UPDATE search_entries SET unindexed = ARRAY[coalesce(NEW.external_id, ''), NEW.name] WHERE id = NEW.id;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER search_add AFTER INSERT ON groups REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION add_search_entries();
CREATE TRIGGER search_drop AFTER DELETE ON groups FOR EACH ROW EXECUTE FUNCTION drop_search_entry();
CREATE TRIGGER search_rename AFTER UPDATE OF name ON groups FOR EACH ROW WHEN (NEW.name <> OLD.name) EXECUTE FUNCTION rename_search_entry();
CREATE TRIGGER search_recount AFTER UPDATE OF follower_count ON groups FOR EACH ROW
    WHEN (NEW.follower_count <> OLD.follower_count) EXECUTE FUNCTION recount_search_entry();

-- Deleting a source changes its followers' counts. Any user can delete a group, so a small one must not empty
-- every process's cache of users.
CREATE OR REPLACE FUNCTION log_changed_followers() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    followers bigint[] := ARRAY(SELECT follower_id FROM follows WHERE target_id = NEW.id LIMIT 2001);
BEGIN
    INSERT INTO changes (topic, id) SELECT 'users', unnest(CASE WHEN cardinality(followers) > 2000 THEN '{0}' ELSE followers END);
    RETURN NULL;
END $$;
