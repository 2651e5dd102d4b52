-- What PostGraphile exposes. It has an easier job than Feedline: posts have one type, and a page
-- has a fixed size and no cursor.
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

-- Two ways to find a page. The benchmark times both, and renames the faster to page.

-- Walks everyone's posts, newest first, in an index alone. Best where readers follow many.
CREATE FUNCTION api.scan(reader bigint) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT id FROM posts
        WHERE (author_id IN (SELECT target_id FROM follows WHERE follower_id = reader AND target_kind = 'user')
            OR subject_id IN (SELECT target_id FROM follows WHERE follower_id = reader AND target_kind = 'question'))
            AND author_id <> reader AND author_id NOT IN (SELECT hidden_id FROM hidden_users WHERE user_id = reader)
        ORDER BY created_ms DESC, id DESC LIMIT 20);
END $$;

-- Merges the newest posts of each followee. Best where readers follow few.
CREATE FUNCTION api.merge(reader bigint) RETURNS bigint[] LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(
        WITH hidden AS (SELECT hidden_id FROM hidden_users WHERE user_id = reader)
        SELECT id FROM (
            (SELECT p.* FROM follows, LATERAL (
                SELECT created_ms, id FROM posts WHERE author_id = target_id ORDER BY 1 DESC, 2 DESC LIMIT 20) p
            WHERE follower_id = reader AND target_kind = 'user' AND target_id NOT IN (TABLE hidden)
            ORDER BY 1 DESC, 2 DESC LIMIT 20)
            UNION
            SELECT p.* FROM follows, LATERAL (
                SELECT created_ms, id FROM posts
                WHERE subject_id = target_id AND author_id <> reader AND author_id NOT IN (TABLE hidden)
                ORDER BY 1 DESC, 2 DESC LIMIT 20) p
            WHERE follower_id = reader AND target_kind = 'question'
        ) p ORDER BY created_ms DESC, id DESC LIMIT 20);
END $$;

CREATE FUNCTION api.feed() RETURNS SETOF api.post LANGUAGE plpgsql STABLE ROWS 20 AS $$
BEGIN
    RETURN QUERY
        SELECT post.* FROM unnest(api.page(current_setting('jwt.claims.sub')::bigint)) WITH ORDINALITY AS page (key, place)
        JOIN api.post USING (key) ORDER BY place;
END $$;
