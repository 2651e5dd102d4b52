-- The reposts that were undone in the last day. One that is made again gets its old id and time back.
CREATE TABLE undone_reposts (
    user_id    bigint NOT NULL,
    post_id    bigint NOT NULL,
    id         bigint NOT NULL,
    created_ms bigint NOT NULL,
    undone_ms  bigint NOT NULL DEFAULT now_ms(),
    PRIMARY KEY (user_id, post_id)
);
CREATE INDEX undone_reposts_by_post ON undone_reposts (post_id);
CREATE INDEX undone_reposts_by_time ON undone_reposts (undone_ms);

-- Marks a request to follow that was accepted. It does not keep the user's next request from notifying.
ALTER TABLE notification_acts ADD COLUMN accepted boolean NOT NULL DEFAULT false;
