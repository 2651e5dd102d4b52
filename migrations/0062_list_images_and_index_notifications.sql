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
        PERFORM FROM posts WHERE id > done AND id <= upto AND cardinality(image_urls) > 0 ORDER BY id FOR SHARE;
        PERFORM list_post(label_lists(ARRAY[author_id, subject_id, group_id] || topic_ids, labels, image_urls), id, kind, circle, created_ms)
        FROM posts p, circle_of(author_id, audience, group_id, in_private_group) circle
        WHERE id > done AND id <= upto AND cardinality(image_urls) > 0 AND NOT EXISTS (
            SELECT FROM unnest(ARRAY[0, circle]) lanes (lane), LATERAL (
                SELECT FROM topic_posts
                WHERE (topic_id, kind, lane, created_ms, post_id) = (label_list(0, ''), p.kind, lanes.lane, p.created_ms, p.id) OFFSET 0) listed);
        COMMIT;
        done := upto;
        RAISE INFO 'listing posts with images, % %%', 100 * done / last;
    END LOOP;
END $$;

DROP INDEX CONCURRENTLY IF EXISTS notifications_by_subject_and_kind;

-- A user is now also the subject of their followers' notifications of new posts, which no other kind must have to read past.
CREATE INDEX CONCURRENTLY notifications_by_subject_and_kind ON notifications (subject_id, kind, coalesce(read_ms, 9223372036854775807));

DROP INDEX CONCURRENTLY IF EXISTS notifications_by_subject_and_read;
