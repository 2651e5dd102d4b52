-- A user's notifications are kept in lanes, as the posts of a topic are. An actor who floods the user gets a
-- lane whose number is their id, for the notifications that have no other actor. Reads skip the lanes of actors
-- whom the recipient does not see. Any notification may be in lane 0, so the choice never changes an answer.
ALTER TABLE notifications ADD COLUMN lane bigint NOT NULL DEFAULT 0;

-- Whether an actor has half of the latest notifications in a recipient's lane 0. Every lane costs each read
-- a little, so each further one takes a longer run of them.
CREATE FUNCTION floods_notifications(recipient bigint, actor bigint) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    found_lane bigint := 0;
    needed integer := 100;
BEGIN
    LOOP
        SELECT lane INTO found_lane FROM notifications WHERE recipient_id = recipient AND lane > found_lane ORDER BY lane LIMIT 1;
        EXIT WHEN NOT FOUND;
        needed := needed + 100;
    END LOOP;
    RETURN needed <= (
        SELECT count(*) FROM (
            SELECT actor_count, latest_actor_id FROM notifications WHERE recipient_id = recipient AND lane = 0
            ORDER BY updated_ms DESC, id DESC LIMIT 2 * needed
        ) latest WHERE actor_count = 1 AND latest_actor_id = actor);
END $$;

-- Only one notification in 32 asks whether its actor should get a lane.
CREATE FUNCTION choose_notification_lane() RETURNS trigger LANGUAGE plpgsql
    SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off AS $$
BEGIN
    NEW.lane := CASE
        WHEN NEW.actor_count <> 1 OR NEW.latest_actor_id IS NULL THEN 0
        WHEN EXISTS (SELECT FROM notifications WHERE recipient_id = NEW.recipient_id AND lane = NEW.latest_actor_id) THEN NEW.latest_actor_id
        WHEN hashint8(NEW.id) % 32 <> 0 THEN 0
        WHEN floods_notifications(NEW.recipient_id, NEW.latest_actor_id) THEN NEW.latest_actor_id
        ELSE 0 END;
    RETURN NEW;
END $$;

CREATE TRIGGER choose_lane BEFORE UPDATE OF actor_count, latest_actor_id ON notifications FOR EACH ROW
    WHEN (NEW.actor_count = 1 OR NEW.lane <> 0) EXECUTE FUNCTION choose_notification_lane();
