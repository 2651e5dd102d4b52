package transfer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/transfer"
)

func TestDemoLoadsOnceAndAddsUp(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	for _, want := range []bool{true, false} {
		loaded, err := transfer.LoadDemo(t.Context(), d.store, "hash")
		require.NoError(t, err)
		assert.Equal(t, want, loaded)
	}
	has, err := transfer.HasDemo(t.Context(), d.store)
	require.NoError(t, err)
	assert.True(t, has)
	d.requireExactCounts()
	assert.Equal(t, []string{"demo"}, d.texts(`SELECT handle FROM users WHERE password_hash IS NOT NULL`))
	assert.Empty(t, d.texts(`SELECT handle FROM users WHERE bio NOT LIKE '%Generated%'`))
	assert.Empty(t, d.texts(`SELECT id FROM posts WHERE created_ms > now_ms() OR author_id NOT IN (SELECT id FROM users)`))
	assert.NotEmpty(t, d.texts(`SELECT created_ms FROM posts GROUP BY 1 HAVING count(*) > 1`))
	assert.ElementsMatch(t, []string{"follow", "comment", "like"},
		d.texts(`SELECT DISTINCT kind FROM notifications n JOIN notification_acts ON notification_id = n.id`))
	assert.Equal(t, []string{"hermit"}, d.texts(`SELECT handle FROM users WHERE is_private`))
	assert.Empty(t, d.texts(`SELECT id FROM posts WHERE 0 = ANY (mention_ids || topic_ids) OR '{}' IN (mention_ids, topic_ids)`))
	assert.Equal(t, []string{"(6,5,6,4)"}, d.texts(`
		SELECT ((SELECT count(*) FROM topics), count(reply_to_id), count(mention_ids), sum(repost_count)) FROM posts`))
	assert.Empty(t, d.texts(`SELECT name FROM topics
		WHERE (SELECT count(*) FROM topic_posts WHERE topic_id = topics.id) < 5 OR description NOT LIKE '%Generated%'`))
	assert.Empty(t, d.texts(`SELECT name FROM groups WHERE description NOT LIKE '%Generated%'`))
	assert.Equal(t, []string{"true"}, d.texts(`SELECT nextval('ids') > max(id) FROM posts`))
}

func TestAUserCalledDemoIsNotTheDemo(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.exec(`INSERT INTO users (handle, handle_key, password_hash) VALUES ('demo', 'demo', 'hash')`)
	has, err := transfer.HasDemo(t.Context(), d.store)
	require.NoError(t, err)
	assert.False(t, has)
}
