-- With room in its page, a new count of a post needs no new entry in any of the many indexes of posts.
ALTER TABLE posts SET (fillfactor = 85);

-- It takes three statements for any number of notifications. The settings keep a plan that was made for small
-- tables from being used for large ones.
CREATE OR REPLACE FUNCTION summarize_changed_acts() RETURNS trigger LANGUAGE plpgsql
    SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
DECLARE
    -- The notification of each act that has been superseded, or that no longer is. Each makes up for one changed act.
    flipped bigint[];
BEGIN
    PERFORM FROM notifications WHERE id = ANY (ARRAY(SELECT notification_id FROM changed WHERE NOT superseded)) ORDER BY id FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;

    IF TG_OP = 'INSERT' THEN
        -- With NOT in place of "< true", the planner could walk the index of all the notification's actors.
        WITH earlier AS (
            UPDATE notification_acts SET superseded = true WHERE ctid = ANY (ARRAY(
                SELECT act.ctid FROM (SELECT DISTINCT notification_id, actor_id FROM changed WHERE NOT superseded) c, LATERAL (
                    SELECT ctid FROM notification_acts WHERE notification_id = c.notification_id AND actor_id = c.actor_id AND superseded < true
                    ORDER BY acted_ms DESC, comment_id DESC OFFSET 1) act))
            RETURNING notification_id)
        SELECT array_agg(notification_id) INTO flipped FROM earlier;
    ELSE
        WITH latest AS (
            UPDATE notification_acts SET superseded = false WHERE ctid = ANY (ARRAY(
                SELECT act.ctid FROM (SELECT DISTINCT notification_id, actor_id FROM changed WHERE NOT superseded) c, LATERAL (
                    SELECT ctid FROM notification_acts WHERE notification_id = c.notification_id AND actor_id = c.actor_id AND superseded
                    ORDER BY acted_ms DESC, comment_id DESC LIMIT 1) act))
            RETURNING notification_id)
        SELECT array_agg(notification_id) INTO flipped FROM latest;
    END IF;

    UPDATE notifications n SET
        actor_count = actor_count + CASE TG_OP WHEN 'INSERT' THEN change.actors ELSE -change.actors END,
        updated_ms = CASE WHEN TG_OP = 'INSERT' AND actor_count > 0 THEN greatest(updated_ms, now_ms()) ELSE updated_ms END,
        (latest_actor_id, latest_comment_id) = (
            SELECT actor_id, comment_id FROM notification_acts WHERE notification_id = n.id AND NOT superseded
            ORDER BY acted_ms DESC, comment_id DESC, actor_id DESC LIMIT 1)
    FROM (
        SELECT (SELECT ctid FROM notifications WHERE id = notification), sum(actors) FROM (
            SELECT notification_id, 1 FROM changed WHERE NOT superseded UNION ALL SELECT unnest(flipped), -1
        ) acts (notification, actors) GROUP BY notification ORDER BY notification OFFSET 0
    ) change (place, actors) WHERE n.ctid = change.place;
    RETURN NULL;
END $$;

-- A post that only changes its tier keeps its rows, and so its lanes.
CREATE OR REPLACE FUNCTION index_post_tiers() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    -- Each is null where there is no such row.
    old_tier bigint := rank_tier(rank_weight(OLD.like_count, OLD.comment_count - OLD.unranked_comment_count, OLD.repost_count));
    new_tier bigint := rank_tier(rank_weight(NEW.like_count, NEW.comment_count - NEW.unranked_comment_count, NEW.repost_count));
    same_lists boolean := NEW.topic_ids IS NOT DISTINCT FROM OLD.topic_ids AND NEW.audience IS NOT DISTINCT FROM OLD.audience;
    only_moves boolean := (same_lists AND old_tier > 1 AND new_tier > 1) IS TRUE;
    topic bigint;
    old_lane bigint;
BEGIN
    IF old_tier = new_tier AND same_lists THEN
        RETURN NULL;
    END IF;
    -- Each statement names one whole key. Given a list of lanes, the planner may read all the rows of the topic.
    IF old_tier > 1 THEN
        FOREACH topic IN ARRAY 0::bigint || OLD.topic_ids LOOP
            FOREACH old_lane IN ARRAY ARRAY[0, circle_of(OLD.author_id, OLD.audience, OLD.group_id, OLD.in_private_group)] LOOP
                IF only_moves THEN
                    UPDATE post_tiers SET tier = new_tier
                    WHERE topic_id = topic AND lane = old_lane AND tier = old_tier AND created_ms = OLD.created_ms AND post_id = OLD.id;
                ELSE
                    DELETE FROM post_tiers WHERE topic_id = topic AND lane = old_lane AND tier = old_tier AND created_ms = OLD.created_ms AND post_id = OLD.id;
                END IF;
                EXIT WHEN FOUND;
            END LOOP;
        END LOOP;
    END IF;
    IF new_tier > 1 AND NOT only_moves THEN
        FOREACH topic IN ARRAY 0::bigint || NEW.topic_ids LOOP
            INSERT INTO post_tiers (topic_id, lane, tier, created_ms, post_id) SELECT topic, lane, new_tier, NEW.created_ms, NEW.id
            FROM lane_of(topic, NEW.kind, circle_of(NEW.author_id, NEW.audience, NEW.group_id, NEW.in_private_group)) lane ON CONFLICT DO NOTHING;
        END LOOP;
    END IF;
    RETURN NULL;
END $$;
