package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/test/apptest"
)

const reactQuery = `mutation($id: ID!, $reaction: String) { it: like(postId: $id, reaction: $reaction) { changed post { viewerReaction } } }`

func react(c *apptest.Client, post string, reaction any) gjson.Result {
	return c.Must(reactQuery, vars{"id": post, "reaction": reaction}).Get("it")
}

// reactionsOf returns a post's reactions as "name count", and requires that they add up to its likes.
func reactionsOf(t *testing.T, c *apptest.Client, post string) (counts []string) {
	t.Helper()
	node := c.Must(`query($id: ID!) { node(id: $id) { ... on Post { likeCount reactions { reaction count } } } }`, vars{"id": post}).Get("node")
	var total int64
	for _, r := range node.Get("reactions").Array() {
		counts, total = append(counts, r.Get("reaction").String()+" "+r.Get("count").Raw), total+r.Get("count").Int()
	}
	require.Equal(t, node.Get("likeCount").Int(), total)
	return counts
}

const likersQuery = `query($id: ID!, $reaction: String) { node(id: $id) { ... on Post { likers(reaction: $reaction) { nodes { id } edges { cursor } } } } }`

func likersOf(c *apptest.Client, post string, reaction any) gjson.Result {
	return c.Must(likersQuery, vars{"id": post, "reaction": reaction}).Get("node.likers")
}

// eventsOf returns a path, such as "reaction", of each event of some kinds.
func eventsOf(s *apptest.Server, path string, kinds ...string) []string {
	return apptest.Strings(s.Service().Must(`query($kinds: [EventKind!]) { events(kinds: $kinds, first: 100) {
		nodes { kind reaction actor { id } subject { id type externalId } recipient { id } } } }`, vars{"kinds": kinds}).Get("events.nodes.#." + path))
}

func TestAReactionIsALikeWithAName(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author, a, b, c := s.User("author"), namedUser(s, "A"), s.User("b"), s.User("c")
	blog := author.Blog("text")
	assert.Empty(t, reactionsOf(t, a, blog))

	assert.Equal(t, "like", react(a, blog, nil).Get("post.viewerReaction").String())
	s.Work()
	author.Must(`mutation { markNotificationsRead { viewer { id } } }`)
	place := likersOf(a, blog, nil).Get("edges.0.cursor").String()

	assert.JSONEq(t, `{"changed": true, "post": {"viewerReaction": "wow"}}`, react(a, blog, "wow").Raw)
	assert.JSONEq(t, `{"changed": false, "post": {"viewerReaction": "wow"}}`, react(a, blog, "wow").Raw)
	assert.JSONEq(t, `{"changed": false, "post": {"viewerReaction": "wow"}}`, react(a, blog, nil).Raw, "a like without a name keeps it")
	assert.Equal(t, place, likersOf(a, blog, "wow").Get("edges.0.cursor").String(), "it keeps its time")
	assert.Empty(t, s.TakeJobs(), "nobody is notified again")

	react(b, blog, "wow")
	react(c, blog, "like")
	assert.Equal(t, []string{"wow 2", "like 1"}, reactionsOf(t, s.Anonymous(), blog))
	assert.Equal(t, []string{b.ID, a.ID}, apptest.Strings(likersOf(a, blog, "wow").Get("nodes.#.id")))
	assert.Equal(t, []string{c.ID}, apptest.Strings(likersOf(a, blog, "like").Get("nodes.#.id")))
	assert.Empty(t, likersOf(a, blog, "sad").Get("nodes").Array())
	assert.Equal(t, []string{"like", "wow", "wow", "like"}, eventsOf(s, "reaction", "LIKED"))

	a.Act("unlike", blog)
	assert.Equal(t, []string{"like 1", "wow 1"}, reactionsOf(t, a, blog))
	s.Service().Act("deleteAccount", b.ID)
	s.Work()
	assert.Equal(t, []string{"like 1"}, reactionsOf(t, a, blog))
	requireCheckPasses(t, s.Storage)

	s.Exec(t, `UPDATE posts SET reaction_counts = '{"sad": 1}'`)
	status, output := s.Run("check", "--repair")
	assert.Contains(t, output, "the reaction index is wrong", status)
	requireCheckPasses(t, s.Storage)
}

