-- Generated sample data, written by TestUpgradeFromEachRelease.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.kind AS ENUM (
    'user',
    'blog',
    'question',
    'comment',
    'topic',
    'repost'
);
CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION public.add_search_entries() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF TG_TABLE_NAME = 'users' THEN
        INSERT INTO search_entries SELECT id, 'user', follower_count, ARRAY[handle, name] FROM added WHERE NOT deleted;
    ELSE
        INSERT INTO search_entries SELECT id, 'topic', follower_count, ARRAY[external_id, name] FROM added;
    END IF;
    RETURN NULL;
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.changes (
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    id bigint NOT NULL,
    topic text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', vacuum_truncate='false');
ALTER TABLE ONLY public.changes REPLICA IDENTITY FULL;
CREATE FUNCTION public.changes_since(earlier pg_snapshot) RETURNS SETOF public.changes
    LANGUAGE plpgsql STABLE STRICT
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN QUERY SELECT * FROM changes
    WHERE (xid >= pg_snapshot_xmax(earlier) AND xid < pg_snapshot_xmax(pg_current_snapshot()))
       OR xid = ANY (ARRAY(SELECT pg_snapshot_xip(earlier)));
END $$;
CREATE FUNCTION public.copy_subject() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    SELECT kind, author_id INTO NEW.subject_kind, NEW.subject_author_id FROM posts WHERE id = NEW.subject_id;
    RETURN NEW;
END $$;
CREATE FUNCTION public.drop_search_entry() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    gone search_entries;
BEGIN
    DELETE FROM search_entries WHERE id = OLD.id RETURNING * INTO gone;
    DELETE FROM search_keys WHERE kind = gone.kind AND key = ANY (gone.keys) AND id = gone.id;
    RETURN NULL;
END $$;
CREATE FUNCTION public.index_post_tiers() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    -- Each is null where there is no such row.
    was bigint := rank_tier(rank_weight(OLD.like_count, OLD.comment_count, OLD.repost_count));
    becomes bigint := rank_tier(rank_weight(NEW.like_count, NEW.comment_count, NEW.repost_count));
BEGIN
    IF was = becomes AND NEW.topic_ids IS NOT DISTINCT FROM OLD.topic_ids THEN
        RETURN NULL;
    END IF;
    IF was > 1 THEN
        DELETE FROM post_tiers WHERE topic_id = ANY (0::bigint || OLD.topic_ids) AND tier = was AND created_ms = OLD.created_ms AND post_id = OLD.id;
    END IF;
    IF becomes > 1 THEN
        INSERT INTO post_tiers SELECT unnest(0::bigint || NEW.topic_ids), becomes, NEW.created_ms, NEW.id ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION public.index_topic_posts() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    IF TG_OP <> 'INSERT' THEN
        DELETE FROM topic_posts WHERE topic_id = ANY (OLD.topic_ids) AND kind = OLD.kind AND created_ms = OLD.created_ms AND post_id = OLD.id;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO topic_posts SELECT unnest(NEW.topic_ids), NEW.created_ms, NEW.id, NEW.kind;
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION public.log_changed_comments() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    IF EXISTS (SELECT FROM posts WHERE subject_id = OLD.id OFFSET 2000) THEN
        INSERT INTO changes (topic, id) VALUES ('posts', 0);
    ELSE
        INSERT INTO changes (topic, id) SELECT 'posts', id FROM posts WHERE subject_id = OLD.id;
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION public.log_changed_reader() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF TG_TABLE_NAME = 'readers' THEN
        INSERT INTO changes (topic, id) VALUES ('readers', NEW.user_id);
    ELSE
        INSERT INTO changes (topic, id) VALUES ('readers', 0);
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION public.log_changed_rows() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM changed OFFSET 2000) THEN
        INSERT INTO changes (topic, id) VALUES (TG_TABLE_NAME, 0);
    ELSE
        INSERT INTO changes (topic, id) SELECT TG_TABLE_NAME, id FROM changed;
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION public.log_late_post() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO changes (topic, id) VALUES ('late_posts', NEW.source_id);
    RETURN NULL;
END $$;
CREATE FUNCTION public.now_ms() RETURNS bigint
    LANGUAGE sql
    AS $$SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint$$;
CREATE FUNCTION public.number_events(batch integer) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock('events'::regclass::integer, 0);
    WITH moved AS (
        DELETE FROM unnumbered_events
        WHERE position = ANY (ARRAY(SELECT position FROM unnumbered_events ORDER BY position LIMIT batch))
        RETURNING *)
    INSERT INTO events
    SELECT coalesce((SELECT max(number) FROM events), (SELECT expired_number FROM event_log)) + row_number() OVER (ORDER BY position),
        id, created_ms, by_service, kind, actor, actor_external_id, subject, subject_external_id, recipient, recipient_external_id
    FROM moved;
END $$;
CREATE FUNCTION public.pulled_since(reader bigint, since bigint, size integer) RETURNS bigint[]
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    few integer := 128;
    pairs bigint[];
BEGIN
    LOOP
        IF NOT EXISTS (SELECT FROM pulled WHERE tick > since ORDER BY tick OFFSET few) THEN
            pairs := ARRAY(
                SELECT ARRAY[source_id, outbox_version] FROM pulled WHERE tick > since
                AND EXISTS (SELECT FROM follows WHERE follower_id = reader AND target_id = source_id OFFSET 0) LIMIT size);
        ELSIF NOT EXISTS (SELECT FROM follows WHERE follower_id = reader OFFSET few) THEN
            pairs := ARRAY(
                SELECT ARRAY[source_id, outbox_version] FROM follows, LATERAL (SELECT * FROM pulled WHERE source_id = target_id OFFSET 0) p
                WHERE follower_id = reader AND tick > since LIMIT size);
        END IF;
        EXIT WHEN pairs IS NOT NULL;
        few := few * 4;
    END LOOP;
    RETURN pairs;
END $$;
CREATE FUNCTION public.rank_tier(weight bigint) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$SELECT weight & (-1::bigint << greatest(62 - position(B'1' IN weight::bit(64)), 0))$$;
CREATE FUNCTION public.rank_weight(likes integer, comments integer, reposts integer) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$SELECT 1 + likes + 2 * comments::bigint + 3 * reposts::bigint$$;
CREATE FUNCTION public.recount_search_entry() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    UPDATE search_entries SET followers = NEW.follower_count WHERE id = NEW.id;
    RETURN NULL;
END $$;
CREATE FUNCTION public.rename_search_entry() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    IF TG_TABLE_NAME = 'users' THEN
        UPDATE search_entries SET unindexed = ARRAY[NEW.handle, NEW.name] WHERE id = NEW.id;
    ELSE
        UPDATE search_entries SET unindexed = ARRAY[NEW.external_id, NEW.name] WHERE id = NEW.id;
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
CREATE FUNCTION public.summarize_changed_acts() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    notification bigint;
    actors bigint[];
    gained integer;
    flipped integer;
BEGIN
    FOR notification, actors, gained IN
        SELECT notification_id, array_agg(DISTINCT actor_id), count(*) FROM changed WHERE NOT superseded GROUP BY 1 ORDER BY 1
    LOOP
        PERFORM FROM notifications WHERE id = notification FOR NO KEY UPDATE;
        CONTINUE WHEN NOT FOUND;
        IF TG_OP = 'INSERT' THEN
            -- With NOT in place of "< true", the planner could walk the index of all the notification's actors.
            UPDATE notification_acts SET superseded = true WHERE ctid = ANY (ARRAY(
                SELECT earlier.ctid FROM unnest(actors) actor, LATERAL (
                    SELECT ctid FROM notification_acts WHERE notification_id = notification AND actor_id = actor AND superseded < true
                    ORDER BY acted_ms DESC, comment_id DESC OFFSET 1) earlier));
            GET DIAGNOSTICS flipped = ROW_COUNT;
            gained := gained - flipped;
        ELSE
            UPDATE notification_acts SET superseded = false WHERE ctid = ANY (ARRAY(
                SELECT latest.ctid FROM unnest(actors) actor, LATERAL (
                    SELECT ctid FROM notification_acts WHERE notification_id = notification AND actor_id = actor AND superseded
                    ORDER BY acted_ms DESC, comment_id DESC LIMIT 1) latest));
            GET DIAGNOSTICS flipped = ROW_COUNT;
            gained := flipped - gained;
        END IF;
        UPDATE notifications SET actor_count = actor_count + gained, (latest_actor_id, latest_comment_id) = (
            SELECT actor_id, comment_id FROM notification_acts WHERE notification_id = notification AND NOT superseded
            ORDER BY acted_ms DESC, comment_id DESC, actor_id DESC LIMIT 1)
        WHERE id = notification;
    END LOOP;
    RETURN NULL;
END $$;
CREATE FUNCTION public.summarize_notifications(first_id bigint, last_id bigint) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    SET jit TO 'off'
    AS $$
BEGIN
    PERFORM FROM notifications WHERE id BETWEEN first_id AND last_id ORDER BY id FOR NO KEY UPDATE;
    UPDATE notification_acts SET superseded = NOT superseded WHERE ctid = ANY (ARRAY(
        SELECT place FROM (
            SELECT ctid, superseded, row_number() OVER (PARTITION BY notification_id, actor_id ORDER BY acted_ms DESC, comment_id DESC)
            FROM notification_acts WHERE notification_id BETWEEN first_id AND last_id) act (place, superseded, nth)
        WHERE superseded <> (nth > 1)));
    UPDATE notifications n SET
        actor_count = (SELECT count(*) FROM notification_acts WHERE notification_id = n.id AND NOT superseded),
        (latest_actor_id, latest_comment_id) = (
            SELECT actor_id, comment_id FROM notification_acts WHERE notification_id = n.id AND NOT superseded
            ORDER BY acted_ms DESC, comment_id DESC, actor_id DESC LIMIT 1)
    WHERE id BETWEEN first_id AND last_id;
END $$;
CREATE TABLE public.undelivered (
    source_id bigint NOT NULL,
    post_id bigint NOT NULL,
    created_ms bigint NOT NULL,
    kind public.kind NOT NULL,
    queued_by bigint DEFAULT ((pg_current_xact_id())::text)::bigint NOT NULL,
    queued_ms bigint DEFAULT public.now_ms(),
    outbox_version bigint DEFAULT 0 NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='500', vacuum_truncate='false');
CREATE FUNCTION public.undelivered_since(earlier bigint[], first_later bigint, size integer) RETURNS SETOF public.undelivered
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    taken integer := 0;
BEGIN
    IF cardinality(earlier) > 0 THEN
        RETURN QUERY SELECT * FROM undelivered WHERE queued_by = ANY (earlier) ORDER BY queued_by LIMIT size;
        GET DIAGNOSTICS taken = ROW_COUNT;
    END IF;
    RETURN QUERY SELECT * FROM undelivered WHERE queued_by >= first_later ORDER BY queued_by LIMIT size - taken;
END $$;
CREATE TABLE public.blocks (
    user_id bigint NOT NULL,
    target_id bigint NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL
);
CREATE TABLE public.closed_authors (
    id bigint NOT NULL
);
CREATE TABLE public.complaints (
    reporter_id bigint NOT NULL,
    report_id bigint NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL,
    reason text NOT NULL
);
CREATE UNLOGGED TABLE public.crash_marker (
    one_row boolean DEFAULT true NOT NULL,
    marker uuid DEFAULT gen_random_uuid() NOT NULL,
    CONSTRAINT crash_marker_one_row_check CHECK (one_row)
);
CREATE TABLE public.deleted_identities (
    external_id_hash bytea NOT NULL,
    deleted_ms bigint NOT NULL
);
CREATE TABLE public.deleted_keys (
    kind public.kind NOT NULL,
    key_hash bytea NOT NULL
);
CREATE SEQUENCE public.ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    MAXVALUE 9007199254740991
    CACHE 1;
