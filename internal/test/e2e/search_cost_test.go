package e2e

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestSearchOfCommonWordsThatRarelyMeetReadsLittle(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	s.Exec(t, `INSERT INTO users (handle, handle_key, name)
		SELECT 'h' || n, 'h' || n, (ARRAY['Maria Garcia', 'James Li', 'Mark Jameson'])[1 + n % 3] FROM generate_series(1, 9000) n`)
	userWithName(s, "both", "Maria James")
	userWithName(s, "long", "Li Maria de la Santa Cruz y Ortega")
	require.NoError(t, s.App.Store.Discovery.IndexSearch(t.Context()))
	s.Vacuum(t, "search_entries", "search_keys")

	for text, want := range map[string][]string{
		"garcia james": {}, "james maria": {"both"}, "maria li": {"long"}, "l g": {}, "mark garcia maria": {},
	} {
		search := func() { assert.Equal(t, want, handlesFound(s.Anonymous(), text, 10), text) }
		search()
		assert.Less(t, s.Buffers(t, search), 100, "%s: every word is in 3,000 names", text)
	}
}

func TestSearchEqualsPlainSQL(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	// Names have one to eight words, of so few letters that many start alike.
	s.Exec(t, `SELECT setseed(0.25);
		INSERT INTO users (handle, handle_key, follower_count, name) SELECT 'h' || n, 'h' || n, floor(random() * 20), (
			SELECT string_agg(translate(left(md5(random()::text), 1 + floor(random() * 5)::int), '0123456789abcdef', 'aaaabbbbccccdddd'), ' ')
			FROM generate_series(0, n % 8))
		FROM generate_series(1, 1500) n`)
	require.NoError(t, s.App.Store.Discovery.IndexSearch(t.Context()))

	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		words := make([]string, 1+random.IntN(5))
		for i := range words {
			for range 1 + random.IntN(3) {
				words[i] += string(rune('a' + random.IntN(4)))
			}
		}
		want := s.Column(t, `SELECT handle FROM users WHERE ' ' || name LIKE ALL (ARRAY(SELECT '% ' || unnest($1::text[]) || '%'))
			ORDER BY follower_count DESC, id LIMIT 10`, words)
		require.Equal(t, strings.Join(want, " "), strings.Join(handlesFound(s.Anonymous(), strings.Join(words, " "), 10), " "), words)
	}
}

func TestAnUpgradeIndexesNamesAndRanksAgain(t *testing.T) {
	t.Parallel()
	storage := apptest.EmptyStorage(t)
	upgradeRestore(t, storage, upgradeRead(t, filepath.Join(upgradeReleases, "d37bc95", "database.sql")))
	storage.Exec(t, `
		INSERT INTO users (handle, handle_key, name) VALUES ('sean', 'sean', 'O’Neill');
		UPDATE search_entries SET unindexed = NULL, words = E' sean\t o''neill\t neill\t', keys = '{neill,o''neill,sean}' WHERE unindexed[1] = 'sean';
		INSERT INTO search_keys SELECT id, kind, unnest(keys) FROM search_entries WHERE 'neill' = ANY (keys);
		INSERT INTO posts (kind, author_id, content, comment_count) SELECT 'blog', id, 'praised', 1 FROM users WHERE handle = 'sean';
		INSERT INTO posts (kind, author_id, content, subject_id) SELECT 'comment', author_id, 'text', id FROM posts WHERE content = 'praised';
		UPDATE users SET comment_count = 1 WHERE handle = 'sean'`)

	s := storage.Start(t, "--no-workers")
	assert.Zero(t, s.Count(t, "search_entries WHERE unindexed IS NOT NULL"))
	assert.Equal(t, []string{"sean"}, handlesFound(s.Anonymous(), "oneill sean", 10))
	assert.Zero(t, s.Count(t, `post_tiers JOIN posts ON id = post_id WHERE content = 'praised'`))
	requireCheckPasses(t, s.Storage)
}
