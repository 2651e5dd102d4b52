-- no transaction

-- These find the comments of a thread that a viewer cannot see, without reading the others.
DROP INDEX CONCURRENTLY IF EXISTS posts_hidden_by_subject;

CREATE INDEX CONCURRENTLY posts_hidden_by_subject ON posts (subject_id) WHERE is_hidden;

DROP INDEX CONCURRENTLY IF EXISTS posts_by_subject_and_author;

CREATE INDEX CONCURRENTLY posts_by_subject_and_author ON posts (subject_id, author_id) WHERE subject_id IS NOT NULL;
