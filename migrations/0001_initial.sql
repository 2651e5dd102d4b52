-- Times are milliseconds since the Unix epoch, taken from the database's clock so that servers agree.
CREATE FUNCTION now_ms() RETURNS bigint LANGUAGE sql VOLATILE
    AS 'SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint';

CREATE SEQUENCE ids MAXVALUE 9007199254740991;
CREATE TYPE kind AS ENUM ('user', 'blog', 'question', 'comment');

-- A deleted user keeps a blank row until a job has cleared all that refers to it. Until then every
-- read leaves out what belongs to them. Most tables have no foreign key for that reason, and to keep
-- bulk loads fast.
CREATE TABLE users (
    id                      bigint PRIMARY KEY DEFAULT nextval('ids'),
    external_id             text UNIQUE,
    handle                  text NOT NULL,
    handle_key              text UNIQUE, -- after NFKC and case folding; null once deleted
    name                    text NOT NULL DEFAULT '',
    avatar_url              text,
    bio                     text,
    password_hash           text,
    created_ms              bigint NOT NULL DEFAULT now_ms(),
    tokens_valid_from_ms    bigint NOT NULL DEFAULT 0,
    deleted                 boolean NOT NULL DEFAULT false,
    follower_count          integer NOT NULL DEFAULT 0,
    followed_user_count     integer NOT NULL DEFAULT 0,
    followed_question_count integer NOT NULL DEFAULT 0,
    comment_count           integer NOT NULL DEFAULT 0
) WITH (fillfactor = 85);
CREATE INDEX users_deleted ON users (id) WHERE deleted;
CREATE VIEW deleted_users AS SELECT id FROM users WHERE deleted;

-- When an external id's account was last deleted, so that an older token cannot bring it back.
CREATE TABLE deleted_identities (
    external_id_hash bytea PRIMARY KEY, -- SHA-256 of the id in UTF-8
    deleted_ms       bigint NOT NULL
);

CREATE TABLE sessions (
    id          bigint PRIMARY KEY DEFAULT nextval('ids'),
    user_id     bigint NOT NULL,
    secret_hash bytea NOT NULL,
    expires_ms  bigint NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id);

