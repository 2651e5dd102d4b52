-- no transaction

-- A post may be listed already, by a trigger or before an interruption.
DO $$
DECLARE
    done bigint := 0;
    last bigint := (SELECT max(id) FROM posts);
    upto bigint;
BEGIN
    WHILE done < last LOOP
        SET LOCAL enable_seqscan = off;
        upto := coalesce((SELECT id FROM posts WHERE id > done ORDER BY id OFFSET 4999 LIMIT 1), last);
        PERFORM FROM posts WHERE id > done AND id <= upto ORDER BY id FOR SHARE;
        PERFORM list_post(0::bigint || ARRAY(SELECT id FROM topics WHERE id = ANY (p.topic_ids)), id, kind, author_id, created_ms)
        FROM posts p WHERE id > done AND id <= upto AND NOT EXISTS (
            SELECT FROM unnest(ARRAY[0, p.author_id]) lanes (lane), LATERAL (
                SELECT FROM topic_posts WHERE (topic_id, kind, lane, created_ms, post_id) = (0, p.kind, lanes.lane, p.created_ms, p.id) OFFSET 0) listed);
        INSERT INTO post_tiers (topic_id, lane, tier, created_ms, post_id) SELECT topic, own.lane, rank_tier(weight), created_ms, id
        FROM posts, rank_weight(like_count, comment_count - unranked_comment_count, repost_count) weight,
            unnest(0::bigint || topic_ids) topic, lane_of(topic, kind, author_id) own (lane)
        WHERE id > done AND id <= upto AND kind <> 'comment' AND weight > 1 AND NOT EXISTS (
            SELECT FROM post_tiers WHERE (topic_id, lane, tier, created_ms, post_id) = (topic, 0, rank_tier(weight), posts.created_ms, id) OFFSET 0)
        ON CONFLICT DO NOTHING;
        COMMIT;
        done := upto;
        RAISE INFO 'listing and ranking posts, % %%', 100 * done / last;
    END LOOP;
END $$;

DO $$ BEGIN
    IF EXISTS (SELECT FROM topic_posts OFFSET 1000) THEN ANALYZE topic_posts, post_tiers; END IF;
END $$;
