package repair

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// listedTopicsSQL is the topics, the group and the lists of labels under which a row p of posts should be listed. Topic 0 has every post.
const listedTopicsSQL = `array_remove(0::bigint || ARRAY(SELECT id FROM topics WHERE id = ANY (p.topic_ids)) || p.group_id, NULL)
	|| label_lists(ARRAY[p.author_id, p.subject_id, p.group_id] || p.topic_ids, p.labels, p.image_urls)`

// WrongTopicEntries returns the ids of the posts that the lists of topics lack, have wrong, or should not
// have. It passes over a deleted topic, whose list a job clears.
func (s *Store) WrongTopicEntries(ctx context.Context) ([]social.ID, error) {
	return db.Query[social.ID](ctx, s.db.Untimed(), `
		SELECT DISTINCT post_id FROM (
			SELECT unnest(`+listedTopicsSQL+`) AS topic_id, kind, created_ms, id AS post_id, `+rule.CircleSQL+` AS own_lane FROM posts p
		) expected FULL JOIN (
			SELECT * FROM topic_posts WHERE topic_id <= 0 OR topic_id IN (SELECT id FROM topics UNION ALL SELECT id FROM groups UNION ALL SELECT id FROM uncleared WHERE kind = 'group')
		) stored USING (topic_id, kind, created_ms, post_id, own_lane)
		WHERE expected.post_id IS NULL OR stored.post_id IS NULL OR lane NOT IN (0, own_lane) ORDER BY 1`, nil)
}

// RebuildTopicEntries makes some posts' entries in the lists of topics afresh.
func (s *Store) RebuildTopicEntries(ctx context.Context, posts []social.ID) error {
	return s.rebuild(ctx, posts,
		`SELECT FROM posts WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR SHARE`,
		`DELETE FROM topic_posts WHERE post_id = ANY (@ids::bigint[])`,
		`SET LOCAL enable_seqscan = off`,
		`SELECT list_post(`+listedTopicsSQL+`, id, kind, `+rule.CircleSQL+`, created_ms) FROM posts p WHERE id = ANY (@ids::bigint[])`)
}
