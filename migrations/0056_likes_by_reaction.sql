-- no transaction

DROP INDEX CONCURRENTLY IF EXISTS likes_by_reaction;

-- A query that says post_id + 0 can use only this index. With post_id alone, the planner would filter
-- likes_by_post_and_time wherever nearly all likes have one reaction.
CREATE INDEX CONCURRENTLY likes_by_reaction ON likes ((post_id + 0), reaction, created_ms, user_id);
