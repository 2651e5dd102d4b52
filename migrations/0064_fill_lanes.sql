-- no transaction

-- Each batch ends with its commit, so after an interruption this goes on above the highest id that is listed.
DO $$
DECLARE
    done bigint := coalesce((SELECT max(post_id) FROM topic_posts), 0);
    last bigint := (SELECT max(id) FROM posts);
    upto bigint;
BEGIN
    WHILE done < last LOOP
        SET LOCAL enable_seqscan = off;
        upto := coalesce((SELECT id FROM posts WHERE id > done ORDER BY id OFFSET 4999 LIMIT 1), last);
        PERFORM list_post(0::bigint || ARRAY(SELECT id FROM topics WHERE id = ANY (p.topic_ids)), id, kind, author_id, created_ms)
        FROM posts p WHERE id > done AND id <= upto;
        INSERT INTO post_tiers (topic_id, lane, tier, created_ms, post_id) SELECT topic, lane, rank_tier(weight), created_ms, id
        FROM posts, rank_weight(like_count, comment_count - unranked_comment_count, repost_count) weight,
            unnest(0::bigint || topic_ids) topic, lane_of(topic, kind, author_id) lane
        WHERE id > done AND id <= upto AND kind <> 'comment' AND weight > 1 ON CONFLICT DO NOTHING;
        COMMIT;
        done := upto;
        RAISE INFO 'listing and ranking posts, % %%', 100 * done / last;
    END LOOP;
END $$;

DO $$ BEGIN
    IF EXISTS (SELECT FROM topic_posts OFFSET 1000) THEN ANALYZE topic_posts, post_tiers; END IF;
END $$;
