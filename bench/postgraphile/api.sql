-- What PostGraphile exposes. It has an easier job than Feedline: posts have one type, a page
-- has a fixed size and no cursor, and nothing is hidden, suspended or deleted.
DROP SCHEMA IF EXISTS api CASCADE;
CREATE SCHEMA api;

CREATE VIEW api.person AS SELECT id AS key, 'user_' || id AS public_id, name, avatar_url FROM users;
COMMENT ON VIEW api.person IS '@primaryKey key';

CREATE VIEW api.post AS
    SELECT id AS key, author_id AS author_key, kind::text || '_' || id AS public_id, content,
        CASE WHEN kind = 'blog' THEN title END AS title,
        to_char(timestamp 'epoch' + created_ms * interval '1 ms', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS created_at
    FROM posts;
COMMENT ON VIEW api.post IS E'@primaryKey key\n@foreignKey (author_key) references api.person (key)|@fieldName author';

-- The planner inlines these two, which are not exposed.
CREATE FUNCTION api.followed(reader bigint, sources kind) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT target_id FROM follows WHERE follower_id = reader AND target_kind = sources
$$;
COMMENT ON FUNCTION api.followed IS '@behavior -*';

-- The posts that no mute, block or private account keeps from a reader.
CREATE FUNCTION api.allowed(reader bigint) RETURNS SETOF posts LANGUAGE sql STABLE AS $$
    SELECT * FROM posts p
    WHERE author_id <> reader AND author_id NOT IN (SELECT hidden_id FROM hidden_users WHERE user_id = reader)
        AND (subject_id IS NULL OR subject_author_id NOT IN (SELECT hidden_id FROM hidden_users WHERE user_id = reader)
            OR subject_id IN (SELECT * FROM api.followed(reader, 'question')))
        AND NOT EXISTS (
            SELECT FROM users u WHERE u.id = coalesce(p.subject_author_id, p.author_id) AND u.is_private AND u.id <> reader
                AND NOT EXISTS (SELECT FROM follows WHERE follower_id = reader AND target_id = u.id OFFSET 0) OFFSET 0)
$$;
COMMENT ON FUNCTION api.allowed IS '@behavior -*';

-- Two ways to find a page. The benchmark times both, and renames the faster to page.

-- Walks everyone's posts, newest first, in an index alone, and fetches only those that reach the reader.
-- Best where readers follow many.
CREATE FUNCTION api.scan(reader bigint) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT id FROM (
            SELECT created_ms, id FROM posts
            WHERE author_id IN (SELECT * FROM api.followed(reader, 'user'))
                OR subject_id IN (SELECT * FROM api.followed(reader, 'question'))
                OR topic_ids && (SELECT array_agg(topic) FROM api.followed(reader, 'topic') topic)
            ORDER BY created_ms DESC, id DESC OFFSET 0
        ) reached WHERE EXISTS (SELECT FROM api.allowed(reader) p WHERE p.id = reached.id OFFSET 0)
        ORDER BY created_ms DESC, id DESC LIMIT 20);
END $$;

-- Feedline's own index has each topic's posts in lanes, and api.merge needs them in one order.
CREATE INDEX IF NOT EXISTS topic_posts_by_time ON topic_posts (topic_id, kind, created_ms, post_id);

-- Merges the newest posts of each source. Only the 20 followees who posted last can reach the page.
-- Best where readers follow few.
CREATE FUNCTION api.merge(reader bigint) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT id FROM (
            SELECT p.* FROM (
                SELECT author FROM api.followed(reader, 'user') author, LATERAL (
                    SELECT created_ms, id FROM api.allowed(reader) WHERE author_id = author ORDER BY 1 DESC, 2 DESC LIMIT 1) newest
                ORDER BY created_ms DESC, id DESC LIMIT 20
            ) latest, LATERAL (
                SELECT created_ms, id FROM api.allowed(reader) WHERE author_id = author ORDER BY 1 DESC, 2 DESC LIMIT 20) p
            UNION
            SELECT p.* FROM api.followed(reader, 'question') question, LATERAL (
                SELECT created_ms, id FROM api.allowed(reader) WHERE subject_id = question ORDER BY 1 DESC, 2 DESC LIMIT 20) p
            UNION
            SELECT p.* FROM api.followed(reader, 'topic') topic, unnest('{blog,question}'::kind[]) wanted, LATERAL (
                SELECT created_ms, post_id FROM topic_posts t
                WHERE topic_id = topic AND kind = wanted AND EXISTS (SELECT FROM api.allowed(reader) WHERE id = t.post_id OFFSET 0)
                ORDER BY 1 DESC, 2 DESC LIMIT 20) p
        ) p ORDER BY created_ms DESC, id DESC LIMIT 20);
END $$;

CREATE FUNCTION api.feed() RETURNS SETOF api.post LANGUAGE plpgsql STABLE ROWS 20 AS $$
BEGIN
    RETURN QUERY
        SELECT post.* FROM unnest(api.page(current_setting('jwt.claims.sub')::bigint)) WITH ORDINALITY AS page (key, place)
        JOIN api.post USING (key) ORDER BY place;
END $$;