CREATE TABLE public.users (
    id bigint DEFAULT nextval('public.ids'::regclass) NOT NULL,
    external_id text,
    handle text NOT NULL,
    handle_key text,
    name text DEFAULT ''::text NOT NULL,
    avatar_url text,
    bio text,
    password_hash text,
    created_ms bigint DEFAULT public.now_ms() NOT NULL,
    tokens_valid_from_ms bigint DEFAULT 0 NOT NULL,
    deleted boolean DEFAULT false NOT NULL,
    follower_count integer DEFAULT 0 NOT NULL,
    followed_user_count integer DEFAULT 0 NOT NULL,
    followed_question_count integer DEFAULT 0 NOT NULL,
    comment_count integer DEFAULT 0 NOT NULL,
    followed_topic_count integer DEFAULT 0 NOT NULL,
    is_private boolean DEFAULT false NOT NULL,
    is_suspended boolean DEFAULT false NOT NULL,
    sent_request_count integer DEFAULT 0 NOT NULL,
    received_request_count integer DEFAULT 0 NOT NULL
)
WITH (fillfactor='85');
CREATE VIEW public.deleted_users AS
 SELECT users.id
   FROM public.users
  WHERE users.deleted;
CREATE TABLE public.dismissals (
    user_id bigint NOT NULL,
    target_id bigint NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL
);
CREATE TABLE public.event_log (
    one_row boolean DEFAULT true NOT NULL,
    expired_number bigint DEFAULT 0 NOT NULL,
    expired_id uuid DEFAULT gen_random_uuid() NOT NULL,
    queued_number bigint,
    CONSTRAINT event_log_one_row_check CHECK (one_row)
);
CREATE TABLE public.events (
    number bigint NOT NULL,
    id uuid NOT NULL,
    created_ms bigint NOT NULL,
    by_service boolean NOT NULL,
    kind text NOT NULL,
    actor text,
    actor_external_id text,
    subject text NOT NULL,
    subject_external_id text,
    recipient text,
    recipient_external_id text
);
CREATE TABLE public.feed_marks (
    user_id bigint NOT NULL,
    entry_ms bigint NOT NULL,
    entry_id bigint NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.feedline_migrations (
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.follow_requests (
    follower_id bigint NOT NULL,
    target_id bigint NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL
);
CREATE TABLE public.follows (
    follower_id bigint NOT NULL,
    target_id bigint NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL,
    target_kind public.kind NOT NULL
);
CREATE TABLE public.former_mentions (
    post_id bigint NOT NULL,
    user_id bigint NOT NULL
);
CREATE TABLE public.generation (
    one_row boolean DEFAULT true NOT NULL,
    instance text DEFAULT "left"((gen_random_uuid())::text, 8) NOT NULL,
    generation text DEFAULT "left"((gen_random_uuid())::text, 8) NOT NULL,
    fingerprint text DEFAULT ''::text NOT NULL,
    CONSTRAINT generation_one_row_check CHECK (one_row)
);
CREATE TABLE public.mutes (
    user_id bigint NOT NULL,
    target_id bigint NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL
);
CREATE VIEW public.hidden_users AS
 SELECT mutes.user_id,
    mutes.target_id AS hidden_id
   FROM public.mutes
UNION ALL
 SELECT blocks.user_id,
    blocks.target_id AS hidden_id
   FROM public.blocks
UNION ALL
 SELECT blocks.target_id AS user_id,
    blocks.user_id AS hidden_id
   FROM public.blocks;
CREATE TABLE public.likes (
    user_id bigint NOT NULL,
    post_id bigint NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL
);
CREATE TABLE public.list_versions (
    owner_id bigint NOT NULL,
    list text NOT NULL,
    version bigint DEFAULT 1 NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.notification_acts (
    notification_id bigint NOT NULL,
    actor_id bigint NOT NULL,
    comment_id bigint,
    acted_ms bigint NOT NULL,
    superseded boolean DEFAULT false NOT NULL
);
ALTER TABLE ONLY public.notification_acts REPLICA IDENTITY FULL;
CREATE TABLE public.notifications (
    id bigint DEFAULT nextval('public.ids'::regclass) NOT NULL,
    recipient_id bigint NOT NULL,
    kind text NOT NULL,
    subject_id bigint NOT NULL,
    subject_kind public.kind NOT NULL,
    updated_ms bigint DEFAULT public.now_ms() NOT NULL,
    read_ms bigint,
    actor_count integer DEFAULT 0 NOT NULL,
    latest_actor_id bigint,
    latest_comment_id bigint
);
CREATE TABLE public.post_tiers (
    topic_id bigint NOT NULL,
    tier bigint NOT NULL,
    created_ms bigint NOT NULL,
    post_id bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02');
CREATE TABLE public.posts (
    id bigint DEFAULT nextval('public.ids'::regclass) NOT NULL,
    kind public.kind NOT NULL,
    author_id bigint NOT NULL,
    subject_id bigint,
    created_ms bigint DEFAULT public.now_ms() NOT NULL,
    edited_ms bigint,
    like_count integer DEFAULT 0 NOT NULL,
    comment_count integer DEFAULT 0 NOT NULL,
    follower_count integer DEFAULT 0 NOT NULL,
    title text DEFAULT ''::text NOT NULL,
    content text NOT NULL,
    image_urls text[] DEFAULT '{}'::text[] NOT NULL,
    metadata json,
    idempotency_key text,
    import_key text,
    subject_kind public.kind,
    subject_author_id bigint,
    topic_ids bigint[],
    as_of_ms bigint,
    is_hidden boolean DEFAULT false NOT NULL,
    reply_to_id bigint,
    reply_count integer DEFAULT 0 NOT NULL,
    repost_count integer DEFAULT 0 NOT NULL,
    mention_ids bigint[],
    CONSTRAINT posts_check CHECK (((subject_id IS NOT NULL) = (kind = 'comment'::public.kind))),
    CONSTRAINT posts_kind_check CHECK ((kind <> 'user'::public.kind))
);
CREATE SEQUENCE public.ticks
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    MAXVALUE 9007199254740991
    CACHE 1;
CREATE TABLE public.pulled (
    source_id bigint NOT NULL,
    outbox_version bigint NOT NULL,
    tick bigint DEFAULT nextval('public.ticks'::regclass) NOT NULL
);
CREATE TABLE public.readers (
    user_id bigint NOT NULL,
    inbox_version bigint DEFAULT nextval('public.ticks'::regclass) NOT NULL,
    active_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.reports (
    id bigint DEFAULT nextval('public.ids'::regclass) NOT NULL,
    target_id bigint NOT NULL,
    target_kind public.kind NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL,
    reporter_count integer DEFAULT 0 NOT NULL
);
CREATE TABLE public.reposts (
    id bigint DEFAULT nextval('public.ids'::regclass) NOT NULL,
    user_id bigint NOT NULL,
    post_id bigint NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL
);
CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;
CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;
CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE public.search_entries (
    id bigint NOT NULL,
    kind public.kind NOT NULL,
    followers integer NOT NULL,
    unindexed text[],
    words text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    keys text[] DEFAULT '{}'::text[] NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02');
CREATE TABLE public.search_keys (
    id bigint NOT NULL,
    kind public.kind NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.sessions (
    id bigint DEFAULT nextval('public.ids'::regclass) NOT NULL,
    user_id bigint NOT NULL,
    secret_hash bytea NOT NULL,
    expires_ms bigint NOT NULL
);
CREATE TABLE public.topic_posts (
    topic_id bigint NOT NULL,
    created_ms bigint NOT NULL,
    post_id bigint NOT NULL,
    kind public.kind NOT NULL
);
CREATE TABLE public.topics (
    id bigint DEFAULT nextval('public.ids'::regclass) NOT NULL,
    external_id text NOT NULL,
    name text DEFAULT ''::text NOT NULL,
    description text,
    image_url text,
    metadata json,
    created_ms bigint DEFAULT public.now_ms() NOT NULL,
    follower_count integer DEFAULT 0 NOT NULL
)
WITH (fillfactor='85');
CREATE TABLE public.unnumbered_events (
    "position" bigint NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL,
    by_service boolean NOT NULL,
    kind text NOT NULL,
    actor text,
    actor_external_id text,
    subject text NOT NULL,
    subject_external_id text,
    recipient text,
    recipient_external_id text
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', vacuum_truncate='false');
ALTER TABLE public.unnumbered_events ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.unnumbered_events_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
INSERT INTO public.blocks VALUES (1, 5, 1798611920718);
INSERT INTO public.changes VALUES ('833', 0, 'readers');
INSERT INTO public.changes VALUES ('835', 2, 'sessions');
INSERT INTO public.changes VALUES ('836', 1, 'users');
INSERT INTO public.changes VALUES ('856', 0, 'readers');
INSERT INTO public.changes VALUES ('860', 3, 'users');
INSERT INTO public.changes VALUES ('860', 1, 'users');
INSERT INTO public.changes VALUES ('860', 1, 'readers');
INSERT INTO public.changes VALUES ('861', 4, 'users');
INSERT INTO public.changes VALUES ('861', 1, 'users');
INSERT INTO public.changes VALUES ('861', 1, 'readers');
INSERT INTO public.changes VALUES ('862', 7, 'users');
INSERT INTO public.changes VALUES ('862', 1, 'users');
INSERT INTO public.changes VALUES ('862', 1, 'readers');
INSERT INTO public.changes VALUES ('863', 10, 'posts');
INSERT INTO public.changes VALUES ('863', 1, 'users');
INSERT INTO public.changes VALUES ('863', 1, 'readers');
INSERT INTO public.changes VALUES ('864', 1, 'users');
INSERT INTO public.changes VALUES ('864', 3, 'users');
INSERT INTO public.changes VALUES ('864', 3, 'readers');
INSERT INTO public.changes VALUES ('865', 9, 'posts');
INSERT INTO public.changes VALUES ('876', 1, 'readers');
INSERT INTO public.changes VALUES ('878', 1, 'readers');
INSERT INTO public.changes VALUES ('879', 1, 'readers');
INSERT INTO public.changes VALUES ('879', 5, 'readers');
INSERT INTO public.changes VALUES ('882', 1, 'users');
INSERT INTO public.changes VALUES ('882', 7, 'users');
INSERT INTO public.changes VALUES ('882', 7, 'readers');
INSERT INTO public.changes VALUES ('883', 10, 'posts');
INSERT INTO public.changes VALUES ('886', 19, 'users');
INSERT INTO public.changes VALUES ('886', 3, 'users');
INSERT INTO public.changes VALUES ('886', 3, 'readers');
INSERT INTO public.changes VALUES ('887', 20, 'users');
INSERT INTO public.changes VALUES ('887', 3, 'users');
INSERT INTO public.changes VALUES ('887', 3, 'readers');
INSERT INTO public.changes VALUES ('890', 21, 'topics');
INSERT INTO public.changes VALUES ('890', 1, 'users');
INSERT INTO public.changes VALUES ('890', 1, 'readers');
INSERT INTO public.changes VALUES ('892', 22, 'topics');
INSERT INTO public.changes VALUES ('892', 3, 'users');
INSERT INTO public.changes VALUES ('892', 3, 'readers');
INSERT INTO public.changes VALUES ('895', 24, 'posts');
INSERT INTO public.changes VALUES ('896', 9, 'posts');
INSERT INTO public.changes VALUES ('896', 3, 'users');
INSERT INTO public.changes VALUES ('897', 25, 'posts');
INSERT INTO public.changes VALUES ('898', 25, 'posts');
INSERT INTO public.changes VALUES ('898', 9, 'posts');
INSERT INTO public.changes VALUES ('898', 1, 'users');
INSERT INTO public.changes VALUES ('900', 27, 'posts');
INSERT INTO public.changes VALUES ('902', 6, 'users');
INSERT INTO public.changes VALUES ('903', 3, 'users');
INSERT INTO public.changes VALUES ('903', 6, 'users');
INSERT INTO public.changes VALUES ('928', 3, 'users');
INSERT INTO public.changes VALUES ('928', 6, 'users');
INSERT INTO public.changes VALUES ('928', 6, 'users');
INSERT INTO public.changes VALUES ('928', 3, 'users');
INSERT INTO public.changes VALUES ('928', 3, 'readers');
INSERT INTO public.changes VALUES ('930', 40, 'posts');
INSERT INTO public.changes VALUES ('930', 3, 'users');
INSERT INTO public.changes VALUES ('931', 29, 'users');
INSERT INTO public.changes VALUES ('932', 3, 'users');
INSERT INTO public.changes VALUES ('932', 29, 'users');
INSERT INTO public.changes VALUES ('939', 3, 'users');
INSERT INTO public.changes VALUES ('939', 29, 'users');
INSERT INTO public.changes VALUES ('939', 29, 'users');
INSERT INTO public.changes VALUES ('939', 3, 'users');
INSERT INTO public.changes VALUES ('939', 3, 'readers');
INSERT INTO public.changes VALUES ('941', 45, 'posts');
INSERT INTO public.changes VALUES ('941', 3, 'users');
INSERT INTO public.changes VALUES ('942', 1, 'users');
INSERT INTO public.changes VALUES ('942', 6, 'users');
INSERT INTO public.changes VALUES ('943', 29, 'users');
INSERT INTO public.changes VALUES ('946', 48, 'users');
INSERT INTO public.changes VALUES ('946', 1, 'users');
INSERT INTO public.changes VALUES ('946', 1, 'readers');
INSERT INTO public.changes VALUES ('947', 47, 'posts');
INSERT INTO public.changes VALUES ('947', 4, 'users');
INSERT INTO public.changes VALUES ('960', 3, 'users');
INSERT INTO public.changes VALUES ('961', 45, 'posts');
INSERT INTO public.changes VALUES ('963', 29, 'users');
INSERT INTO public.changes VALUES ('969', 49, 'posts');
INSERT INTO public.changes VALUES ('969', 47, 'posts');
INSERT INTO public.changes VALUES ('970', 48, 'users');
INSERT INTO public.changes VALUES ('973', 57, 'posts');
INSERT INTO public.changes VALUES ('973', 1, 'users');
INSERT INTO public.changes VALUES ('973', 1, 'readers');
INSERT INTO public.changes VALUES ('977', 57, 'posts');
INSERT INTO public.changes VALUES ('983', 57, 'posts');
INSERT INTO public.changes VALUES ('984', 10, 'posts');
INSERT INTO public.changes VALUES ('984', 6, 'users');
INSERT INTO public.changes VALUES ('985', 60, 'posts');
INSERT INTO public.changes VALUES ('985', 10, 'posts');
INSERT INTO public.changes VALUES ('985', 1, 'users');
INSERT INTO public.changes VALUES ('986', 4, 'users');
INSERT INTO public.changes VALUES ('986', 6, 'users');
INSERT INTO public.changes VALUES ('987', 4, 'users');
INSERT INTO public.changes VALUES ('987', 6, 'users');
INSERT INTO public.changes VALUES ('987', 6, 'users');
INSERT INTO public.changes VALUES ('987', 4, 'users');
INSERT INTO public.changes VALUES ('987', 4, 'readers');
INSERT INTO public.changes VALUES ('988', 10, 'posts');
INSERT INTO public.changes VALUES ('989', 10, 'posts');
INSERT INTO public.changes VALUES ('990', 4, 'users');
INSERT INTO public.changes VALUES ('990', 3, 'users');
INSERT INTO public.changes VALUES ('990', 4, 'readers');
INSERT INTO public.changes VALUES ('991', 22, 'topics');
INSERT INTO public.changes VALUES ('991', 3, 'users');
INSERT INTO public.changes VALUES ('992', 7, 'users');
INSERT INTO public.closed_authors VALUES (29);
INSERT INTO public.complaints VALUES (1, 51, 1798611920896, 'Generated');
INSERT INTO public.complaints VALUES (1, 52, 1798611920898, 'Generated');
INSERT INTO public.complaints VALUES (4, 56, 1798611920965, 'Still open');
INSERT INTO public.crash_marker VALUES (true, 'b0e054c6-5c7a-4a2f-9170-9d780ed640ff');
INSERT INTO public.deleted_identities VALUES ('\xc3bb108efcf5a477ff8075c2a9600b023058d2c2bd32fa044796513e43887e83', 1798611920877);
INSERT INTO public.deleted_identities VALUES ('\x1185f37d33b0f89e331f101a51bb8e51165c7efda15950b86a3ebcbb363f898e', 1798611921029);
INSERT INTO public.deleted_keys VALUES ('blog', '\x55fc3a5621cc91aea83add02760a2621964d5a5ac1a5e3a450dea8d9fbafde85');
INSERT INTO public.deleted_keys VALUES ('topic', '\xe1f79758cc42e6fe6037941205d1fbc37f5780f13aa077d0ba8287fd93cecd52');
INSERT INTO public.dismissals VALUES (1, 19, 1798611920746);
INSERT INTO public.event_log VALUES (true, 0, '9b448477-7ab6-4f69-8f48-d120a93d4031', 82);
INSERT INTO public.events VALUES (1, '501744cf-705c-406c-9be3-de0c4224b988', 1798611920507, false, 'USER_CREATED', 'user_1', NULL, 'user_1', NULL, NULL, NULL);
INSERT INTO public.events VALUES (2, '833ce640-cb0d-4a27-a911-cee0fb660fe2', 1798611920520, false, 'USER_UPDATED', 'user_1', NULL, 'user_1', NULL, NULL, NULL);
INSERT INTO public.events VALUES (3, '7d57b5bc-b455-4eed-9da6-9421efe1137e', 1798611920523, false, 'USER_CREATED', 'user_3', 'bo', 'user_3', 'bo', NULL, NULL);
INSERT INTO public.events VALUES (4, '0cbb1a98-9e79-4ac8-b160-a92c4c36c10d', 1798611920525, false, 'USER_CREATED', 'user_4', 'muted', 'user_4', 'muted', NULL, NULL);
INSERT INTO public.events VALUES (5, 'a8d676af-ae45-403a-9f31-3e9e5646de7a', 1798611920527, false, 'USER_CREATED', 'user_5', 'blocked', 'user_5', 'blocked', NULL, NULL);
INSERT INTO public.events VALUES (6, '9b45fec0-e0f1-44ea-8bbc-6732d47f133a', 1798611920529, false, 'USER_CREATED', 'user_6', 'private', 'user_6', 'private', NULL, NULL);
INSERT INTO public.events VALUES (7, '946dd71d-7a98-4bcf-84be-2fe8ad0a0c6a', 1798611920531, false, 'USER_CREATED', 'user_7', 'deleted', 'user_7', 'deleted', NULL, NULL);
INSERT INTO public.events VALUES (8, 'edb1394c-3c2c-4532-8ddd-b2f35e0f5046', 1798611920602, false, 'POST_CREATED', 'user_1', NULL, 'blog_9', NULL, NULL, NULL);
INSERT INTO public.events VALUES (9, '8ee7d315-5d8c-46e2-9d32-deac5028640e', 1798611920606, false, 'POST_CREATED', 'user_3', 'bo', 'question_10', NULL, NULL, NULL);
INSERT INTO public.events VALUES (10, '4b8d8994-b212-46fd-9393-0cd208674c5c', 1798611920613, false, 'FOLLOWED', 'user_1', NULL, 'user_3', 'bo', NULL, NULL);
INSERT INTO public.events VALUES (11, '315d7901-0033-415e-a958-03c1df8c77c8', 1798611920617, false, 'FOLLOWED', 'user_1', NULL, 'user_4', 'muted', NULL, NULL);
INSERT INTO public.events VALUES (12, 'b992c400-c377-44da-a23c-1fa0f3765428', 1798611920620, false, 'FOLLOWED', 'user_1', NULL, 'user_7', 'deleted', NULL, NULL);
INSERT INTO public.events VALUES (13, '48b3e992-0c2c-44e7-bf21-a70eddede849', 1798611920625, false, 'FOLLOWED', 'user_1', NULL, 'question_10', NULL, NULL, NULL);
INSERT INTO public.events VALUES (14, '65509703-c5b1-418c-a03c-67a4d85ff3f9', 1798611920630, false, 'FOLLOWED', 'user_3', 'bo', 'user_1', NULL, NULL, NULL);
INSERT INTO public.events VALUES (15, '8da5479d-702a-4b38-955f-45c82d965653', 1798611920634, false, 'LIKED', 'user_3', 'bo', 'blog_9', NULL, NULL, NULL);
INSERT INTO public.events VALUES (16, '9a9f797f-818a-4ff2-b5b6-f94e6bbbb919', 1798611920645, false, 'NOTIFIED', 'user_1', NULL, 'notification_11', NULL, 'user_3', 'bo');
INSERT INTO public.events VALUES (17, 'a34950cb-5512-4154-826d-29eaf5d09975', 1798611920647, false, 'NOTIFIED', 'user_1', NULL, 'notification_12', NULL, 'user_4', 'muted');
INSERT INTO public.events VALUES (18, '93c18186-b632-4adf-95d8-d84469879165', 1798611920648, false, 'NOTIFIED', 'user_1', NULL, 'notification_13', NULL, 'user_7', 'deleted');
INSERT INTO public.events VALUES (19, '1dfcbe53-b707-4fc1-af7f-65529efc1fd4', 1798611920650, false, 'NOTIFIED', 'user_1', NULL, 'notification_14', NULL, 'user_3', 'bo');
INSERT INTO public.events VALUES (20, '23053b5f-a06a-421c-83eb-2cd9d83877b5', 1798611920652, false, 'NOTIFIED', 'user_3', 'bo', 'notification_15', NULL, 'user_1', NULL);
INSERT INTO public.events VALUES (21, '1f94038d-305f-4018-8c60-51b3060bacf0', 1798611920655, false, 'NOTIFIED', 'user_3', 'bo', 'notification_16', NULL, 'user_1', NULL);
INSERT INTO public.events VALUES (22, '2fe1b106-d562-4e38-8ba9-61d5257f80bb', 1798611920725, false, 'POST_CREATED', 'user_4', 'muted', 'blog_17', NULL, NULL, NULL);
INSERT INTO public.events VALUES (23, 'fb3bc083-c190-4d87-83ce-5d4e5831ad81', 1798611920728, false, 'POST_CREATED', 'user_7', 'deleted', 'blog_18', NULL, NULL, NULL);
INSERT INTO public.events VALUES (24, 'b208f5ad-ce48-427e-87e0-33a32b50c94b', 1798611920730, false, 'FOLLOWED', 'user_7', 'deleted', 'user_1', NULL, NULL, NULL);
INSERT INTO public.events VALUES (25, '0c0a64bc-869a-4035-a0f2-f420c20921f8', 1798611920733, false, 'LIKED', 'user_7', 'deleted', 'question_10', NULL, NULL, NULL);
INSERT INTO public.events VALUES (26, '3e61f5ba-9911-4363-bd7a-2d9486f8739d', 1798611920736, false, 'USER_CREATED', 'user_19', 'dismissed', 'user_19', 'dismissed', NULL, NULL);
INSERT INTO public.events VALUES (27, '1a8bcb24-32a4-4d18-b2b8-d0f5bacf4c02', 1798611920738, false, 'USER_CREATED', 'user_20', 'suggested', 'user_20', 'suggested', NULL, NULL);
INSERT INTO public.events VALUES (28, 'c72dc2ef-c12c-4d6e-a3f9-d61028a0b81b', 1798611920741, false, 'FOLLOWED', 'user_3', 'bo', 'user_19', 'dismissed', NULL, NULL);
INSERT INTO public.events VALUES (29, '94ce2e05-0dfa-4d13-b9e6-b98d6bb76afa', 1798611920744, false, 'FOLLOWED', 'user_3', 'bo', 'user_20', 'suggested', NULL, NULL);
INSERT INTO public.events VALUES (30, '2ee6728d-1644-451d-b120-5a283ff261ef', 1798611920752, false, 'FOLLOWED', 'user_1', NULL, 'topic_21', 'kept', NULL, NULL);
INSERT INTO public.events VALUES (31, '0ee2033b-ce3b-4656-b280-744e87e39d5e', 1798611920757, false, 'FOLLOWED', 'user_3', 'bo', 'topic_22', 'removed', NULL, NULL);
INSERT INTO public.events VALUES (32, '22f13c1e-24d2-454d-a2c2-9cb8074b55cc', 1798611920764, true, 'POST_CREATED', 'user_20', 'suggested', 'blog_23', 'synced', NULL, NULL);
INSERT INTO public.events VALUES (33, '57551e08-72f8-447e-af3b-fa5f5918e8cf', 1798611920770, true, 'POST_CREATED', 'user_20', 'suggested', 'blog_24', 'unsynced', NULL, NULL);
INSERT INTO public.events VALUES (34, '61d46e22-6274-41cd-b515-ef896e3917cc', 1798611920773, true, 'POST_DELETED', NULL, NULL, 'blog_24', 'unsynced', NULL, NULL);
INSERT INTO public.events VALUES (35, '2a4dd059-aa65-43b2-a422-9f4d028aa8ae', 1798611920783, false, 'POST_CREATED', 'user_3', 'bo', 'comment_25', NULL, NULL, NULL);
INSERT INTO public.events VALUES (36, '931d1c68-8c1c-4f1a-aeed-6a467ebba965', 1798611920786, false, 'POST_EDITED', 'user_3', 'bo', 'comment_25', NULL, NULL, NULL);
INSERT INTO public.events VALUES (37, '3faa9f2f-044c-4384-b40c-ac85d9787ddc', 1798611920791, false, 'POST_CREATED', 'user_1', NULL, 'comment_26', NULL, NULL, NULL);
INSERT INTO public.events VALUES (38, '462bb852-cc22-42e6-ad7f-5df568369b3a', 1798611920794, false, 'POST_CREATED', 'user_20', 'suggested', 'blog_27', NULL, NULL, NULL);
INSERT INTO public.events VALUES (39, '18fd8a16-9033-4b37-b296-29f2434ab834', 1798611920798, false, 'REPOSTED', 'user_3', 'bo', 'blog_27', NULL, NULL, NULL);
INSERT INTO public.events VALUES (40, 'e84b7b06-6415-4e8d-aa42-569814c60c17', 1798611920801, false, 'USER_CREATED', 'user_29', 'private and deleted', 'user_29', 'private and deleted', NULL, NULL);
INSERT INTO public.events VALUES (41, 'a879b99c-5a18-49f0-a64b-cc70da61ebc3', 1798611920805, false, 'USER_UPDATED', 'user_6', 'private', 'user_6', 'private', NULL, NULL);
INSERT INTO public.events VALUES (42, '76ce934c-4f49-464e-9b11-a11b966112f5', 1798611920808, false, 'FOLLOW_REQUESTED', 'user_3', 'bo', 'user_6', 'private', NULL, NULL);
INSERT INTO public.events VALUES (43, 'e856c1ff-62c9-403e-b123-b8cc79ceb1da', 1798611920811, false, 'NOTIFIED', 'user_7', 'deleted', 'notification_30', NULL, 'user_1', NULL);
INSERT INTO public.events VALUES (44, '1fe5287e-e781-473b-b587-04687a6269cc', 1798611920813, false, 'NOTIFIED', 'user_7', 'deleted', 'notification_31', NULL, 'user_3', 'bo');
INSERT INTO public.events VALUES (45, 'fd983952-e78b-4d1b-92a2-1819824d7398', 1798611920815, false, 'NOTIFIED', 'user_3', 'bo', 'notification_32', NULL, 'user_19', 'dismissed');
INSERT INTO public.events VALUES (46, '0ed48301-b8e3-4ba4-9b14-fcf0b164eefa', 1798611920817, false, 'NOTIFIED', 'user_3', 'bo', 'notification_33', NULL, 'user_20', 'suggested');
INSERT INTO public.events VALUES (47, 'ae305137-4dec-434f-b285-947891bbef63', 1798611920822, false, 'NOTIFIED', 'user_3', 'bo', 'notification_34', NULL, 'user_4', 'muted');
INSERT INTO public.events VALUES (48, '63928247-7eb1-4985-989e-52b373f0935c', 1798611920825, false, 'NOTIFIED', 'user_3', 'bo', 'notification_35', NULL, 'user_1', NULL);
INSERT INTO public.events VALUES (49, '4a0d4473-515a-4dee-84bc-f2b603e8a64d', 1798611920827, false, 'NOTIFIED', 'user_1', NULL, 'notification_36', NULL, 'user_3', 'bo');
INSERT INTO public.events VALUES (50, '349d1b53-e3c1-405d-ac46-d26167bc6415', 1798611920829, false, 'NOTIFIED', 'user_1', NULL, 'notification_37', NULL, 'user_6', 'private');
INSERT INTO public.events VALUES (51, '24a933ac-eed7-493d-b884-83ff83ea027c', 1798611920834, false, 'NOTIFIED', 'user_3', 'bo', 'notification_38', NULL, 'user_20', 'suggested');
INSERT INTO public.events VALUES (52, 'd33fa3d4-aa1e-458b-8a77-ca505a74b3fc', 1798611920837, false, 'NOTIFIED', 'user_3', 'bo', 'notification_39', NULL, 'user_6', 'private');
INSERT INTO public.events VALUES (53, '36a634a1-0dd0-4791-b278-ef150bf92995', 1798611920840, false, 'FOLLOWED', 'user_3', 'bo', 'user_6', 'private', NULL, NULL);
INSERT INTO public.events VALUES (54, '140eca69-ca80-4334-bd48-efd1531b42fb', 1798611920843, false, 'POST_CREATED', 'user_6', 'private', 'blog_40', NULL, NULL, NULL);
INSERT INTO public.events VALUES (55, '94fce1f4-71b6-45d0-9875-9909569792ba', 1798611920847, false, 'POST_CREATED', 'user_3', 'bo', 'comment_41', NULL, NULL, NULL);
INSERT INTO public.events VALUES (56, 'd60d9e8c-2797-400c-9b3e-45363d75076a', 1798611920849, false, 'USER_UPDATED', 'user_29', 'private and deleted', 'user_29', 'private and deleted', NULL, NULL);
INSERT INTO public.events VALUES (57, 'd687b663-f1d9-480f-8e7c-9b5c02752527', 1798611920852, false, 'FOLLOW_REQUESTED', 'user_3', 'bo', 'user_29', 'private and deleted', NULL, NULL);
INSERT INTO public.events VALUES (58, 'afdae52f-5897-46f5-8949-5e93b7882069', 1798611920856, false, 'NOTIFIED', 'user_6', 'private', 'notification_42', NULL, 'user_3', 'bo');
INSERT INTO public.events VALUES (59, '799ffbdc-bddd-445c-8500-6577524b49d4', 1798611920861, false, 'NOTIFIED', 'user_3', 'bo', 'notification_43', NULL, 'user_6', 'private');
INSERT INTO public.events VALUES (60, 'e8ccdc14-d4c3-4759-9f38-cf3b13d2406a', 1798611920863, false, 'NOTIFIED', 'user_3', 'bo', 'notification_44', NULL, 'user_29', 'private and deleted');
INSERT INTO public.events VALUES (61, '55d52550-6ca7-4c46-b2d5-8cff62a2793f', 1798611920866, false, 'FOLLOWED', 'user_3', 'bo', 'user_29', 'private and deleted', NULL, NULL);
INSERT INTO public.events VALUES (62, '29a7017f-56e8-468c-bf23-82653c5595f3', 1798611920869, false, 'POST_CREATED', 'user_29', 'private and deleted', 'blog_45', NULL, NULL, NULL);
INSERT INTO public.events VALUES (63, '5bbc1174-464b-4942-95da-c57b76518e08', 1798611920873, false, 'POST_CREATED', 'user_3', 'bo', 'comment_46', NULL, NULL, NULL);
INSERT INTO public.events VALUES (64, 'fc11e64a-0dfd-48cd-a995-9fee62a6f8b2', 1798611920875, false, 'FOLLOW_REQUESTED', 'user_1', NULL, 'user_6', 'private', NULL, NULL);
INSERT INTO public.events VALUES (65, 'fa01f9ee-b455-4c62-b5df-a226904e9432', 1798611920877, false, 'USER_DELETED', 'user_29', 'private and deleted', 'user_29', 'private and deleted', NULL, NULL);
INSERT INTO public.events VALUES (66, '19bcb2b6-0349-44ac-8e59-d5ca8207a5ac', 1798611920881, false, 'POST_CREATED', 'user_3', 'bo', 'blog_47', NULL, NULL, NULL);
INSERT INTO public.events VALUES (67, '7c1f7356-ebaa-46da-9194-f824fe6c7e86', 1798611920883, false, 'USER_CREATED', 'user_48', 'suspended', 'user_48', 'suspended', NULL, NULL);
INSERT INTO public.events VALUES (68, 'c9fdb4ba-9953-4dda-b7c3-d769f234054a', 1798611920886, false, 'FOLLOWED', 'user_1', NULL, 'user_48', 'suspended', NULL, NULL);
INSERT INTO public.events VALUES (69, '24c381c7-7090-4023-87a2-3083118fb4a0', 1798611920891, false, 'POST_CREATED', 'user_4', 'muted', 'comment_49', NULL, NULL, NULL);
INSERT INTO public.events VALUES (70, '09fc754f-0ba6-45da-89df-d466f9f8fc61', 1798611920893, false, 'POST_CREATED', 'user_48', 'suspended', 'blog_50', NULL, NULL, NULL);
INSERT INTO public.events VALUES (71, '78f617db-b3ba-4e8f-a1af-e3f1fc0a71b7', 1798611920896, false, 'REPORTED', 'user_1', NULL, 'blog_47', NULL, NULL, NULL);
INSERT INTO public.events VALUES (72, '51a08004-8ef9-462d-8a89-adb611814f3f', 1798611920898, false, 'REPORTED', 'user_1', NULL, 'user_48', 'suspended', NULL, NULL);
INSERT INTO public.events VALUES (73, 'd8320bb1-7825-45b5-b389-c726f6e38c54', 1798611920921, false, 'NOTIFIED', 'user_1', NULL, 'notification_53', NULL, 'user_6', 'private');
INSERT INTO public.events VALUES (74, '0a793093-910c-4737-820a-fcf3bdb16855', 1798611920953, false, 'NOTIFIED', 'user_1', NULL, 'notification_54', NULL, 'user_48', 'suspended');
INSERT INTO public.events VALUES (75, 'ea8280ab-d1e3-4a5e-bbe3-351b4b862342', 1798611920957, false, 'NOTIFIED', 'user_4', 'muted', 'notification_55', NULL, 'user_3', 'bo');
INSERT INTO public.events VALUES (76, 'f765aa2a-4df5-4d04-a622-77c84d430508', 1798611920960, true, 'POST_EDITED', NULL, NULL, 'blog_47', NULL, NULL, NULL);
INSERT INTO public.events VALUES (77, 'fdaf7175-0217-490e-bcd6-285c01a6dc2c', 1798611920963, true, 'USER_UPDATED', NULL, NULL, 'user_48', 'suspended', NULL, NULL);
INSERT INTO public.events VALUES (78, '72b423e4-f1c4-4c77-aabd-dbb61df6d123', 1798611920966, false, 'REPORTED', 'user_4', 'muted', 'question_10', NULL, NULL, NULL);
INSERT INTO public.events VALUES (79, '0bedaaeb-b0d4-46f6-8ff0-037033fffc25', 1798611920970, false, 'POST_CREATED', 'user_3', 'bo', 'question_57', NULL, NULL, NULL);
INSERT INTO public.events VALUES (80, 'fa7a3db0-a8b1-4d39-a51c-5a2f1f5490f1', 1798611920975, false, 'FOLLOWED', 'user_1', NULL, 'question_57', NULL, NULL, NULL);
INSERT INTO public.events VALUES (81, '20bf4286-98e0-4508-9fad-64a7fff1315d', 1798611920978, false, 'NOTIFIED', 'user_1', NULL, 'notification_58', NULL, 'user_3', 'bo');
INSERT INTO public.events VALUES (82, 'f2bdad84-a984-4982-aeb9-48bcca3a1bc2', 1798611920982, false, 'POST_CREATED', 'user_3', 'bo', 'blog_59', NULL, NULL, NULL);
INSERT INTO public.feed_marks VALUES (1, 1798611920605, 10);
INSERT INTO public.feedline_migrations VALUES ('0001_initial.sql', '2026-12-30 06:25:20.212176+00');
INSERT INTO public.feedline_migrations VALUES ('0002_comment_subjects.sql', '2026-12-30 06:25:20.237844+00');
INSERT INTO public.feedline_migrations VALUES ('0003_fill_comment_subjects.sql', '2026-12-30 06:25:20.241765+00');
INSERT INTO public.feedline_migrations VALUES ('0004_notification_recipients.sql', '2026-12-30 06:25:20.244401+00');
INSERT INTO public.feedline_migrations VALUES ('0005_drop_single_recipient_keys.sql', '2026-12-30 06:25:20.24455+00');
INSERT INTO public.feedline_migrations VALUES ('0006_posts_by_author_and_kind.sql', '2026-12-30 06:25:20.247561+00');
INSERT INTO public.feedline_migrations VALUES ('0007_replica_identity.sql', '2026-12-30 06:25:20.247705+00');
INSERT INTO public.feedline_migrations VALUES ('0008_crash_marker.sql', '2026-12-30 06:25:20.248551+00');
INSERT INTO public.feedline_migrations VALUES ('0009_notification_summaries.sql', '2026-12-30 06:25:20.250246+00');
INSERT INTO public.feedline_migrations VALUES ('0010_fill_notification_summaries.sql', '2026-12-30 06:25:20.253742+00');
INSERT INTO public.feedline_migrations VALUES ('0011_notification_indexes.sql', '2026-12-30 06:25:20.256653+00');
INSERT INTO public.feedline_migrations VALUES ('0012_drop_replaced_notification_indexes.sql', '2026-12-30 06:25:20.258497+00');
INSERT INTO public.feedline_migrations VALUES ('0013_bounded_feed_state.sql', '2026-12-30 06:25:20.258689+00');
INSERT INTO public.feedline_migrations VALUES ('0014_undelivered_by_transaction.sql', '2026-12-30 06:25:20.262234+00');
INSERT INTO public.feedline_migrations VALUES ('0015_events.sql', '2026-12-30 06:25:20.26237+00');
INSERT INTO public.feedline_migrations VALUES ('0016_number_events.sql', '2026-12-30 06:25:20.266415+00');
INSERT INTO public.feedline_migrations VALUES ('0017_topic_kind.sql', '2026-12-30 06:25:20.267279+00');
INSERT INTO public.feedline_migrations VALUES ('0018_topics.sql', '2026-12-30 06:25:20.267992+00');
INSERT INTO public.feedline_migrations VALUES ('0019_posts_by_time_with_sources.sql', '2026-12-30 06:25:20.275149+00');
INSERT INTO public.feedline_migrations VALUES ('0020_drop_posts_by_time.sql', '2026-12-30 06:25:20.277108+00');
INSERT INTO public.feedline_migrations VALUES ('0021_privacy_and_moderation.sql', '2026-12-30 06:25:20.277276+00');
INSERT INTO public.feedline_migrations VALUES ('0022_restricted_indexes.sql', '2026-12-30 06:25:20.286494+00');
INSERT INTO public.feedline_migrations VALUES ('0023_replies_mentions_and_reposts.sql', '2026-12-30 06:25:20.286626+00');
INSERT INTO public.feedline_migrations VALUES ('0024_thread_and_like_indexes.sql', '2026-12-30 06:25:20.293225+00');
INSERT INTO public.feedline_migrations VALUES ('0025_drop_likes_by_post.sql', '2026-12-30 06:25:20.294458+00');
INSERT INTO public.feedline_migrations VALUES ('0026_search.sql', '2026-12-30 06:25:20.294627+00');
INSERT INTO public.feedline_migrations VALUES ('0027_fill_search.sql', '2026-12-30 06:25:20.300516+00');
INSERT INTO public.feedline_migrations VALUES ('0028_marks_and_dismissals.sql', '2026-12-30 06:25:20.300652+00');
INSERT INTO public.feedline_migrations VALUES ('0029_ranks.sql', '2026-12-30 06:25:20.303222+00');
INSERT INTO public.feedline_migrations VALUES ('0030_fill_ranks.sql', '2026-12-30 06:25:20.307895+00');
INSERT INTO public.feedline_migrations VALUES ('0031_late_posts.sql', '2026-12-30 06:25:20.308054+00');
INSERT INTO public.feedline_migrations VALUES ('0032_notifications_by_subject_and_read.sql', '2026-12-30 06:25:20.310793+00');
INSERT INTO public.feedline_migrations VALUES ('0033_drop_notifications_by_subject.sql', '2026-12-30 06:25:20.312454+00');
INSERT INTO public.feedline_migrations VALUES ('0034_changes_since.sql', '2026-12-30 06:25:20.312626+00');
INSERT INTO public.follow_requests VALUES (1, 6, 1798611920874);
INSERT INTO public.follows VALUES (1, 3, 1798611920608, 'user');
INSERT INTO public.follows VALUES (1, 4, 1798611920615, 'user');
INSERT INTO public.follows VALUES (1, 7, 1798611920618, 'user');
INSERT INTO public.follows VALUES (1, 10, 1798611920623, 'question');
INSERT INTO public.follows VALUES (3, 1, 1798611920628, 'user');
INSERT INTO public.follows VALUES (7, 1, 1798611920729, 'user');
INSERT INTO public.follows VALUES (3, 19, 1798611920739, 'user');
INSERT INTO public.follows VALUES (3, 20, 1798611920742, 'user');
INSERT INTO public.follows VALUES (1, 21, 1798611920751, 'topic');
INSERT INTO public.follows VALUES (3, 6, 1798611920838, 'user');
INSERT INTO public.follows VALUES (1, 48, 1798611920885, 'user');
INSERT INTO public.follows VALUES (1, 57, 1798611920973, 'question');
INSERT INTO public.follows VALUES (4, 6, 1798611921012, 'user');
INSERT INTO public.follows VALUES (4, 3, 1798611921023, 'user');
INSERT INTO public.former_mentions VALUES (25, 4);
INSERT INTO public.generation VALUES (true, 'e932fa53', 'b2eb5739', 'b58efb4c3186981cb871ba0794b03675dc9ae3d8/6b40f6b8ca9fa02feb246c61592895479aa2cc6b 1798611920.081989 16947 16669');
INSERT INTO public.likes VALUES (3, 9, 1798611920632);
INSERT INTO public.likes VALUES (7, 10, 1798611920732);
INSERT INTO public.likes VALUES (1, 10, 1798611921016);
INSERT INTO public.list_versions VALUES (4, 'followers', 1);
INSERT INTO public.list_versions VALUES (7, 'followers', 1);
INSERT INTO public.list_versions VALUES (10, 'followers', 1);
INSERT INTO public.list_versions VALUES (7, 'outbox', 1);
INSERT INTO public.list_versions VALUES (1, 'followers', 2);
INSERT INTO public.list_versions VALUES (7, 'followed-users', 1);
INSERT INTO public.list_versions VALUES (19, 'followers', 1);
INSERT INTO public.list_versions VALUES (20, 'followers', 1);
INSERT INTO public.list_versions VALUES (21, 'followers', 1);
INSERT INTO public.list_versions VALUES (1, 'followed-topics', 1);
INSERT INTO public.list_versions VALUES (3, 'followed-topics', 1);
INSERT INTO public.list_versions VALUES (21, 'outbox', 2);
INSERT INTO public.list_versions VALUES (20, 'outbox', 3);
INSERT INTO public.list_versions VALUES (3, 'followed-users', 5);
INSERT INTO public.list_versions VALUES (48, 'followers', 1);
INSERT INTO public.list_versions VALUES (1, 'followed-users', 4);
INSERT INTO public.list_versions VALUES (4, 'outbox', 2);
INSERT INTO public.list_versions VALUES (48, 'outbox', 1);
INSERT INTO public.list_versions VALUES (1, 'followed-questions', 2);
INSERT INTO public.list_versions VALUES (3, 'outbox', 8);
INSERT INTO public.list_versions VALUES (6, 'outbox', 2);
INSERT INTO public.list_versions VALUES (10, 'outbox', 2);
INSERT INTO public.list_versions VALUES (6, 'followers', 2);
INSERT INTO public.list_versions VALUES (1, 'outbox', 4);
INSERT INTO public.list_versions VALUES (3, 'followers', 2);
INSERT INTO public.list_versions VALUES (4, 'followed-users', 2);
INSERT INTO public.mutes VALUES (1, 4, 1798611920716);
INSERT INTO public.notification_acts VALUES (11, 1, NULL, 1798611920608, false);
INSERT INTO public.notification_acts VALUES (12, 1, NULL, 1798611920615, false);
INSERT INTO public.notification_acts VALUES (13, 1, NULL, 1798611920618, false);
INSERT INTO public.notification_acts VALUES (14, 1, NULL, 1798611920623, false);
INSERT INTO public.notification_acts VALUES (15, 3, NULL, 1798611920628, false);
INSERT INTO public.notification_acts VALUES (16, 3, NULL, 1798611920632, false);
INSERT INTO public.notification_acts VALUES (30, 7, NULL, 1798611920729, false);
INSERT INTO public.notification_acts VALUES (31, 7, NULL, 1798611920732, false);
INSERT INTO public.notification_acts VALUES (32, 3, NULL, 1798611920739, false);
INSERT INTO public.notification_acts VALUES (33, 3, NULL, 1798611920742, false);
INSERT INTO public.notification_acts VALUES (34, 3, 25, 1798611920780, false);
INSERT INTO public.notification_acts VALUES (35, 3, 25, 1798611920780, false);
INSERT INTO public.notification_acts VALUES (36, 1, 26, 1798611920788, false);
INSERT INTO public.notification_acts VALUES (37, 1, 26, 1798611920788, false);
INSERT INTO public.notification_acts VALUES (38, 3, NULL, 1798611920796, false);
INSERT INTO public.notification_acts VALUES (42, 6, NULL, 1798611920838, false);
INSERT INTO public.notification_acts VALUES (43, 3, 41, 1798611920845, false);
INSERT INTO public.notification_acts VALUES (53, 1, NULL, 1798611920874, false);
INSERT INTO public.notification_acts VALUES (54, 1, NULL, 1798611920885, false);
INSERT INTO public.notification_acts VALUES (55, 4, 49, 1798611920888, false);
INSERT INTO public.notifications VALUES (11, 3, 'follow', 3, 'user', 1798611920642, NULL, 1, 1, NULL);
INSERT INTO public.notifications VALUES (12, 4, 'follow', 4, 'user', 1798611920646, NULL, 1, 1, NULL);
INSERT INTO public.notifications VALUES (13, 7, 'follow', 7, 'user', 1798611920648, NULL, 1, 1, NULL);
INSERT INTO public.notifications VALUES (14, 3, 'follow', 10, 'question', 1798611920650, NULL, 1, 1, NULL);
INSERT INTO public.notifications VALUES (15, 1, 'follow', 1, 'user', 1798611920652, 1798611920663, 1, 3, NULL);
INSERT INTO public.notifications VALUES (16, 1, 'like', 9, 'blog', 1798611920655, 1798611920663, 1, 3, NULL);
INSERT INTO public.notifications VALUES (30, 1, 'follow', 1, 'user', 1798611920811, NULL, 1, 7, NULL);
INSERT INTO public.notifications VALUES (31, 3, 'like', 10, 'question', 1798611920813, NULL, 1, 7, NULL);
INSERT INTO public.notifications VALUES (32, 19, 'follow', 19, 'user', 1798611920815, NULL, 1, 3, NULL);
INSERT INTO public.notifications VALUES (33, 20, 'follow', 20, 'user', 1798611920817, NULL, 1, 3, NULL);
INSERT INTO public.notifications VALUES (34, 4, 'mention', 25, 'comment', 1798611920822, NULL, 1, 3, 25);
INSERT INTO public.notifications VALUES (35, 1, 'comment', 9, 'blog', 1798611920824, NULL, 1, 3, 25);
INSERT INTO public.notifications VALUES (36, 3, 'reply', 25, 'comment', 1798611920827, NULL, 1, 1, 26);
INSERT INTO public.notifications VALUES (37, 6, 'mention', 26, 'comment', 1798611920829, NULL, 1, 1, 26);
INSERT INTO public.notifications VALUES (38, 20, 'repost', 27, 'blog', 1798611920833, NULL, 1, 3, NULL);
INSERT INTO public.notifications VALUES (42, 3, 'follow_accepted', 3, 'user', 1798611920855, NULL, 1, 6, NULL);
INSERT INTO public.notifications VALUES (43, 6, 'comment', 40, 'blog', 1798611920860, NULL, 1, 3, 41);
INSERT INTO public.notifications VALUES (53, 6, 'follow_request', 6, 'user', 1798611920917, NULL, 1, 1, NULL);
INSERT INTO public.notifications VALUES (54, 48, 'follow', 48, 'user', 1798611920952, NULL, 1, 1, NULL);
INSERT INTO public.notifications VALUES (55, 3, 'comment', 47, 'blog', 1798611920956, NULL, 1, 4, 49);
INSERT INTO public.post_tiers VALUES (0, 6, 1798611920596, 9);
INSERT INTO public.post_tiers VALUES (0, 4, 1798611920793, 27);
INSERT INTO public.post_tiers VALUES (0, 3, 1798611920842, 40);
INSERT INTO public.post_tiers VALUES (0, 3, 1798611920880, 47);
INSERT INTO public.post_tiers VALUES (0, 10, 1798611920605, 10);
INSERT INTO public.posts VALUES (8, 'blog', 3, NULL, 1577934245000, NULL, 0, 0, 0, 'Imported', 'Text', '{}', NULL, NULL, 'id:1', NULL, NULL, NULL, NULL, false, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (17, 'blog', 4, NULL, 1798611920724, NULL, 0, 0, 0, 'muted', 'muted', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (18, 'blog', 7, NULL, 1798611920727, NULL, 0, 0, 0, 'deleted', 'deleted', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (23, 'blog', 20, NULL, 1798611920761, NULL, 0, 0, 0, '', 'synced', '{}', NULL, NULL, 'id:synced', NULL, NULL, '{21,22}', NULL, false, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (26, 'comment', 1, 9, 1798611920788, NULL, 0, 0, 0, '', 'text', '{}', NULL, NULL, NULL, 'blog', 1, NULL, NULL, false, 25, 0, 0, '{6}');
INSERT INTO public.posts VALUES (25, 'comment', 3, 9, 1798611920780, 1798611920785, 0, 0, 0, '', 'edited', '{}', NULL, NULL, NULL, 'blog', 1, NULL, NULL, false, NULL, 1, 0, NULL);
INSERT INTO public.posts VALUES (9, 'blog', 1, NULL, 1798611920596, NULL, 1, 2, 0, 'Über 世界', 'two
lines, ''quoted''', '{https://example.com/a.png}', '{"z":1,"a":[true,null]}', 'once', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (27, 'blog', 20, NULL, 1798611920793, NULL, 0, 0, 0, 'reposted', 'reposted', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0, 1, NULL);
INSERT INTO public.posts VALUES (41, 'comment', 3, 40, 1798611920845, NULL, 0, 0, 0, '', 'under a private post', '{}', NULL, NULL, NULL, 'blog', 6, NULL, NULL, false, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (40, 'blog', 6, NULL, 1798611920842, NULL, 0, 1, 0, 'for followers', 'for followers', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (46, 'comment', 3, 45, 1798611920870, NULL, 0, 0, 0, '', 'under a private post', '{}', NULL, NULL, NULL, 'blog', 29, NULL, NULL, false, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (49, 'comment', 4, 47, 1798611920888, NULL, 0, 0, 0, '', 'under a hidden post', '{}', NULL, NULL, NULL, 'blog', 3, NULL, NULL, false, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (50, 'blog', 48, NULL, 1798611920893, NULL, 0, 0, 0, 'by a suspended user', 'by a suspended user', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (47, 'blog', 3, NULL, 1798611920880, NULL, 0, 1, 0, 'hidden', 'hidden', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (59, 'blog', 3, NULL, 1798611920981, NULL, 0, 0, 0, 'half delivered', 'half delivered', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0, 0, NULL);
INSERT INTO public.posts VALUES (61, 'comment', 1, 10, 1798611921004, NULL, 0, 0, 0, '', 'text', '{}', NULL, NULL, NULL, 'question', 3, NULL, NULL, false, 60, 0, 0, '{4}');
INSERT INTO public.posts VALUES (60, 'comment', 6, 10, 1798611920999, NULL, 0, 0, 0, '', 'undelivered', '{}', NULL, NULL, NULL, 'question', 3, NULL, NULL, false, NULL, 1, 0, NULL);
INSERT INTO public.posts VALUES (10, 'question', 3, NULL, 1798611920605, NULL, 2, 2, 1, 'Why?', '', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, 0, 1, NULL);
INSERT INTO public.pulled VALUES (7, 1, 28);
INSERT INTO public.pulled VALUES (21, 2, 35);
INSERT INTO public.pulled VALUES (1, 2, 41);
INSERT INTO public.pulled VALUES (20, 3, 43);
INSERT INTO public.pulled VALUES (6, 1, 48);
INSERT INTO public.pulled VALUES (4, 2, 61);
INSERT INTO public.pulled VALUES (48, 1, 62);
INSERT INTO public.pulled VALUES (3, 7, 66);
INSERT INTO public.readers VALUES (5, 17, '-infinity');
INSERT INTO public.readers VALUES (7, 18, '-infinity');
INSERT INTO public.readers VALUES (3, 52, '-infinity');
INSERT INTO public.readers VALUES (1, 64, '2027-01-03 00:25:20.713548+00');
INSERT INTO public.readers VALUES (4, 69, '-infinity');
INSERT INTO public.reports VALUES (51, 47, 'blog', 1798611920895, 1);
INSERT INTO public.reports VALUES (52, 48, 'user', 1798611920898, 1);
INSERT INTO public.reports VALUES (56, 10, 'question', 1798611920965, 1);
INSERT INTO public.reposts VALUES (28, 3, 27, 1798611920796);
INSERT INTO public.reposts VALUES (62, 1, 10, 1798611921020);
INSERT INTO public.river_job VALUES (50, 'available', 0, 10000, NULL, '2026-12-30 06:25:20.981676+00', NULL, '2026-12-30 06:25:20.981676+00', 1, '{"post": {"id": 59, "kind": "blog", "time": 1798611920981, "author": 3}, "resume": {"id": 9007199254740991, "time": 9007199254740991}, "source": 3, "outboxVersion": 8}', NULL, NULL, 'deliver', '{}', 'bulk', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (51, 'available', 0, 59, NULL, '2026-12-30 06:25:20.987903+00', NULL, '2026-12-30 06:25:20.987903+00', 1, '{"id": "event_78f617dbb3ba4e8fa1afe3f1fc0a71b7", "body": "{\"data\":{\"actor\":{\"externalId\":null,\"id\":\"user_1\",\"type\":\"User\"},\"byService\":false,\"createdAt\":\"2026-12-30T06:25:20.896Z\",\"id\":\"event_78f617dbb3ba4e8fa1afe3f1fc0a71b7\",\"kind\":\"REPORTED\",\"recipient\":null,\"subject\":{\"externalId\":null,\"id\":\"blog_47\",\"type\":\"Blog\"}},\"timestamp\":\"2026-12-30T06:25:20.896Z\",\"type\":\"REPORTED\"}"}', NULL, NULL, 'webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (52, 'available', 0, 59, NULL, '2026-12-30 06:25:20.987903+00', NULL, '2026-12-30 06:25:20.987903+00', 1, '{"id": "event_51a080048ef9462d8a89adb611814f3f", "body": "{\"data\":{\"actor\":{\"externalId\":null,\"id\":\"user_1\",\"type\":\"User\"},\"byService\":false,\"createdAt\":\"2026-12-30T06:25:20.898Z\",\"id\":\"event_51a080048ef9462d8a89adb611814f3f\",\"kind\":\"REPORTED\",\"recipient\":null,\"subject\":{\"externalId\":\"suspended\",\"id\":\"user_48\",\"type\":\"User\"}},\"timestamp\":\"2026-12-30T06:25:20.898Z\",\"type\":\"REPORTED\"}"}', NULL, NULL, 'webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (53, 'available', 0, 59, NULL, '2026-12-30 06:25:20.987903+00', NULL, '2026-12-30 06:25:20.987903+00', 1, '{"id": "event_72b423e4f1c44c77aabddbb61df6d123", "body": "{\"data\":{\"actor\":{\"externalId\":\"muted\",\"id\":\"user_4\",\"type\":\"User\"},\"byService\":false,\"createdAt\":\"2026-12-30T06:25:20.966Z\",\"id\":\"event_72b423e4f1c44c77aabddbb61df6d123\",\"kind\":\"REPORTED\",\"recipient\":null,\"subject\":{\"externalId\":null,\"id\":\"question_10\",\"type\":\"Question\"}},\"timestamp\":\"2026-12-30T06:25:20.966Z\",\"type\":\"REPORTED\"}"}', NULL, NULL, 'webhook', '{}', 'webhook', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (54, 'available', 0, 10000, NULL, '2026-12-30 06:25:20.995948+00', NULL, '2026-12-30 06:25:20.995948+00', 1, '{"question": 57}', NULL, NULL, 'drop_followers', '{}', 'bulk', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (55, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.00059+00', NULL, '2026-12-30 06:25:21.00059+00', 1, '{"post": {"id": 60, "kind": "comment", "time": 1798611920999, "author": 6}, "source": 6, "outboxVersion": 2}', NULL, NULL, 'deliver', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (56, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.001308+00', NULL, '2026-12-30 06:25:21.001308+00', 1, '{"post": {"id": 60, "kind": "comment", "time": 1798611920999, "author": 6}, "source": 10, "outboxVersion": 1}', NULL, NULL, 'deliver', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (57, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.001653+00', NULL, '2026-12-30 06:25:21.001653+00', 1, '{"act": {"kind": "comment", "actor": 6, "comment": 60, "subject": {"id": 10, "kind": "question"}, "recipient": 3}}', NULL, NULL, 'notify', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (58, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.005327+00', NULL, '2026-12-30 06:25:21.005327+00', 1, '{"post": {"id": 61, "kind": "comment", "time": 1798611921004, "author": 1}, "source": 1, "outboxVersion": 3}', NULL, NULL, 'deliver', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (59, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.006432+00', NULL, '2026-12-30 06:25:21.006432+00', 1, '{"post": {"id": 61, "kind": "comment", "time": 1798611921004, "author": 1}, "source": 10, "outboxVersion": 2}', NULL, NULL, 'deliver', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (60, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.006799+00', NULL, '2026-12-30 06:25:21.006799+00', 1, '{"act": {"kind": "reply", "actor": 1, "comment": 61, "subject": {"id": 60, "kind": "comment"}, "recipient": 6}}', NULL, NULL, 'notify', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (61, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.007192+00', NULL, '2026-12-30 06:25:21.007192+00', 1, '{"act": {"kind": "mention", "actor": 1, "comment": 61, "subject": {"id": 61, "kind": "comment"}, "recipient": 4}}', NULL, NULL, 'notify', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (62, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.007609+00', NULL, '2026-12-30 06:25:21.007609+00', 1, '{"act": {"kind": "comment", "actor": 1, "comment": 61, "subject": {"id": 10, "kind": "question"}, "recipient": 3}}', NULL, NULL, 'notify', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (63, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.010308+00', NULL, '2026-12-30 06:25:21.010308+00', 1, '{"act": {"kind": "follow_request", "actor": 4, "subject": {"id": 6, "kind": "user"}}}', NULL, NULL, 'notify', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (64, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.014341+00', NULL, '2026-12-30 06:25:21.014341+00', 1, '{"acts": [{"kind": "follow_request", "actor": 4, "subject": {"id": 6, "kind": "user"}}, {"kind": "follow_accepted", "actor": 6, "subject": {"id": 4, "kind": "user"}}]}', NULL, NULL, 'notify_many', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (65, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.017166+00', NULL, '2026-12-30 06:25:21.017166+00', 1, '{"act": {"kind": "like", "actor": 1, "subject": {"id": 10, "kind": "question"}}}', NULL, NULL, 'notify', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (66, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.02103+00', NULL, '2026-12-30 06:25:21.02103+00', 1, '{"post": {"id": 62, "kind": "repost", "time": 1798611921020, "author": 1}, "source": 1, "outboxVersion": 4}', NULL, NULL, 'deliver', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (67, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.021457+00', NULL, '2026-12-30 06:25:21.021457+00', 1, '{"act": {"kind": "repost", "actor": 1, "subject": {"id": 10, "kind": "question"}}}', NULL, NULL, 'notify', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (68, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.02388+00', NULL, '2026-12-30 06:25:21.02388+00', 1, '{"act": {"kind": "follow", "actor": 4, "subject": {"id": 3, "kind": "user"}}}', NULL, NULL, 'notify', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (69, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.026884+00', NULL, '2026-12-30 06:25:21.026884+00', 1, '{"topic": 22}', NULL, NULL, 'clear_topic', '{}', 'bulk', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (70, 'available', 0, 10000, NULL, '2026-12-30 06:25:21.030294+00', NULL, '2026-12-30 06:25:21.030294+00', 1, '{"user": 7}', NULL, NULL, 'clear_account', '{}', 'bulk', '{}', NULL, NULL);
INSERT INTO public.river_migration VALUES ('main', 1, '2026-12-30 06:25:20.183502+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2026-12-30 06:25:20.187335+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2026-12-30 06:25:20.195193+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2026-12-30 06:25:20.196331+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2026-12-30 06:25:20.199473+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2026-12-30 06:25:20.205805+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2026-12-30 06:25:20.207447+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2026-12-30 06:25:20.211598+00');
INSERT INTO public.search_entries VALUES (5, 'user', 0, NULL, ' user-fkccihvjke4r	', '{user-fkccihvjke4r}');
INSERT INTO public.search_entries VALUES (4, 'user', 1, NULL, ' user-henq64jah7ok	', '{user-henq64jah7ok}');
INSERT INTO public.search_entries VALUES (1, 'user', 2, NULL, ' ada	 ada	', '{ada}');
INSERT INTO public.search_entries VALUES (19, 'user', 1, '{user-himzfbwgh6i3,""}', '', '{}');
INSERT INTO public.search_entries VALUES (20, 'user', 1, '{user-qyppxs3qg247,""}', '', '{}');
INSERT INTO public.search_entries VALUES (21, 'topic', 1, '{kept,""}', '', '{}');
INSERT INTO public.search_entries VALUES (48, 'user', 1, '{user-3xcesio6nfdy,""}', '', '{}');
INSERT INTO public.search_entries VALUES (6, 'user', 2, NULL, ' user-ajuavcij2olh	', '{user-ajuavcij2olh}');
INSERT INTO public.search_entries VALUES (3, 'user', 2, NULL, ' user-6sfdiolvz4lz	', '{user-6sfdiolvz4lz}');
INSERT INTO public.search_keys VALUES (1, 'user', 'ada');
INSERT INTO public.search_keys VALUES (3, 'user', 'user-6sfdiolvz4lz');
INSERT INTO public.search_keys VALUES (4, 'user', 'user-henq64jah7ok');
INSERT INTO public.search_keys VALUES (5, 'user', 'user-fkccihvjke4r');
INSERT INTO public.search_keys VALUES (6, 'user', 'user-ajuavcij2olh');
INSERT INTO public.sessions VALUES (2, 1, '\x73a8808ebab1ef36d47b2d428856f97c1f2ec46e8398c998cc59b95106aa1782', 4954803920503);
INSERT INTO public.topic_posts VALUES (21, 1798611920761, 23, 'blog');
INSERT INTO public.topic_posts VALUES (22, 1798611920761, 23, 'blog');
INSERT INTO public.topics VALUES (21, 'kept', '', NULL, NULL, NULL, 1798611920748, 1);
INSERT INTO public.undelivered VALUES (3, 59, 1798611920981, 'blog', 978, 1798611920981, 8);
INSERT INTO public.undelivered VALUES (6, 60, 1798611920999, 'comment', 984, 1798611921000, 2);
INSERT INTO public.undelivered VALUES (10, 60, 1798611920999, 'comment', 984, 1798611921001, 1);
INSERT INTO public.undelivered VALUES (1, 61, 1798611921004, 'comment', 985, 1798611921005, 3);
INSERT INTO public.undelivered VALUES (10, 61, 1798611921004, 'comment', 985, 1798611921006, 2);
INSERT INTO public.undelivered VALUES (1, 62, 1798611921020, 'repost', 989, 1798611921020, 4);
INSERT INTO public.unnumbered_events OVERRIDING SYSTEM VALUE VALUES (83, '84801ce6-732d-4030-b71b-8ee246e55410', 1798611920995, false, 'POST_DELETED', 'user_3', 'bo', 'question_57', NULL, NULL, NULL);
INSERT INTO public.unnumbered_events OVERRIDING SYSTEM VALUE VALUES (84, 'e900de8a-3f4b-4939-8d91-8b0cf77171d2', 1798611921002, false, 'POST_CREATED', 'user_6', 'private', 'comment_60', NULL, NULL, NULL);
INSERT INTO public.unnumbered_events OVERRIDING SYSTEM VALUE VALUES (85, 'd8db8d81-474b-4fe6-9d87-590cbeb8633a', 1798611921008, false, 'POST_CREATED', 'user_1', NULL, 'comment_61', NULL, NULL, NULL);
INSERT INTO public.unnumbered_events OVERRIDING SYSTEM VALUE VALUES (86, '5e54f1bd-d9da-4021-82cd-959f8fecac0c', 1798611921011, false, 'FOLLOW_REQUESTED', 'user_4', 'muted', 'user_6', 'private', NULL, NULL);
INSERT INTO public.unnumbered_events OVERRIDING SYSTEM VALUE VALUES (87, '371f4b0f-96b2-441e-a54e-94899904583a', 1798611921014, false, 'FOLLOWED', 'user_4', 'muted', 'user_6', 'private', NULL, NULL);
INSERT INTO public.unnumbered_events OVERRIDING SYSTEM VALUE VALUES (88, '207f43f1-82de-4fb2-8844-96c4bdd7685b', 1798611921017, false, 'LIKED', 'user_1', NULL, 'question_10', NULL, NULL, NULL);
INSERT INTO public.unnumbered_events OVERRIDING SYSTEM VALUE VALUES (89, '73f31fc1-b052-4512-b202-18e2065c682f', 1798611921021, false, 'REPOSTED', 'user_1', NULL, 'question_10', NULL, NULL, NULL);
INSERT INTO public.unnumbered_events OVERRIDING SYSTEM VALUE VALUES (90, 'c457f3d7-7284-48e4-a461-79d999992cb3', 1798611921024, false, 'FOLLOWED', 'user_4', 'muted', 'user_3', 'bo', NULL, NULL);
INSERT INTO public.unnumbered_events OVERRIDING SYSTEM VALUE VALUES (91, '72cbff4c-2f2c-4dc8-9cab-865f327e68ab', 1798611921028, false, 'USER_DELETED', 'user_7', 'deleted', 'user_7', 'deleted', NULL, NULL);
INSERT INTO public.users VALUES (5, 'blocked', 'user-fkccihvjke4r', 'user-fkccihvjke4r', '', NULL, NULL, NULL, 1798611920526, 0, false, 0, 0, 0, 0, 0, false, false, 0, 0);
INSERT INTO public.users VALUES (19, 'dismissed', 'user-himzfbwgh6i3', 'user-himzfbwgh6i3', '', NULL, NULL, NULL, 1798611920735, 0, false, 1, 0, 0, 0, 0, false, false, 0, 0);
INSERT INTO public.users VALUES (20, 'suggested', 'user-qyppxs3qg247', 'user-qyppxs3qg247', '', NULL, NULL, NULL, 1798611920737, 0, false, 1, 0, 0, 0, 0, false, false, 0, 0);
INSERT INTO public.users VALUES (48, 'suspended', 'user-3xcesio6nfdy', 'user-3xcesio6nfdy', '', NULL, NULL, NULL, 1798611920883, 0, false, 1, 0, 0, 0, 0, false, true, 0, 0);
INSERT INTO public.users VALUES (1, NULL, 'ada', 'ada', 'Ada', 'https://example.com/ada.png', 'Generated', '$argon2id$v=19$m=19456,t=2,p=1$2bgT0NRcihFuAlU/GR2xgQ$okT5wkwjsUWrdmepXRq0SOQpCp8oldP7PZVmXL2SLa4', 1798611920505, 0, false, 2, 4, 2, 2, 1, false, false, 1, 0);
INSERT INTO public.users VALUES (6, 'private', 'user-ajuavcij2olh', 'user-ajuavcij2olh', '', NULL, NULL, NULL, 1798611920528, 0, false, 2, 0, 0, 1, 0, true, false, 0, 1);
INSERT INTO public.users VALUES (4, 'muted', 'user-henq64jah7ok', 'user-henq64jah7ok', '', NULL, NULL, NULL, 1798611920524, 0, false, 1, 2, 0, 1, 0, false, false, 0, 0);
INSERT INTO public.users VALUES (3, 'bo', 'user-6sfdiolvz4lz', 'user-6sfdiolvz4lz', '', NULL, NULL, NULL, 1798611920522, 0, false, 2, 4, 0, 3, 0, false, false, 0, 0);
INSERT INTO public.users VALUES (7, NULL, '', NULL, '', NULL, NULL, NULL, 1798611920530, 0, true, 1, 1, 0, 0, 0, false, false, 0, 0);
SELECT pg_catalog.setval('public.ids', 62, true);
SELECT pg_catalog.setval('public.river_job_id_seq', 70, true);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
SELECT pg_catalog.setval('public.ticks', 69, true);
SELECT pg_catalog.setval('public.unnumbered_events_position_seq', 91, true);
ALTER TABLE ONLY public.blocks
    ADD CONSTRAINT blocks_pkey PRIMARY KEY (user_id, target_id);
ALTER TABLE ONLY public.closed_authors
    ADD CONSTRAINT closed_authors_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.complaints
    ADD CONSTRAINT complaints_pkey PRIMARY KEY (reporter_id, report_id);
ALTER TABLE ONLY public.crash_marker
    ADD CONSTRAINT crash_marker_pkey PRIMARY KEY (one_row);
ALTER TABLE ONLY public.deleted_identities
    ADD CONSTRAINT deleted_identities_pkey PRIMARY KEY (external_id_hash);
ALTER TABLE ONLY public.deleted_keys
    ADD CONSTRAINT deleted_keys_pkey PRIMARY KEY (key_hash, kind);
ALTER TABLE ONLY public.dismissals
    ADD CONSTRAINT dismissals_pkey PRIMARY KEY (user_id, target_id);
ALTER TABLE ONLY public.event_log
    ADD CONSTRAINT event_log_pkey PRIMARY KEY (one_row);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.feed_marks
    ADD CONSTRAINT feed_marks_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.feedline_migrations
    ADD CONSTRAINT feedline_migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.follow_requests
    ADD CONSTRAINT follow_requests_pkey PRIMARY KEY (follower_id, target_id);
ALTER TABLE ONLY public.follows
    ADD CONSTRAINT follows_pkey PRIMARY KEY (follower_id, target_id);
ALTER TABLE public.follows
    ADD CONSTRAINT follows_target_kind_check CHECK ((target_kind = ANY (ARRAY['user'::public.kind, 'question'::public.kind, 'topic'::public.kind]))) NOT VALID;
ALTER TABLE ONLY public.former_mentions
    ADD CONSTRAINT former_mentions_pkey PRIMARY KEY (post_id, user_id);
ALTER TABLE ONLY public.generation
    ADD CONSTRAINT generation_pkey PRIMARY KEY (one_row);
ALTER TABLE ONLY public.likes
    ADD CONSTRAINT likes_pkey PRIMARY KEY (user_id, post_id);
ALTER TABLE ONLY public.list_versions
    ADD CONSTRAINT list_versions_pkey PRIMARY KEY (owner_id, list);
ALTER TABLE ONLY public.mutes
    ADD CONSTRAINT mutes_pkey PRIMARY KEY (user_id, target_id);
ALTER TABLE ONLY public.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.post_tiers
    ADD CONSTRAINT post_tiers_pkey PRIMARY KEY (topic_id, tier, created_ms, post_id);
ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.pulled
    ADD CONSTRAINT pulled_pkey PRIMARY KEY (source_id);
ALTER TABLE ONLY public.readers
    ADD CONSTRAINT readers_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_target_id_key UNIQUE (target_id);
ALTER TABLE ONLY public.reposts
    ADD CONSTRAINT reposts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reposts
    ADD CONSTRAINT reposts_user_id_post_id_key UNIQUE (user_id, post_id);
ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.search_entries
    ADD CONSTRAINT search_entries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.search_keys
    ADD CONSTRAINT search_keys_pkey PRIMARY KEY (kind, key, id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.topic_posts
    ADD CONSTRAINT topic_posts_pkey PRIMARY KEY (topic_id, kind, created_ms, post_id);
ALTER TABLE ONLY public.topics
    ADD CONSTRAINT topics_external_id_key UNIQUE (external_id);
ALTER TABLE ONLY public.topics
    ADD CONSTRAINT topics_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.undelivered
    ADD CONSTRAINT undelivered_pkey PRIMARY KEY (post_id, source_id);
ALTER TABLE ONLY public.unnumbered_events
    ADD CONSTRAINT unnumbered_events_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_external_id_key UNIQUE (external_id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_handle_key_key UNIQUE (handle_key);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
CREATE INDEX blocks_by_target ON public.blocks USING btree (target_id);
CREATE INDEX changes_by_xid ON public.changes USING btree (xid);
CREATE INDEX complaints_by_report ON public.complaints USING btree (report_id, created_ms, reporter_id);
CREATE INDEX dismissals_by_target ON public.dismissals USING btree (target_id);
CREATE INDEX follow_requests_by_target ON public.follow_requests USING btree (target_id, created_ms, follower_id);
CREATE INDEX follows_by_follower ON public.follows USING btree (follower_id, target_kind, created_ms, target_id);
CREATE INDEX follows_by_target ON public.follows USING btree (target_id, created_ms, follower_id);
CREATE INDEX likes_by_post_and_time ON public.likes USING btree (post_id, created_ms, user_id);
CREATE INDEX likes_by_user_and_time ON public.likes USING btree (user_id, created_ms, post_id);
CREATE INDEX mutes_by_target ON public.mutes USING btree (target_id);
CREATE INDEX notification_acts_by_actor ON public.notification_acts USING btree (actor_id, notification_id);
CREATE UNIQUE INDEX notification_acts_by_comment ON public.notification_acts USING btree (comment_id, notification_id) WHERE (comment_id IS NOT NULL);
CREATE INDEX notification_acts_latest ON public.notification_acts USING btree (notification_id, acted_ms, comment_id, actor_id) WHERE (NOT superseded);
CREATE INDEX notification_acts_of_actor ON public.notification_acts USING btree (notification_id, actor_id, superseded, acted_ms, comment_id);
CREATE INDEX notifications_by_recipient ON public.notifications USING btree (recipient_id, updated_ms, id);
CREATE INDEX notifications_by_subject_and_read ON public.notifications USING btree (subject_id, COALESCE(read_ms, '9223372036854775807'::bigint));
CREATE UNIQUE INDEX notifications_one_unread_each ON public.notifications USING btree (subject_id, kind, recipient_id) WHERE (read_ms IS NULL);
CREATE INDEX notifications_unread_summaries ON public.notifications USING btree (recipient_id, updated_ms, id) INCLUDE (subject_id, actor_count, latest_actor_id, latest_comment_id) WHERE (read_ms IS NULL);
CREATE INDEX posts_by_author ON public.posts USING btree (author_id, created_ms, id) INCLUDE (kind);
CREATE INDEX posts_by_author_and_kind ON public.posts USING btree (author_id, kind, created_ms, id);
CREATE UNIQUE INDEX posts_by_idempotency_key ON public.posts USING btree (author_id, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE UNIQUE INDEX posts_by_import_key ON public.posts USING btree (import_key, kind) WHERE (import_key IS NOT NULL);
CREATE INDEX posts_by_kind ON public.posts USING btree (kind, created_ms, id);
CREATE INDEX posts_by_reply_to ON public.posts USING btree (reply_to_id, created_ms, id) WHERE (reply_to_id IS NOT NULL);
CREATE INDEX posts_by_subject ON public.posts USING btree (subject_id, created_ms, id) INCLUDE (kind, author_id) WHERE (subject_id IS NOT NULL);
CREATE INDEX posts_by_time_with_sources ON public.posts USING btree (created_ms, id) INCLUDE (kind, author_id, subject_id, topic_ids);
CREATE INDEX posts_hidden ON public.posts USING btree (id) WHERE is_hidden;
CREATE INDEX posts_top_level ON public.posts USING btree (subject_id, created_ms, id) WHERE ((subject_id IS NOT NULL) AND (reply_to_id IS NULL));
CREATE INDEX pulled_by_tick ON public.pulled USING btree (tick);
CREATE INDEX reports_by_time ON public.reports USING btree (created_ms, id);
CREATE INDEX reposts_by_post ON public.reposts USING btree (post_id, created_ms, id) INCLUDE (user_id);
CREATE INDEX reposts_by_user ON public.reposts USING btree (user_id, created_ms, id) INCLUDE (post_id);
CREATE INDEX river_job_args_index ON public.river_job USING gin (args);
CREATE INDEX river_job_kind ON public.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);
CREATE INDEX search_entries_by_followers ON public.search_entries USING btree (kind, followers DESC, id) INCLUDE (words);
CREATE INDEX search_entries_unindexed ON public.search_entries USING btree (id) WHERE (unindexed IS NOT NULL);
CREATE INDEX sessions_by_user ON public.sessions USING btree (user_id);
CREATE INDEX undelivered_by_transaction ON public.undelivered USING btree (queued_by);
CREATE INDEX users_deleted ON public.users USING btree (id) WHERE deleted;
CREATE INDEX users_restricted ON public.users USING btree (id) INCLUDE (is_suspended) WHERE (is_private OR is_suspended);
CREATE INDEX users_suspended ON public.users USING btree (id) WHERE is_suspended;
CREATE TRIGGER copy_subject BEFORE INSERT ON public.posts FOR EACH ROW WHEN (((new.subject_id IS NOT NULL) AND (new.subject_author_id IS NULL))) EXECUTE FUNCTION public.copy_subject();
CREATE TRIGGER index_delete AFTER DELETE ON public.posts FOR EACH ROW WHEN ((old.topic_ids IS NOT NULL)) EXECUTE FUNCTION public.index_topic_posts();
CREATE TRIGGER index_insert AFTER INSERT ON public.posts FOR EACH ROW WHEN ((new.topic_ids IS NOT NULL)) EXECUTE FUNCTION public.index_topic_posts();
CREATE TRIGGER index_update AFTER UPDATE OF topic_ids ON public.posts FOR EACH ROW WHEN ((new.topic_ids IS DISTINCT FROM old.topic_ids)) EXECUTE FUNCTION public.index_topic_posts();
CREATE TRIGGER log_delete AFTER DELETE ON public.posts REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_delete AFTER DELETE ON public.reposts REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_delete AFTER DELETE ON public.sessions REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_delete AFTER DELETE ON public.topics REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_delete AFTER DELETE ON public.users REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_hidden_delete AFTER DELETE ON public.posts FOR EACH ROW WHEN (old.is_hidden) EXECUTE FUNCTION public.log_changed_comments();
CREATE TRIGGER log_hiding AFTER UPDATE OF is_hidden ON public.posts FOR EACH ROW WHEN ((old.is_hidden <> new.is_hidden)) EXECUTE FUNCTION public.log_changed_comments();
CREATE TRIGGER log_late AFTER INSERT OR UPDATE ON public.undelivered FOR EACH ROW WHEN ((new.created_ms < (new.queued_ms - 30000))) EXECUTE FUNCTION public.log_late_post();
CREATE TRIGGER log_update AFTER UPDATE ON public.posts REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_update AFTER UPDATE ON public.sessions REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_update AFTER UPDATE ON public.topics REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_update AFTER UPDATE ON public.users REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_write AFTER UPDATE ON public.generation FOR EACH ROW EXECUTE FUNCTION public.log_changed_reader();
CREATE TRIGGER log_write AFTER INSERT OR UPDATE ON public.readers FOR EACH ROW EXECUTE FUNCTION public.log_changed_reader();
CREATE TRIGGER search_add AFTER INSERT ON public.topics REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.add_search_entries();
CREATE TRIGGER search_add AFTER INSERT ON public.users REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION public.add_search_entries();
CREATE TRIGGER search_drop AFTER DELETE ON public.topics FOR EACH ROW EXECUTE FUNCTION public.drop_search_entry();
CREATE TRIGGER search_drop AFTER UPDATE OF deleted ON public.users FOR EACH ROW WHEN (new.deleted) EXECUTE FUNCTION public.drop_search_entry();
CREATE TRIGGER search_recount AFTER UPDATE OF follower_count ON public.topics FOR EACH ROW WHEN ((new.follower_count <> old.follower_count)) EXECUTE FUNCTION public.recount_search_entry();
CREATE TRIGGER search_recount AFTER UPDATE OF follower_count ON public.users FOR EACH ROW WHEN ((new.follower_count <> old.follower_count)) EXECUTE FUNCTION public.recount_search_entry();
CREATE TRIGGER search_rename AFTER UPDATE OF name ON public.topics FOR EACH ROW WHEN ((new.name <> old.name)) EXECUTE FUNCTION public.rename_search_entry();
CREATE TRIGGER search_rename AFTER UPDATE OF handle, name ON public.users FOR EACH ROW WHEN (((new.handle <> old.handle) OR (new.name <> old.name))) EXECUTE FUNCTION public.rename_search_entry();
CREATE TRIGGER summarize_delete AFTER DELETE ON public.notification_acts REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.summarize_changed_acts();
CREATE TRIGGER summarize_insert AFTER INSERT ON public.notification_acts REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.summarize_changed_acts();
CREATE TRIGGER tier_delete AFTER DELETE ON public.posts FOR EACH ROW WHEN (((old.kind <> 'comment'::public.kind) AND (((old.like_count + old.comment_count) + old.repost_count) > 0))) EXECUTE FUNCTION public.index_post_tiers();
CREATE TRIGGER tier_insert AFTER INSERT ON public.posts FOR EACH ROW WHEN (((new.kind <> 'comment'::public.kind) AND (((new.like_count + new.comment_count) + new.repost_count) > 0))) EXECUTE FUNCTION public.index_post_tiers();
CREATE TRIGGER tier_update AFTER UPDATE OF like_count, comment_count, repost_count, topic_ids ON public.posts FOR EACH ROW WHEN ((new.kind <> 'comment'::public.kind)) EXECUTE FUNCTION public.index_post_tiers();
ALTER TABLE ONLY public.complaints
    ADD CONSTRAINT complaints_report_id_fkey FOREIGN KEY (report_id) REFERENCES public.reports(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.notification_acts
    ADD CONSTRAINT notification_acts_comment_id_fkey FOREIGN KEY (comment_id) REFERENCES public.posts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.notification_acts
    ADD CONSTRAINT notification_acts_notification_id_fkey FOREIGN KEY (notification_id) REFERENCES public.notifications(id) ON DELETE CASCADE;
