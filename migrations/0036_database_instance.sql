-- The name of this database in Redis. It is worked out from the running server and not stored, because a
-- copy of the database would have whatever is stored. All processes that use the database get the same
-- name, and they get a new one when PostgreSQL restarts or fails over.
CREATE FUNCTION database_instance() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT to_hex(hashtext(concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), current_database(), 'generation'::regclass::oid)))
$$;

-- The two fingerprints name the servers that the generation began with. They are apart so that the log
-- can say which of them has changed.
ALTER TABLE generation DROP instance, DROP fingerprint,
    ADD redis_fingerprint text NOT NULL DEFAULT '',
    ADD postgres_fingerprint text NOT NULL DEFAULT '';
