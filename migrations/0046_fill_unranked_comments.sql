-- no transaction

DO $$
DECLARE
    done bigint := 0;
    last bigint := (SELECT max(id) FROM posts);
    upto bigint;
BEGIN
    WHILE done < last LOOP
        upto := coalesce((SELECT id FROM posts WHERE id > done ORDER BY id OFFSET 4999 LIMIT 1), last);
        PERFORM review_comments(ARRAY(SELECT id FROM comments_to_unrank WHERE id > done AND id <= upto));
        COMMIT;
        done := upto;
        RAISE INFO 'taking own, hidden and suspended users'' comments out of ranks, % %%', 100 * done / last;
    END LOOP;
END $$;
