-- no transaction

DROP INDEX CONCURRENTLY IF EXISTS posts_by_circle;

-- A read of an author's posts skips the circles that its viewer is not in.
CREATE INDEX CONCURRENTLY posts_by_circle ON posts (author_id, circle_of(author_id, audience, group_id, in_private_group), created_ms, id);

DROP INDEX CONCURRENTLY IF EXISTS posts_by_kind_and_circle;

CREATE INDEX CONCURRENTLY posts_by_kind_and_circle ON posts (author_id, kind, circle_of(author_id, audience, group_id, in_private_group), created_ms, id);

DROP INDEX CONCURRENTLY IF EXISTS posts_by_author_and_kind;

DROP INDEX CONCURRENTLY IF EXISTS posts_by_time_with_all_sources;

CREATE INDEX CONCURRENTLY posts_by_time_with_all_sources ON posts (created_ms, id) INCLUDE (kind, author_id, subject_id, topic_ids, group_id);

DROP INDEX CONCURRENTLY IF EXISTS posts_by_time_with_sources;

DROP INDEX CONCURRENTLY IF EXISTS posts_limited;

-- The posts that may keep a viewer from the comments on them.
CREATE INDEX CONCURRENTLY posts_limited ON posts (id) WHERE is_hidden OR audience IS NOT NULL OR group_id IS NOT NULL OR expires_ms IS NOT NULL;

DROP INDEX CONCURRENTLY IF EXISTS posts_by_group;

CREATE INDEX CONCURRENTLY posts_by_group ON posts (group_id, created_ms, id) WHERE group_id IS NOT NULL;

DROP INDEX CONCURRENTLY IF EXISTS posts_by_expiry;

CREATE INDEX CONCURRENTLY posts_by_expiry ON posts (expires_ms) WHERE expires_ms IS NOT NULL;

DROP INDEX CONCURRENTLY IF EXISTS posts_pinned;

CREATE INDEX CONCURRENTLY posts_pinned ON posts (coalesce(group_id, author_id), pinned_ms, id) WHERE pinned_ms IS NOT NULL;

-- The planner needs to know that circles are many, and that the new columns are mostly null.
DO $$ BEGIN
    IF EXISTS (SELECT FROM posts OFFSET 1000) THEN ANALYZE posts; END IF;
END $$;
