-- The time of the newest change that a backend has sent for an object or a pair. An older change does
-- nothing. Null means that no change had a time. An import gives a pair the time that its file has.
ALTER TABLE users
    ADD COLUMN as_of_ms         bigint,
    ADD COLUMN private_as_of_ms bigint; -- of is_private, which a change may leave out
ALTER TABLE topics ADD COLUMN as_of_ms bigint;
ALTER TABLE posts ADD COLUMN hidden_as_of_ms bigint;
ALTER TABLE follows ADD COLUMN as_of_ms bigint;
ALTER TABLE follow_requests ADD COLUMN as_of_ms bigint;
ALTER TABLE likes ADD COLUMN as_of_ms bigint;
ALTER TABLE reposts ADD COLUMN as_of_ms bigint;
ALTER TABLE mutes ADD COLUMN as_of_ms bigint;
ALTER TABLE blocks ADD COLUMN as_of_ms bigint;

-- The same time for pairs that a backend has turned off, which have no row. Each is kept for 30 days.
CREATE TABLE ended_pairs (
    user_id    bigint NOT NULL,
    object_id  bigint NOT NULL,
    pair_table text NOT NULL, -- such as 'likes'
    as_of_ms   bigint NOT NULL,
    ended_ms   bigint NOT NULL DEFAULT now_ms(),
    PRIMARY KEY (user_id, object_id, pair_table)
);
CREATE INDEX ended_pairs_by_object ON ended_pairs (object_id);
CREATE INDEX ended_pairs_by_time ON ended_pairs (ended_ms);
