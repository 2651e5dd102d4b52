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
    'comment'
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
CREATE FUNCTION public.now_ms() RETURNS bigint
    LANGUAGE sql
    AS $$SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint$$;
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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.blocks (
    user_id bigint NOT NULL,
    target_id bigint NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL
);
CREATE TABLE public.changes (
    xid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    id bigint NOT NULL,
    topic text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', vacuum_truncate='false');
CREATE TABLE public.deleted_identities (
    external_id_hash bytea NOT NULL,
    deleted_ms bigint NOT NULL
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
    comment_count integer DEFAULT 0 NOT NULL
)
WITH (fillfactor='85');
CREATE VIEW public.deleted_users AS
 SELECT users.id
   FROM public.users
  WHERE users.deleted;
CREATE TABLE public.feedline_migrations (
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.follows (
    follower_id bigint NOT NULL,
    target_id bigint NOT NULL,
    created_ms bigint DEFAULT public.now_ms() NOT NULL,
    target_kind public.kind NOT NULL,
    CONSTRAINT follows_target_kind_check CHECK ((target_kind = ANY (ARRAY['user'::public.kind, 'question'::public.kind])))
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
    acted_ms bigint NOT NULL
);
CREATE TABLE public.notifications (
    id bigint DEFAULT nextval('public.ids'::regclass) NOT NULL,
    recipient_id bigint NOT NULL,
    kind text NOT NULL,
    subject_id bigint NOT NULL,
    subject_kind public.kind NOT NULL,
    updated_ms bigint DEFAULT public.now_ms() NOT NULL,
    read_ms bigint,
    CONSTRAINT notifications_kind_check CHECK ((kind = ANY (ARRAY['follow'::text, 'comment'::text, 'like'::text])))
);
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
CREATE TABLE public.sessions (
    id bigint DEFAULT nextval('public.ids'::regclass) NOT NULL,
    user_id bigint NOT NULL,
    secret_hash bytea NOT NULL,
    expires_ms bigint NOT NULL
);
CREATE TABLE public.undelivered (
    source_id bigint NOT NULL,
    post_id bigint NOT NULL,
    created_ms bigint NOT NULL,
    kind public.kind NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='500', vacuum_truncate='false');
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
INSERT INTO public.blocks VALUES (1, 5, 1798180827656);
INSERT INTO public.changes VALUES ('2017', 0, 'readers');
INSERT INTO public.changes VALUES ('2085', 2, 'sessions');
INSERT INTO public.changes VALUES ('2089', 1, 'users');
INSERT INTO public.changes VALUES ('2147', 0, 'readers');
INSERT INTO public.changes VALUES ('2153', 3, 'users');
INSERT INTO public.changes VALUES ('2153', 1, 'users');
INSERT INTO public.changes VALUES ('2153', 1, 'readers');
INSERT INTO public.changes VALUES ('2155', 4, 'users');
INSERT INTO public.changes VALUES ('2155', 1, 'users');
INSERT INTO public.changes VALUES ('2155', 1, 'readers');
INSERT INTO public.changes VALUES ('2158', 6, 'users');
INSERT INTO public.changes VALUES ('2158', 1, 'users');
INSERT INTO public.changes VALUES ('2158', 1, 'readers');
INSERT INTO public.changes VALUES ('2162', 9, 'posts');
INSERT INTO public.changes VALUES ('2162', 1, 'users');
INSERT INTO public.changes VALUES ('2162', 1, 'readers');
INSERT INTO public.changes VALUES ('2169', 1, 'users');
INSERT INTO public.changes VALUES ('2169', 3, 'users');
INSERT INTO public.changes VALUES ('2169', 3, 'readers');
INSERT INTO public.changes VALUES ('2171', 8, 'posts');
INSERT INTO public.changes VALUES ('2188', 1, 'readers');
INSERT INTO public.changes VALUES ('2190', 1, 'readers');
INSERT INTO public.changes VALUES ('2190', 5, 'readers');
INSERT INTO public.changes VALUES ('2196', 8, 'posts');
INSERT INTO public.changes VALUES ('2196', 3, 'users');
INSERT INTO public.changes VALUES ('2214', 17, 'posts');
INSERT INTO public.changes VALUES ('2224', 1, 'users');
INSERT INTO public.changes VALUES ('2224', 6, 'users');
INSERT INTO public.changes VALUES ('2224', 6, 'readers');
INSERT INTO public.changes VALUES ('2229', 9, 'posts');
INSERT INTO public.changes VALUES ('2249', 9, 'posts');
INSERT INTO public.changes VALUES ('2249', 1, 'users');
INSERT INTO public.changes VALUES ('2250', 9, 'posts');
INSERT INTO public.changes VALUES ('2251', 3, 'users');
INSERT INTO public.changes VALUES ('2251', 4, 'users');
INSERT INTO public.changes VALUES ('2251', 4, 'readers');
INSERT INTO public.changes VALUES ('2252', 6, 'users');
INSERT INTO public.deleted_identities VALUES ('\x1185f37d33b0f89e331f101a51bb8e51165c7efda15950b86a3ebcbb363f898e', 1798180828718);
INSERT INTO public.feedline_migrations VALUES ('0001_initial.sql', '2026-12-25 06:40:24.571937+00');
INSERT INTO public.follows VALUES (1, 3, 1798180826745, 'user');
INSERT INTO public.follows VALUES (1, 4, 1798180826830, 'user');
INSERT INTO public.follows VALUES (1, 6, 1798180826949, 'user');
INSERT INTO public.follows VALUES (1, 9, 1798180827077, 'question');
INSERT INTO public.follows VALUES (3, 1, 1798180827250, 'user');
INSERT INTO public.follows VALUES (6, 1, 1798180828094, 'user');
INSERT INTO public.follows VALUES (4, 3, 1798180828679, 'user');
INSERT INTO public.generation VALUES (true, '46516b40', '510b3339', '13de0c20faffe5f390a09e3dc5a6826ce8716b2f/01b6f32589452ae2a7e5da67ad42f9480c2acb24 1798180798.405771 20158 20443');
INSERT INTO public.likes VALUES (3, 8, 1798180827316);
INSERT INTO public.likes VALUES (6, 9, 1798180828238);
INSERT INTO public.likes VALUES (1, 9, 1798180828641);
INSERT INTO public.list_versions VALUES (4, 'followers', 1);
INSERT INTO public.list_versions VALUES (6, 'followers', 1);
INSERT INTO public.list_versions VALUES (1, 'followed-users', 3);
INSERT INTO public.list_versions VALUES (9, 'followers', 1);
INSERT INTO public.list_versions VALUES (1, 'followed-questions', 1);
INSERT INTO public.list_versions VALUES (3, 'followed-users', 1);
INSERT INTO public.list_versions VALUES (4, 'outbox', 1);
INSERT INTO public.list_versions VALUES (6, 'outbox', 1);
INSERT INTO public.list_versions VALUES (1, 'followers', 2);
INSERT INTO public.list_versions VALUES (6, 'followed-users', 1);
INSERT INTO public.list_versions VALUES (3, 'outbox', 3);
INSERT INTO public.list_versions VALUES (1, 'outbox', 2);
INSERT INTO public.list_versions VALUES (9, 'outbox', 1);
INSERT INTO public.list_versions VALUES (3, 'followers', 2);
INSERT INTO public.list_versions VALUES (4, 'followed-users', 1);
INSERT INTO public.mutes VALUES (1, 4, 1798180827616);
INSERT INTO public.notification_acts VALUES (10, 1, NULL, 1798180826745);
INSERT INTO public.notification_acts VALUES (11, 1, NULL, 1798180826830);
INSERT INTO public.notification_acts VALUES (12, 1, NULL, 1798180826949);
INSERT INTO public.notification_acts VALUES (13, 1, NULL, 1798180827077);
INSERT INTO public.notification_acts VALUES (14, 3, NULL, 1798180827250);
INSERT INTO public.notification_acts VALUES (15, 3, NULL, 1798180827316);
INSERT INTO public.notification_acts VALUES (19, 3, 17, 1798180827832);
INSERT INTO public.notification_acts VALUES (20, 6, NULL, 1798180828094);
INSERT INTO public.notification_acts VALUES (21, 6, NULL, 1798180828238);
INSERT INTO public.notifications VALUES (10, 3, 'follow', 3, 'user', 1798180827398, NULL);
INSERT INTO public.notifications VALUES (11, 4, 'follow', 4, 'user', 1798180827421, NULL);
INSERT INTO public.notifications VALUES (12, 6, 'follow', 6, 'user', 1798180827440, NULL);
INSERT INTO public.notifications VALUES (13, 3, 'follow', 9, 'question', 1798180827466, NULL);
INSERT INTO public.notifications VALUES (14, 1, 'follow', 1, 'user', 1798180827498, 1798180827567);
INSERT INTO public.notifications VALUES (15, 1, 'like', 8, 'blog', 1798180827521, 1798180827567);
INSERT INTO public.notifications VALUES (19, 1, 'comment', 8, 'blog', 1798180828374, NULL);
INSERT INTO public.notifications VALUES (20, 1, 'follow', 1, 'user', 1798180828426, NULL);
INSERT INTO public.notifications VALUES (21, 3, 'like', 9, 'question', 1798180828465, NULL);
INSERT INTO public.posts VALUES (7, 'blog', 3, NULL, 1577934245000, NULL, 0, 0, 0, 'Imported', 'Text', '{}', NULL, NULL, 'id:1');
INSERT INTO public.posts VALUES (16, 'blog', 4, NULL, 1798180827766, NULL, 0, 0, 0, 'muted', 'muted', '{}', NULL, NULL, NULL);
INSERT INTO public.posts VALUES (8, 'blog', 1, NULL, 1798180826549, NULL, 1, 1, 0, 'Über 世界', 'two
lines, ''quoted''', '{https://example.com/a.png}', '{"a":[true,null],"z":1}', 'once', NULL);
INSERT INTO public.posts VALUES (17, 'comment', 3, 8, 1798180827832, 1798180828013, 0, 0, 0, '', 'edited', '{}', NULL, NULL, NULL);
INSERT INTO public.posts VALUES (18, 'blog', 6, NULL, 1798180828036, NULL, 0, 0, 0, 'deleted', 'deleted', '{}', NULL, NULL, NULL);
INSERT INTO public.posts VALUES (22, 'blog', 3, NULL, 1798180828501, NULL, 0, 0, 0, 'half delivered', 'half delivered', '{}', NULL, NULL, NULL);
INSERT INTO public.posts VALUES (23, 'comment', 1, 9, 1798180828568, NULL, 0, 0, 0, '', 'undelivered', '{}', NULL, NULL, NULL);
INSERT INTO public.posts VALUES (9, 'question', 3, NULL, 1798180826672, NULL, 2, 1, 1, 'Why?', '', '{}', NULL, NULL, NULL);
INSERT INTO public.pulled VALUES (1, 1, 9);
INSERT INTO public.pulled VALUES (4, 1, 17);
INSERT INTO public.pulled VALUES (3, 2, 19);
INSERT INTO public.pulled VALUES (6, 1, 20);
INSERT INTO public.readers VALUES (3, 8, '-infinity');
INSERT INTO public.readers VALUES (1, 14, '-infinity');
INSERT INTO public.readers VALUES (5, 15, '-infinity');
INSERT INTO public.readers VALUES (6, 16, '-infinity');
INSERT INTO public.readers VALUES (4, 21, '-infinity');
INSERT INTO public.river_job VALUES (15, 'available', 0, 10000, NULL, '2026-12-25 06:40:28.508476+00', NULL, '2026-12-25 06:40:28.508476+00', 1, '{"post": {"id": 22, "kind": "blog", "time": 1798180828501, "author": 3}, "resume": {"id": 9007199254740991, "time": 9007199254740991}, "source": 3, "outboxVersion": 3}', NULL, NULL, 'deliver', '{}', 'bulk', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (16, 'available', 0, 10000, NULL, '2026-12-25 06:40:28.58519+00', NULL, '2026-12-25 06:40:28.58519+00', 1, '{"post": {"id": 23, "kind": "comment", "time": 1798180828568, "author": 1, "question": 9}, "source": 1, "outboxVersion": 2}', NULL, NULL, 'deliver', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (17, 'available', 0, 10000, NULL, '2026-12-25 06:40:28.590338+00', NULL, '2026-12-25 06:40:28.590338+00', 1, '{"post": {"id": 23, "kind": "comment", "time": 1798180828568, "author": 1, "question": 9}, "source": 9, "outboxVersion": 1}', NULL, NULL, 'deliver', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (18, 'available', 0, 10000, NULL, '2026-12-25 06:40:28.598251+00', NULL, '2026-12-25 06:40:28.598251+00', 1, '{"act": {"kind": "comment", "actor": 1, "comment": 23, "subject": {"id": 9, "kind": "question"}}}', NULL, NULL, 'notify', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (19, 'available', 0, 10000, NULL, '2026-12-25 06:40:28.642344+00', NULL, '2026-12-25 06:40:28.642344+00', 1, '{"act": {"kind": "like", "actor": 1, "subject": {"id": 9, "kind": "question"}}}', NULL, NULL, 'notify', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (20, 'available', 0, 10000, NULL, '2026-12-25 06:40:28.685049+00', NULL, '2026-12-25 06:40:28.685049+00', 1, '{"act": {"kind": "follow", "actor": 4, "subject": {"id": 3, "kind": "user"}}}', NULL, NULL, 'notify', '{}', 'quick', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (21, 'available', 0, 10000, NULL, '2026-12-25 06:40:28.723895+00', NULL, '2026-12-25 06:40:28.723895+00', 1, '{"user": 6}', NULL, NULL, 'clear_account', '{}', 'bulk', '{}', NULL, NULL);
INSERT INTO public.river_migration VALUES ('main', 1, '2026-12-25 06:40:24.636795+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2026-12-25 06:40:24.652608+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2026-12-25 06:40:24.7404+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2026-12-25 06:40:24.749594+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2026-12-25 06:40:24.7586+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2026-12-25 06:40:24.787421+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2026-12-25 06:40:24.812977+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2026-12-25 06:40:24.849925+00');
INSERT INTO public.sessions VALUES (2, 1, '\xc8a4ae1d9107ea855eb6f183d74e3b9495f53f7790bb2246fbd0eb355375e029', 4954372825914);
INSERT INTO public.undelivered VALUES (3, 22, 1798180828501, 'blog');
INSERT INTO public.undelivered VALUES (1, 23, 1798180828568, 'comment');
INSERT INTO public.undelivered VALUES (9, 23, 1798180828568, 'comment');
INSERT INTO public.users VALUES (5, 'blocked', 'user-q2egl3aiqe3g', 'user-q2egl3aiqe3g', '', NULL, NULL, NULL, 1798180826160, 0, false, 0, 0, 0, 0);
INSERT INTO public.users VALUES (1, NULL, 'ada', 'ada', 'Ada', 'https://example.com/ada.png', 'Generated', '$argon2id$v=19$m=19456,t=2,p=1$j78fyFlbwC4L03ud31iIiw$ka5SppQrFvTpDtYeVxHnf0thzx2+aGFWarofhkiCiCU', 1798180825915, 0, false, 2, 3, 1, 1);
INSERT INTO public.users VALUES (3, 'bo', 'user-ibuvbz5z5k2j', 'user-ibuvbz5z5k2j', '', NULL, NULL, NULL, 1798180826080, 0, false, 2, 1, 0, 1);
INSERT INTO public.users VALUES (4, 'muted', 'user-nxqzmidvjo2t', 'user-nxqzmidvjo2t', '', NULL, NULL, NULL, 1798180826113, 0, false, 1, 1, 0, 0);
INSERT INTO public.users VALUES (6, NULL, '', NULL, '', NULL, NULL, NULL, 1798180826188, 0, true, 1, 1, 0, 0);
SELECT pg_catalog.setval('public.ids', 23, true);
SELECT pg_catalog.setval('public.river_job_id_seq', 21, true);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
SELECT pg_catalog.setval('public.ticks', 21, true);
ALTER TABLE ONLY public.blocks
    ADD CONSTRAINT blocks_pkey PRIMARY KEY (user_id, target_id);
ALTER TABLE ONLY public.deleted_identities
    ADD CONSTRAINT deleted_identities_pkey PRIMARY KEY (external_id_hash);
ALTER TABLE ONLY public.feedline_migrations
    ADD CONSTRAINT feedline_migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.follows
    ADD CONSTRAINT follows_pkey PRIMARY KEY (follower_id, target_id);
ALTER TABLE ONLY public.generation
    ADD CONSTRAINT generation_pkey PRIMARY KEY (one_row);
ALTER TABLE ONLY public.likes
    ADD CONSTRAINT likes_pkey PRIMARY KEY (user_id, post_id);
ALTER TABLE ONLY public.list_versions
    ADD CONSTRAINT list_versions_pkey PRIMARY KEY (owner_id, list);
ALTER TABLE ONLY public.mutes
    ADD CONSTRAINT mutes_pkey PRIMARY KEY (user_id, target_id);
ALTER TABLE ONLY public.notification_acts
    ADD CONSTRAINT notification_acts_comment_id_key UNIQUE (comment_id);
ALTER TABLE ONLY public.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.posts
    ADD CONSTRAINT posts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.pulled
    ADD CONSTRAINT pulled_pkey PRIMARY KEY (source_id);
ALTER TABLE ONLY public.readers
    ADD CONSTRAINT readers_pkey PRIMARY KEY (user_id);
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
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.undelivered
    ADD CONSTRAINT undelivered_pkey PRIMARY KEY (post_id, source_id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_external_id_key UNIQUE (external_id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_handle_key_key UNIQUE (handle_key);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
CREATE INDEX blocks_by_target ON public.blocks USING btree (target_id);
CREATE INDEX changes_by_xid ON public.changes USING btree (xid);
CREATE INDEX follows_by_follower ON public.follows USING btree (follower_id, target_kind, created_ms, target_id);
CREATE INDEX follows_by_target ON public.follows USING btree (target_id, created_ms, follower_id);
CREATE INDEX likes_by_post ON public.likes USING btree (post_id);
CREATE INDEX mutes_by_target ON public.mutes USING btree (target_id);
CREATE INDEX notification_acts_by_actor ON public.notification_acts USING btree (actor_id, notification_id);
CREATE INDEX notification_acts_by_notification ON public.notification_acts USING btree (notification_id, actor_id);
CREATE INDEX notifications_by_recipient ON public.notifications USING btree (recipient_id, updated_ms, id);
CREATE INDEX notifications_by_subject ON public.notifications USING btree (subject_id);
CREATE UNIQUE INDEX notifications_one_unread ON public.notifications USING btree (subject_id, kind) WHERE (read_ms IS NULL);
CREATE INDEX notifications_unread ON public.notifications USING btree (recipient_id, updated_ms, id) WHERE (read_ms IS NULL);
CREATE INDEX posts_by_author ON public.posts USING btree (author_id, created_ms, id) INCLUDE (kind);
CREATE UNIQUE INDEX posts_by_idempotency_key ON public.posts USING btree (author_id, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE UNIQUE INDEX posts_by_import_key ON public.posts USING btree (import_key, kind) WHERE (import_key IS NOT NULL);
CREATE INDEX posts_by_kind ON public.posts USING btree (kind, created_ms, id);
CREATE INDEX posts_by_subject ON public.posts USING btree (subject_id, created_ms, id) INCLUDE (kind, author_id) WHERE (subject_id IS NOT NULL);
CREATE INDEX posts_by_time ON public.posts USING btree (created_ms, id) INCLUDE (kind, author_id, subject_id);
CREATE INDEX pulled_by_tick ON public.pulled USING btree (tick);
CREATE INDEX river_job_args_index ON public.river_job USING gin (args);
CREATE INDEX river_job_kind ON public.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);
CREATE INDEX sessions_by_user ON public.sessions USING btree (user_id);
CREATE INDEX users_deleted ON public.users USING btree (id) WHERE deleted;
CREATE TRIGGER log_delete AFTER DELETE ON public.posts REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_delete AFTER DELETE ON public.sessions REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_delete AFTER DELETE ON public.users REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_update AFTER UPDATE ON public.posts REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_update AFTER UPDATE ON public.sessions REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_update AFTER UPDATE ON public.users REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION public.log_changed_rows();
CREATE TRIGGER log_write AFTER UPDATE ON public.generation FOR EACH ROW EXECUTE FUNCTION public.log_changed_reader();
CREATE TRIGGER log_write AFTER INSERT OR UPDATE ON public.readers FOR EACH ROW EXECUTE FUNCTION public.log_changed_reader();
ALTER TABLE ONLY public.notification_acts
    ADD CONSTRAINT notification_acts_comment_id_fkey FOREIGN KEY (comment_id) REFERENCES public.posts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.notification_acts
    ADD CONSTRAINT notification_acts_notification_id_fkey FOREIGN KEY (notification_id) REFERENCES public.notifications(id) ON DELETE CASCADE;
