-- A comment is unranked if it adds nothing to the rank of the post that it is on. This view is the rule.
CREATE VIEW comments_to_unrank AS
    SELECT id, subject_id FROM posts comment
    WHERE subject_id IS NOT NULL AND (author_id = subject_author_id OR is_hidden
        OR EXISTS (SELECT FROM users WHERE id = comment.author_id AND is_suspended OFFSET 0));

-- The comments to which that rule has been applied, and their number on each post. Triggers keep both. After
-- a suspension, or its end, a job goes through the user's comments in steps.
CREATE TABLE unranked_comments (
    id         bigint PRIMARY KEY,
    subject_id bigint NOT NULL
);
ALTER TABLE posts ADD COLUMN unranked_comment_count integer NOT NULL DEFAULT 0;

-- Applies the rule to some comments, which may have been deleted. It locks the posts that they are on
-- before it reads the rule, so of two transactions that review one comment, the later has the last word.
CREATE FUNCTION review_comments(ids bigint[]) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    change record;
BEGIN
    PERFORM FROM posts WHERE id = ANY (ARRAY(
        SELECT subject_id FROM posts WHERE id = ANY (ids) UNION SELECT subject_id FROM unranked_comments WHERE id = ANY (ids)
    )) ORDER BY id FOR NO KEY UPDATE;
    FOR change IN
        WITH added AS (
            INSERT INTO unranked_comments SELECT * FROM comments_to_unrank WHERE id = ANY (ids) ON CONFLICT DO NOTHING RETURNING subject_id
        ), removed AS (
            DELETE FROM unranked_comments listed
            WHERE id = ANY (ids) AND NOT EXISTS (SELECT FROM comments_to_unrank WHERE id = listed.id OFFSET 0) RETURNING subject_id
        )
        SELECT subject_id, sum(step) AS total FROM (SELECT subject_id, 1 FROM added UNION ALL SELECT subject_id, -1 FROM removed) steps (subject_id, step)
        GROUP BY subject_id
    LOOP
        UPDATE posts SET unranked_comment_count = unranked_comment_count + change.total WHERE id = change.subject_id;
    END LOOP;
END $$;

-- Most statements on posts concern no unranked comment, and end after the first query here.
CREATE FUNCTION review_changed_comments() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    ids bigint[];
BEGIN
    IF TG_OP = 'INSERT' THEN
        SELECT array_agg(id) INTO ids FROM changed
        WHERE subject_id IS NOT NULL AND EXISTS (SELECT FROM comments_to_unrank WHERE id = changed.id OFFSET 0);
    ELSIF TG_OP = 'DELETE' THEN
        SELECT array_agg(id) INTO ids FROM changed WHERE EXISTS (SELECT FROM unranked_comments WHERE id = changed.id OFFSET 0);
    ELSE
        ids := ARRAY[NEW.id];
    END IF;
    IF ids IS NOT NULL THEN
        PERFORM review_comments(ids);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER review_insert AFTER INSERT ON posts REFERENCING NEW TABLE AS changed EXECUTE FUNCTION review_changed_comments();
CREATE TRIGGER review_delete AFTER DELETE ON posts REFERENCING OLD TABLE AS changed EXECUTE FUNCTION review_changed_comments();
CREATE TRIGGER review_hiding AFTER UPDATE OF is_hidden ON posts FOR EACH ROW
    WHEN (NEW.subject_id IS NOT NULL AND NEW.is_hidden <> OLD.is_hidden) EXECUTE FUNCTION review_changed_comments();
