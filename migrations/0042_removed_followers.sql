-- When a user last ended another's follow of them, or refused their request. An import or a late sync
-- must not bring that follow back. The row goes when the follow is made again.
CREATE TABLE removed_followers (
    user_id     bigint NOT NULL,
    follower_id bigint NOT NULL,
    created_ms  bigint NOT NULL DEFAULT now_ms(),
    PRIMARY KEY (user_id, follower_id)
);
CREATE INDEX removed_followers_by_follower ON removed_followers (follower_id);
