-- Processes remember which of a post's reposts a reader's feed shows. A repost that comes after all the
-- others cannot change that for them. One that comes in between can, and so raises this version.
ALTER TABLE posts ADD COLUMN repost_order_version bigint NOT NULL DEFAULT 0;

CREATE FUNCTION note_reposts_out_of_order() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    changed bigint[] := ARRAY(
        SELECT DISTINCT post_id FROM added WHERE EXISTS (
            SELECT FROM reposts later WHERE later.post_id = added.post_id AND (later.created_ms, later.id) > (added.created_ms, added.id) OFFSET 0));
BEGIN
    IF changed <> '{}' THEN
        UPDATE posts SET repost_order_version = repost_order_version + 1 WHERE id = ANY (changed);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER note_order AFTER INSERT ON reposts REFERENCING NEW TABLE AS added EXECUTE FUNCTION note_reposts_out_of_order();