func TestAnUnknownReactionIsRefusedWithThoseThatAreTaken(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--reactions", "👍,yum")
	user := s.User("user")
	blog := user.Blog("text")
	assert.Equal(t, []string{"👍", "yum"}, apptest.Strings(s.Anonymous().Must(`{ reactions }`).Get("reactions")))
	for _, name := range []string{"like", "", "YUM"} {
		for _, query := range []string{reactQuery, likersQuery} {
			reply := user.Do(query, vars{"id": blog, "reaction": name})
			requireRefused(t, reply, "BAD_USER_INPUT", "reaction")
			assert.Contains(t, reply.Get("errors.0.message").String(), "👍, yum")
		}
	}
	target := vars{"id": blog}
	assert.Equal(t, []string{"BAD_USER_INPUT reaction", "BAD_USER_INPUT reaction"}, syncAll(s,
		relationChange("LIKE", "user", target, true, vars{"reaction": "like"}), relationChange("REPOST", "user", target, true, vars{"reaction": "yum"})))
	assert.Empty(t, reactionsOf(t, user, blog))

	for _, names := range []string{"a,a", "a, b", strings.Repeat("a", 51)} {
		status, output := s.Run("check", "--reactions", names)
		assert.NotZero(t, status)
		assert.Contains(t, output, "FEEDLINE_REACTIONS")
	}
}

func TestReactionsKeepTheirNamesWhenTheListChanges(t *testing.T) {
	t.Parallel()
	storage := apptest.EmptyStorage(t)
	before := storage.Start(t, "--reactions", "star,meh")
	a, b, c := before.User("a"), before.User("b"), before.User("c")
	blog := a.Blog("text")
	react(a, blog, nil)
	react(b, blog, "meh")
	require.Equal(t, 1, storage.Count(t, `likes WHERE reaction = ''`), "it is stored as the likes of earlier releases are")

	after := before.Start(t, "--reactions", "heart")
	react(c.On(after.Endpoint), blog, nil)
	reader := after.Anonymous()
	assert.Equal(t, []string{"heart 1", "meh 1", "star 1"}, reactionsOf(t, reader, blog))
	for name, user := range map[string]*apptest.Client{"star": a, "meh": b, "heart": c} {
		assert.Equal(t, []string{user.ID}, apptest.Strings(likersOf(reader, blog, name).Get("nodes.#.id")))
	}
}

func TestSyncedReactionsEndTheSameInEitherOrder(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	user := s.User("user")
	for _, days := range [][]int{{1, 2}, {2, 1}} {
		blog := user.Blog("text")
		for _, n := range days {
			syncAll(s, relationChange("LIKE", "user", vars{"id": blog}, true, vars{"reaction": []string{"", "love", "sad"}[n], "asOf": day(n)}))
		}
		assert.Equal(t, []string{"sad 1"}, reactionsOf(t, user, blog))
	}
}

func TestConcurrentReactionsAddUp(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	blog, names := s.User("author").Blog("text"), []string{"like", "love", "sad"}
	users := make([]*apptest.Client, 12)
	for i := range users {
		users[i] = s.User(fmt.Sprint("user", i))
	}
	inParallel(t, 5*len(users), func(i int) (apptest.Reply, error) {
		return users[i%len(users)].Try(reactQuery, vars{"id": blog, "reaction": names[i/5%3]})
	})
	assert.NotEmpty(t, reactionsOf(t, users[0], blog))
	assert.Equal(t, len(users), s.Count(t, "likes"))
	requireCheckPasses(t, s.Storage)
}

func TestReactionsAndBookmarksCostNoStatementBeyondLikes(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	for range 20 {
		blog := author.Blog("text")
		react(reader, blog, "love")
		reader.Switch("setBookmark", blog, true)
	}
	s.Work()
	s.Warm(reader, nil)
	statements := func(fields string) int {
		return len(s.Statements(func() { reader.Must(`{ feed { nodes { ` + fields + ` } } }`) }))
	}
	assert.Equal(t, statements("viewerHasLiked"), statements("viewerHasLiked reactions { reaction count } viewerReaction viewerHasBookmarked"))
}

func TestARareReactionIsListedWithoutReadingTheOthers(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	a, b := s.User("a"), s.User("b")
	blog := a.Blog("text")
	react(a, blog, "sad")
	react(b, blog, nil)
	s.Exec(t, `INSERT INTO likes (user_id, post_id, reaction) SELECT -i, $1, 'love' FROM generate_series(1, 20000) i`, apptest.Number(blog))
	s.Vacuum(t, "likes")
	for name, user := range map[string]*apptest.Client{"sad": a, "like": b} {
		assert.Less(t, s.Buffers(t, func() {
			require.Equal(t, []string{user.ID}, apptest.Strings(likersOf(a, blog, name).Get("nodes.#.id")))
		}), 40)
	}
}
