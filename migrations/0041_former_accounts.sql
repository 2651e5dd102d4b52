-- A suspension, and the blocks against a user, outlive the account. Triggers do all of it, so that it
-- holds however the next account with the same external id is made.

-- One row. The key makes the hashes below useless to someone who has only them.
CREATE TABLE identity_key (
    one_row boolean PRIMARY KEY DEFAULT true CHECK (one_row),
    key     bytea NOT NULL DEFAULT sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()))
);
INSERT INTO identity_key DEFAULT VALUES;

-- The keyed hash of 'id:' and an external id, or of 'handle:' and the key of a handle.
CREATE FUNCTION hash_identity(identity text) RETURNS bytea LANGUAGE sql STABLE STRICT
    AS $$SELECT sha256(key || sha256(convert_to(identity, 'UTF8'))) FROM identity_key$$;

-- The time of the newest change to is_suspended that a backend has sent.
ALTER TABLE users ADD COLUMN suspended_as_of_ms bigint;

-- Deleted accounts that were suspended or blocked. One with a password has no identity that could come
-- back, so all that stays of it is that nobody can choose its handle, if it was suspended.
CREATE TABLE former_accounts (
    id                 bigint PRIMARY KEY, -- the id that the user had, or a new one if the row was added after the deletion
    identity_hash      bytea NOT NULL,
    was_suspended      boolean NOT NULL,
    suspended_as_of_ms bigint
);
CREATE INDEX former_accounts_by_identity ON former_accounts (identity_hash);

-- The blocks against those accounts. Each moves here when the erasure of the account reaches it.
CREATE TABLE former_blocks (
    user_id    bigint NOT NULL,
    target_id  bigint NOT NULL REFERENCES former_accounts ON DELETE CASCADE,
    created_ms bigint NOT NULL,
    PRIMARY KEY (user_id, target_id)
);
CREATE INDEX former_blocks_by_target ON former_blocks (target_id);

CREATE VIEW blocks_of_former_accounts AS
    SELECT user_id, target_id, created_ms FROM former_blocks
    UNION ALL SELECT user_id, target_id, created_ms FROM blocks WHERE target_id IN (SELECT id FROM former_accounts);

CREATE FUNCTION keep_former_account() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF OLD.is_suspended OR (OLD.external_id IS NOT NULL
        AND (OLD.suspended_as_of_ms IS NOT NULL OR EXISTS (SELECT FROM blocks WHERE target_id = OLD.id))) THEN
        INSERT INTO former_accounts
        VALUES (OLD.id, hash_identity(coalesce('id:' || OLD.external_id, 'handle:' || OLD.handle_key)), OLD.is_suspended, OLD.suspended_as_of_ms);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER keep_former_account AFTER UPDATE OF deleted ON users FOR EACH ROW
    WHEN (NEW.deleted AND NOT OLD.deleted) EXECUTE FUNCTION keep_former_account();

CREATE FUNCTION keep_former_block() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    INSERT INTO former_blocks SELECT OLD.user_id, id, OLD.created_ms FROM former_accounts
    WHERE id = OLD.target_id AND EXISTS (SELECT FROM users WHERE id = OLD.user_id AND NOT deleted);
    RETURN NULL;
END $$;

CREATE TRIGGER keep_former_block AFTER DELETE ON blocks FOR EACH ROW EXECUTE FUNCTION keep_former_block();

-- Gives each new user the suspension and the blocks of the former account with their external id.
CREATE FUNCTION inherit_from_former_accounts() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    heir record;
BEGIN
    IF NOT EXISTS (SELECT FROM former_accounts) THEN
        RETURN NULL;
    END IF;
    FOR heir IN
        SELECT added.id, former.id AS former_id, was_suspended, former.suspended_as_of_ms AS as_of
        FROM added, LATERAL (SELECT * FROM former_accounts WHERE identity_hash = (SELECT hash_identity('id:' || added.external_id)) OFFSET 0) former
    LOOP
        UPDATE users SET is_suspended = heir.was_suspended, suspended_as_of_ms = heir.as_of
        WHERE id = heir.id AND (heir.was_suspended OR heir.as_of IS NOT NULL);
        -- The lock orders this against the deletion of a blocker. Their feed filter must learn the new id.
        WITH inherited AS (
            INSERT INTO blocks (user_id, target_id, created_ms)
            SELECT user_id, heir.id, created_ms FROM blocks_of_former_accounts
            WHERE target_id = heir.former_id AND EXISTS (SELECT FROM users WHERE id = user_id AND NOT deleted FOR SHARE)
            ON CONFLICT DO NOTHING RETURNING user_id)
        INSERT INTO readers (user_id) SELECT user_id FROM inherited ON CONFLICT (user_id) DO UPDATE SET inbox_version = DEFAULT;
        DELETE FROM former_accounts WHERE id = heir.former_id;
    END LOOP;
    RETURN NULL;
END $$;

CREATE TRIGGER inherit AFTER INSERT ON users REFERENCING NEW TABLE AS added EXECUTE FUNCTION inherit_from_former_accounts();
