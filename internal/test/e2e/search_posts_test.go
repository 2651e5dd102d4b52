package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const searchPosts = `query($text: String!, $first: Int = 100, $after: String, $kinds: [PostKind!]) {
	searchPosts(text: $text, first: $first, after: $after, kinds: $kinds) { nodes { id } pageInfo { endCursor hasNextPage } } }`

func postsFound(c *apptest.Client, text string, more ...vars) []string {
	return apptest.Strings(c.Must(searchPosts, merged(vars{"text": text}, more)).Get("searchPosts.nodes.#.id"))
}

func TestSearchFindsWordsAndPhrasesInAnyScript(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author := s.User("author")
	cases := []struct {
		title, content string
		finds, misses  []string
	}{
		{"Crème Brûlée", "Recipe for the #weekend, don’t burn it", []string{"CREME brulee", "brûlée recipe", `"creme brulee"`, "weekend", "#Recipe", "don't", `"burn`},
			[]string{"crem", `"brulee creme"`, `"brulee recipe"`, "creme cake", "%", "cr_me", ".", `""`, " "}},
		{"", "東京都に行きました。京の町", []string{"東京", "京都", "都に行き", "町", "東京 マシタ"}, []string{"東都", "た京", "都東"}},
		{"", "ฉันชอบกินข้าวผัด", []string{"กินข้าว", "ชอบ"}, []string{"ข้าวกิน"}},
		{"", "서울에서 만나요", []string{"서울", "만나"}, []string{"서우"}},
		{"", "Привет, Ёжик! STRASSE مَرْحَبًا", []string{"привет ежик", "straße", "مرحبا"}, []string{"приве"}},
		{"", "New Brand™ iPhoneケース🔥", []string{"brand", "iphone", "ケース", "🔥"}, []string{"phone", "💧"}},
		{"", strings.Repeat("x", 5000) + strings.Repeat(" filler", 6000) + " last words", []string{`"last words"`}, []string{"xxx", `"words last"`}},
	}
	var ids []string
	for _, c := range cases {
		ids = append(ids, author.Publish(vars{"title": map[bool]any{true: c.title}[c.title != ""], "content": c.content}))
	}
	s.IndexPosts()
	for i, c := range cases {
		for _, text := range c.finds {
			assert.Equal(t, []string{ids[i]}, postsFound(s.Anonymous(), text), text)
		}
		for _, text := range c.misses {
			assert.Empty(t, postsFound(s.Anonymous(), text), text)
		}
	}
	requireRefused(t, author.Do(searchPosts, vars{"text": strings.Repeat("a", 101)}), "BAD_USER_INPUT", "text")

	author.Edit(ids[0], vars{"title": "Tarte Tatin"})
	assert.Empty(t, postsFound(author, "creme"), "before the index knows of the edit")
	s.IndexPosts()
	assert.Equal(t, ids[:1], postsFound(author, "tarte recipe", vars{"kinds": []string{"BLOG"}}))
	assert.Empty(t, postsFound(author, "tarte", vars{"kinds": []string{"QUESTION"}}))
	author.Act("deletePost", ids[0])
	assert.Zero(t, s.Count(t, `post_terms WHERE terms LIKE '%tarte%'`))

	s.IndexPosts()
	s.Exec(t, `DELETE FROM post_terms WHERE post_id = $1`, apptest.Number(ids[1]))
	s.Exec(t, `UPDATE post_terms SET terms = ' wrong ' WHERE post_id = $1`, apptest.Number(ids[2]))
	s.Exec(t, `INSERT INTO post_terms VALUES ($1, 0, ' left over ')`, apptest.Number(ids[0]))
	assert.Contains(t, runTransfer(t, s.Storage, "check", "--repair"), "Differences repaired: 3.")
	requireCheckPasses(t, s.Storage)
}

func TestSearchPagesThroughOldMatchesPastThoseOutOfSight(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, open, muted := s.User("reader"), s.User("open"), s.User("muted")
	reader.Act("mute", muted.ID)
	// Every 97th post matches, at a time that is not in the order of the ids. Some posts are long enough to end a batch.
	s.Exec(t, `INSERT INTO posts (kind, author_id, content, created_ms, audience)
		SELECT 'blog', CASE WHEN n % 3 = 0 THEN $1::bigint ELSE $2 END, CASE WHEN n % 97 = 0 THEN 'needle' WHEN n % 100 = 0 THEN repeat('hay ', 12000) ELSE 'hay' END,
			n * 7919 % 1000, CASE WHEN n % 4 = 0 THEN 'author' END
		FROM generate_series(1, 1500) n`, apptest.Number(muted.ID), apptest.Number(open.ID))
	s.IndexPosts()
	require.Equal(t, 1500, s.Count(t, "post_terms"))

	var found []string
	for args := (vars{"text": "needle", "first": 2}); ; {
		page := reader.Must(searchPosts, args).Get("searchPosts")
		if found = append(found, apptest.Strings(page.Get("nodes.#.id"))...); !page.Get("pageInfo.hasNextPage").Bool() {
			break
		}
		require.Len(t, page.Get("nodes").Array(), 2)
		args["after"] = page.Get("pageInfo.endCursor").String()
	}
	require.Equal(t, s.Column(t, `SELECT 'blog_' || id FROM posts WHERE content = 'needle' AND audience IS NULL AND author_id = $1
		ORDER BY created_ms DESC, id DESC`, apptest.Number(open.ID)), found)
	require.Greater(t, len(found), 5)
}

func TestWorkersIndexOldPostsAfterAnUpgradeAndThenNewOnes(t *testing.T) {
	t.Parallel()
	storage := apptest.EmptyStorage(t)
	upgradeRestore(t, storage, upgradeRead(t, filepath.Join(upgradeReleases, "d37bc95", "database.sql")))
	runTransfer(t, storage, "migrate")
	require.Zero(t, storage.Count(t, "post_terms"), "the migration leaves that to workers")

	s := storage.Start(t)
	post := s.User("newcomer").Blog("freshly written")
	apptest.Eventually(t, "the new post is found", func() bool { return assert.ObjectsAreEqual([]string{post}, postsFound(s.Anonymous(), "freshly")) })
	apptest.Eventually(t, "every post is indexed", func() bool { return s.Count(t, "post_terms") == s.Count(t, "posts") })
	require.NotEmpty(t, postsThatPass(s.Service(), vars{"hasImages": true}))
	requireCheckPasses(t, storage)
}
