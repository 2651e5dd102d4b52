-- Deleting never reveals: the comments under a deleted post stay out of sight unless everyone could see
-- that post. A row names such a post, or a deleted user and with them all their posts.
ALTER TABLE closed_authors RENAME TO closed_roots;

-- Cached comments no longer hold a copy of whether their subject is hidden.
DROP TRIGGER log_hiding ON posts;
DROP TRIGGER log_hidden_delete ON posts;
DROP FUNCTION log_changed_comments;

-- An account that is still being cleared has not yet lost its blocks.
INSERT INTO closed_roots SELECT id FROM deleted_users WHERE EXISTS (SELECT FROM blocks WHERE user_id = id) ON CONFLICT DO NOTHING;
