package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const searchUsers = `query($text: String!, $first: Int) { searchUsers(text: $text, first: $first) { handle } }`

func handlesFound(c *apptest.Client, text string, first int) []string {
	return apptest.Strings(c.Must(searchUsers, vars{"text": text, "first": first}).Get("searchUsers.#.handle"))
}

func userWithName(s *apptest.Server, handle, name string) *apptest.Client {
	user := s.User(handle)
	user.Must(`mutation($in: UpdateProfileInput!) { updateProfile(input: $in) { __typename } }`, vars{"in": vars{"handle": handle, "name": name}})
	return user
}

// withAndWithoutIndex checks twice: while the names wait for the index, and once they are in it.
func withAndWithoutIndex(t *testing.T, s *apptest.Server, check func()) {
	t.Helper()
	check()
	require.NoError(t, s.App.Store.Discovery.IndexSearch(t.Context()))
	require.Zero(t, s.Count(t, `search_entries WHERE unindexed IS NOT NULL`))
	check()
}

func TestSearchFindsNamesInAnyScript(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	nobody := s.Anonymous()
	for handle, name := range map[string]string{
		"ming": "北京的王小明", "h1": "Zoë Smith", "h2": "Иван Орлов", "a_b": `100% O'Brien\`, "axb": "1000", "h3": strings.Repeat("ﷺ", 100),
		"h4": "Sean O’Neill", "h5": "田中 太郎", "h6": "サクラ", "h7": "علي كريم",
	} {
		userWithName(s, handle, name)
	}
	withAndWithoutIndex(t, s, func() {
		for text, want := range map[string]string{
			"小明": "ming", "zoe": "h1", "SMITH z": "h1", "орл": "h2", "a_": "a_b", "100%": "a_b", `o'brien\`: "a_b", "@AXB": "axb",
			"oneill": "h4", "o'neill s": "h4", "neill": "h4", "田中太郎": "h5", "太郎 田中": "h5", "さくら": "h6", "ｻｸﾗ": "h6", "علی کریم": "h7",
			"%": "", "_": "", `\`: "", "'": "", "oe": "", "": "", " \u200b": "", strings.Repeat("明", 100): "",
		} {
			assert.Equal(t, want, strings.Join(handlesFound(nobody, text, 10), " "), text)
		}
	})
	requireRefused(t, nobody.Do(searchUsers, vars{"text": strings.Repeat("x", 101)}), "BAD_USER_INPUT", "text")
	requireRefused(t, nobody.Do(searchUsers, vars{"text": "a\x00"}), "BAD_USER_INPUT", "text")
	requireRefused(t, nobody.Do(searchUsers, vars{"text": "a", "first": 101}), "BAD_USER_INPUT", "first")
}

func TestSearchOrderFollowsEveryChange(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	viewer, fan := userWithName(s, "viewer", ""), userWithName(s, "fan", "")
	plain, star, friend, exact := userWithName(s, "plain", "Ann A"), userWithName(s, "star", "Ann B"), userWithName(s, "friend", "Ann C"), userWithName(s, "Ann", "")
	viewer.Act("follow", friend.ID)
	fan.Act("follow", star.ID)
	plain.Act("follow", star.ID)
	requireOrder := func(want ...string) {
		t.Helper()
		withAndWithoutIndex(t, s, func() {
			for first := range len(want) + 2 {
				require.Equal(t, want[:min(first, len(want))], handlesFound(viewer, "ann", first))
			}
		})
	}
	requireOrder("Ann", "friend", "star", "plain")
	assert.Equal(t, []string{"star", "friend", "plain"}, handlesFound(s.Service(), "an", 3))

	exact.Act("block", viewer.ID)
	viewer.Act("mute", friend.ID)
	requireOrder("star", "plain")
	star.Must(`mutation { updateProfile(input: {name: "Bea"}) { __typename } }`)
	requireOrder("plain")
	assert.Equal(t, []string{"star"}, handlesFound(viewer, "bea", 10))

	plain.Act("deleteAccount", plain.ID)
	assert.Empty(t, handlesFound(viewer, "ann", 10))
	assert.Zero(t, s.Count(t, `search_keys WHERE id = $1`, apptest.Number(plain.ID))+s.Count(t, `search_entries WHERE id = $1`, apptest.Number(plain.ID)))
}

func TestSearchTopics(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	viewer, fan := s.User("viewer"), s.User("fan")
	plain, popular, followed, exact := s.Topic("cafe-1"), s.Topic("7"), s.Topic("cafeteria"), s.Topic("cafe")
	s.Service().Must(`mutation { upsertTopic(externalId: "7", input: {name: "Le Café"}) { __typename } }`)
	viewer.Act("follow", followed)
	fan.Act("follow", popular)
	userWithName(s, "cafe", "").Act("follow", popular)
	found := func() []string {
		return apptest.Strings(viewer.Must(`{ searchTopics(text: "cafe") { id } }`).Get("searchTopics.#.id"))
	}
	withAndWithoutIndex(t, s, func() { assert.Equal(t, []string{exact, followed, popular, plain}, found()) })
	s.Service().Must(apptest.RemoveQuery, vars{"target": vars{"id": popular}})
	assert.Equal(t, []string{exact, followed, plain}, found())
	assert.Zero(t, s.Count(t, `search_keys WHERE id = $1`, apptest.Number(popular)))
}

func TestSearchOfAnImportReadsLittle(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	var file strings.Builder
	file.WriteString("id,handle,name\n")
	for i := range 12_000 {
		fmt.Fprintf(&file, "%[1]d,h%[1]d,%[2]s Number%[1]d\n", i, []string{"Ada", "Émile"}[i/11_700])
	}
	runTransfer(t, s.Storage, "import", "users", importFile(t, file.String()))
	require.Zero(t, s.Count(t, `search_entries WHERE unindexed IS NOT NULL`))
	s.User("1").Act("follow", s.User("11999").ID)
	s.Vacuum(t, "search_entries", "search_keys")

	// These are too many to read at first, and the last in a walk from the most followed.
	assert.Equal(t, []string{"h11999", "h11700", "h11701"}, handlesFound(s.Anonymous(), "emile", 3))
	for text, want := range map[string][]string{"n": {"h11999", "h0", "h1"}, "ada number7777": {"h7777"}, "zz": {}} {
		search := func() { assert.Equal(t, want, handlesFound(s.Anonymous(), text, 3)) }
		assert.Less(t, s.Buffers(t, search), 100, text)
	}
}

func TestSearchCatchesUpWithoutWorkers(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	s.Exec(t, `INSERT INTO users (handle, handle_key, name) SELECT 'h' || n, 'h' || n, 'Name' || n || 'x' FROM generate_series(1, 1500) n`)
	assert.Equal(t, []string{"h1200"}, handlesFound(s.Anonymous(), "name1200x", 10))

	s.Start(t)
	userWithName(s, "late", "")
	apptest.Eventually(t, "a worker has indexed the name", func() bool { return s.Count(t, `search_keys WHERE key = 'late'`) == 1 })
}
