-- no transaction

UPDATE notifications n SET lane = n.latest_actor_id FROM (
    SELECT recipient_id, latest_actor_id FROM notifications WHERE actor_count = 1 GROUP BY 1, 2 HAVING count(*) >= 5000) flood
WHERE (n.recipient_id, n.latest_actor_id, n.actor_count, n.lane) = (flood.recipient_id, flood.latest_actor_id, 1, 0);

DROP INDEX CONCURRENTLY IF EXISTS notifications_by_lane;

CREATE INDEX CONCURRENTLY notifications_by_lane ON notifications (recipient_id, lane, updated_ms, id);

DROP INDEX CONCURRENTLY IF EXISTS notifications_unread_by_lane;

-- It holds all that counting them reads.
CREATE INDEX CONCURRENTLY notifications_unread_by_lane ON notifications (recipient_id, lane, updated_ms, id)
    INCLUDE (subject_id, actor_count, latest_actor_id, latest_comment_id) WHERE read_ms IS NULL;

DROP INDEX CONCURRENTLY IF EXISTS notifications_by_recipient;

DROP INDEX CONCURRENTLY IF EXISTS notifications_unread_summaries;

-- Without statistics the planner takes lane 0 to hold few of a user's notifications.
DO $$ BEGIN
    IF EXISTS (SELECT FROM notifications OFFSET 1000) THEN ANALYZE notifications (lane); END IF;
END $$;