CREATE TABLE posts (
    id              bigint PRIMARY KEY DEFAULT nextval('ids'),
    kind            kind NOT NULL CHECK (kind <> 'user'),
    author_id       bigint NOT NULL,
    subject_id      bigint CHECK ((subject_id IS NOT NULL) = (kind = 'comment')), -- outlives the subject
    created_ms      bigint NOT NULL DEFAULT now_ms(),
    edited_ms       bigint,
    like_count      integer NOT NULL DEFAULT 0,
    comment_count   integer NOT NULL DEFAULT 0,
    follower_count  integer NOT NULL DEFAULT 0,
    title           text NOT NULL DEFAULT '',
    content         text NOT NULL,
    image_urls      text[] NOT NULL DEFAULT '{}',
    metadata        json, -- not jsonb, which rewrites numbers
    idempotency_key text,
    import_key      text -- how an import file knows this post
);
CREATE INDEX posts_by_time ON posts (created_ms, id) INCLUDE (kind, author_id, subject_id);
CREATE INDEX posts_by_kind ON posts (kind, created_ms, id);
CREATE INDEX posts_by_author ON posts (author_id, created_ms, id) INCLUDE (kind);
CREATE INDEX posts_by_subject ON posts (subject_id, created_ms, id) INCLUDE (kind, author_id) WHERE subject_id IS NOT NULL;
CREATE UNIQUE INDEX posts_by_idempotency_key ON posts (author_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE UNIQUE INDEX posts_by_import_key ON posts (import_key, kind) WHERE import_key IS NOT NULL;

CREATE TABLE follows (
    follower_id bigint NOT NULL,
    target_id   bigint NOT NULL,
    created_ms  bigint NOT NULL DEFAULT now_ms(),
    target_kind kind NOT NULL CHECK (target_kind IN ('user', 'question')),
    PRIMARY KEY (follower_id, target_id)
);
CREATE INDEX follows_by_target ON follows (target_id, created_ms, follower_id);
CREATE INDEX follows_by_follower ON follows (follower_id, target_kind, created_ms, target_id);

CREATE TABLE likes (
    user_id    bigint NOT NULL,
    post_id    bigint NOT NULL,
    created_ms bigint NOT NULL DEFAULT now_ms(),
    PRIMARY KEY (user_id, post_id)
);
CREATE INDEX likes_by_post ON likes (post_id);

CREATE TABLE mutes (
    user_id    bigint NOT NULL,
    target_id  bigint NOT NULL,
    created_ms bigint NOT NULL DEFAULT now_ms(),
    PRIMARY KEY (user_id, target_id)
);
CREATE INDEX mutes_by_target ON mutes (target_id);

CREATE TABLE blocks (
    user_id    bigint NOT NULL,
    target_id  bigint NOT NULL,
    created_ms bigint NOT NULL DEFAULT now_ms(),
    PRIMARY KEY (user_id, target_id)
);
CREATE INDEX blocks_by_target ON blocks (target_id);

-- Whose posts and acts a user does not see.
CREATE VIEW hidden_users (user_id, hidden_id) AS
    SELECT user_id, target_id FROM mutes
    UNION ALL SELECT user_id, target_id FROM blocks
    UNION ALL SELECT target_id, user_id FROM blocks;

CREATE TABLE notifications (
    id           bigint PRIMARY KEY DEFAULT nextval('ids'),
    recipient_id bigint NOT NULL,
    kind         text NOT NULL CHECK (kind IN ('follow', 'comment', 'like')),
    subject_id   bigint NOT NULL,
    subject_kind kind NOT NULL,
    updated_ms   bigint NOT NULL DEFAULT now_ms(),
    read_ms      bigint
);
CREATE INDEX notifications_by_recipient ON notifications (recipient_id, updated_ms, id);
CREATE INDEX notifications_unread ON notifications (recipient_id, updated_ms, id) WHERE read_ms IS NULL;
CREATE INDEX notifications_by_subject ON notifications (subject_id);
CREATE UNIQUE INDEX notifications_one_unread ON notifications (subject_id, kind) WHERE read_ms IS NULL;

-- The acts that a notification tells of. A notification with none to show is not shown.
CREATE TABLE notification_acts (
    notification_id bigint NOT NULL REFERENCES notifications ON DELETE CASCADE,
    actor_id        bigint NOT NULL,
    comment_id      bigint UNIQUE REFERENCES posts ON DELETE CASCADE,
    acted_ms        bigint NOT NULL
);
CREATE INDEX notification_acts_by_notification ON notification_acts (notification_id, actor_id);
CREATE INDEX notification_acts_by_actor ON notification_acts (actor_id, notification_id);

-- The tables below decide when Redis may be believed. docs/delivery.md explains them together.

-- One row. Redis keys carry the generation, so a new one discards everything in Redis at once.
CREATE TABLE generation (
    one_row     boolean PRIMARY KEY DEFAULT true CHECK (one_row),
    instance    text NOT NULL DEFAULT left(gen_random_uuid()::text, 8), -- tells apart databases that share a Redis
    generation  text NOT NULL DEFAULT left(gen_random_uuid()::text, 8),
    fingerprint text NOT NULL DEFAULT '' -- the Redis and PostgreSQL processes that the generation is good for
);
INSERT INTO generation DEFAULT VALUES;

-- How many times a list has changed. No row means zero.
CREATE TABLE list_versions (
    owner_id bigint NOT NULL,
    list     text NOT NULL,
    version  bigint NOT NULL DEFAULT 1,
    PRIMARY KEY (owner_id, list)
) WITH (fillfactor = 70);

-- Orders inbox versions and skipped fan-outs against each other. It must keep CACHE 1.
CREATE SEQUENCE ticks MAXVALUE 9007199254740991;

CREATE TABLE readers (
    user_id         bigint PRIMARY KEY,
    inbox_version   bigint NOT NULL DEFAULT nextval('ticks'),
    active_until    timestamptz NOT NULL DEFAULT '-infinity'
) WITH (fillfactor = 70);

-- Posts whose fan-out has not ended.
CREATE TABLE undelivered (
    source_id  bigint NOT NULL,
    post_id    bigint NOT NULL,
    created_ms bigint NOT NULL,
    kind       kind NOT NULL,
    PRIMARY KEY (post_id, source_id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 500, vacuum_truncate = false);

-- The last skipped fan-out of each source. An inbox with a version below tick may lack its posts.
CREATE TABLE pulled (
    source_id      bigint PRIMARY KEY,
    outbox_version bigint NOT NULL,
    tick           bigint NOT NULL DEFAULT nextval('ticks')
);
CREATE INDEX pulled_by_tick ON pulled (tick);

-- What has changed lately, for the caches inside each process. Triggers write it, so that no writer
-- can forget to. Id 0 stands for every row of the topic.
CREATE TABLE changes (
    xid   xid8 NOT NULL DEFAULT pg_current_xact_id(),
    id    bigint NOT NULL,
    topic text NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, vacuum_truncate = false);
CREATE INDEX changes_by_xid ON changes (xid);

CREATE FUNCTION log_changed_rows() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM changed OFFSET 2000) THEN
        INSERT INTO changes (topic, id) VALUES (TG_TABLE_NAME, 0);
    ELSE
        INSERT INTO changes (topic, id) SELECT TG_TABLE_NAME, id FROM changed;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER log_update AFTER UPDATE ON users REFERENCING OLD TABLE AS changed EXECUTE FUNCTION log_changed_rows();
CREATE TRIGGER log_delete AFTER DELETE ON users REFERENCING OLD TABLE AS changed EXECUTE FUNCTION log_changed_rows();
CREATE TRIGGER log_update AFTER UPDATE ON posts REFERENCING OLD TABLE AS changed EXECUTE FUNCTION log_changed_rows();
CREATE TRIGGER log_delete AFTER DELETE ON posts REFERENCING OLD TABLE AS changed EXECUTE FUNCTION log_changed_rows();
CREATE TRIGGER log_update AFTER UPDATE ON sessions REFERENCING OLD TABLE AS changed EXECUTE FUNCTION log_changed_rows();
CREATE TRIGGER log_delete AFTER DELETE ON sessions REFERENCING OLD TABLE AS changed EXECUTE FUNCTION log_changed_rows();

CREATE FUNCTION log_changed_reader() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'readers' THEN
        INSERT INTO changes (topic, id) VALUES ('readers', NEW.user_id);
    ELSE
        INSERT INTO changes (topic, id) VALUES ('readers', 0);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER log_write AFTER INSERT OR UPDATE ON readers FOR EACH ROW EXECUTE FUNCTION log_changed_reader();
CREATE TRIGGER log_write AFTER UPDATE ON generation FOR EACH ROW EXECUTE FUNCTION log_changed_reader();
