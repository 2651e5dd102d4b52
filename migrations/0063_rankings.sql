-- The formulas by which an application ranks posts.
CREATE TABLE rankings (
    name    text PRIMARY KEY,
    formula text NOT NULL
);

-- A process caches all rankings as one row, whose id is 1.
CREATE FUNCTION log_changed_rankings() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO changes (topic, id) VALUES ('rankings', 1);
    RETURN NULL;
END $$;

CREATE TRIGGER log_write AFTER INSERT OR UPDATE OR DELETE ON rankings FOR EACH STATEMENT EXECUTE FUNCTION log_changed_rankings();

-- The posts that a user does not want in ranked lists.
CREATE TABLE dismissed_posts (
    user_id    bigint NOT NULL,
    post_id    bigint NOT NULL,
    created_ms bigint NOT NULL DEFAULT now_ms(),
    PRIMARY KEY (user_id, post_id)
);
CREATE INDEX dismissed_posts_by_post ON dismissed_posts (post_id);

-- Tells each process whose rows a statement has added or deleted. The argument is the topic in the change log.
CREATE FUNCTION log_acting_users() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM changed OFFSET 2000) THEN
        INSERT INTO changes (topic, id) VALUES (TG_ARGV[0], 0);
    ELSE
        INSERT INTO changes (topic, id) SELECT DISTINCT TG_ARGV[0], user_id FROM changed;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER log_user_insert AFTER INSERT ON dismissed_posts REFERENCING NEW TABLE AS changed EXECUTE FUNCTION log_acting_users('dismissed_posts');
CREATE TRIGGER log_user_delete AFTER DELETE ON dismissed_posts REFERENCING OLD TABLE AS changed EXECUTE FUNCTION log_acting_users('dismissed_posts');
CREATE TRIGGER log_user_insert AFTER INSERT ON likes REFERENCING NEW TABLE AS changed EXECUTE FUNCTION log_acting_users('endorsements');
CREATE TRIGGER log_user_delete AFTER DELETE ON likes REFERENCING OLD TABLE AS changed EXECUTE FUNCTION log_acting_users('endorsements');
CREATE TRIGGER log_user_insert AFTER INSERT ON reposts REFERENCING NEW TABLE AS changed EXECUTE FUNCTION log_acting_users('endorsements');
CREATE TRIGGER log_user_delete AFTER DELETE ON reposts REFERENCING OLD TABLE AS changed EXECUTE FUNCTION log_acting_users('endorsements');

-- A backend can change when a like or a repost was made.
CREATE FUNCTION log_redated_endorsement() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO changes (topic, id) VALUES ('endorsements', NEW.user_id);
    RETURN NULL;
END $$;

CREATE TRIGGER log_user_update AFTER UPDATE OF created_ms ON likes FOR EACH ROW
    WHEN (NEW.created_ms <> OLD.created_ms) EXECUTE FUNCTION log_redated_endorsement();
CREATE TRIGGER log_user_update AFTER UPDATE OF created_ms ON reposts FOR EACH ROW
    WHEN (NEW.created_ms <> OLD.created_ms) EXECUTE FUNCTION log_redated_endorsement();
