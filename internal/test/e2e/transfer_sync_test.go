package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func syncedBlog(id, author string, topics ...string) apptest.Vars {
	return apptest.Vars{"post": apptest.Vars{"kind": "BLOG", "externalId": id, "authorExternalId": author, "content": "live", "topicExternalIds": topics}}
}

func named(kind, externalID string) apptest.Vars {
	return apptest.Vars{"target": apptest.Vars{kind: externalID}}
}

// startImport runs an import, and returns a function that waits for its output.
func startImport(t *testing.T, s *apptest.Storage, kind, text string) (output func() string) {
	t.Helper()
	file, done := importFile(t, text), make(chan string, 1)
	go func() {
		status, output := s.Run("import", kind, file)
		assert.Zero(t, status, output)
		done <- output
	}()
	return func() string { return <-done }
}

func TestImportedTopicsReachFeedsAndRecordNoEvents(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, fan := s.User("reader"), s.User("fan")
	fan.Act("follow", reader.ID)
	s.AwaitJobs(t)
	const events = `{ events(first: 100) { nodes { id } } }`
	before := s.Service().Must(events).Raw
	for _, step := range []struct {
		kind, file string
		feed       int
	}{
		{"follows", "user_id,topic_id\nreader,shop\n", 0},
		{"blogs", "id,author,content,topics\n1,a,One,shop\n2,b,Two,shop|bar\n3,fan,Three,shop\n4,a,Four,bar\n", 3},
		{"likes", "user,post\nreader,1\n", 3},
		{"mutes", "muter,muted\nreader,b\n", 2},
		{"blocks", "blocker,blocked\nreader,fan\n", 1},
	} {
		s.Warm(reader, apptest.Vars{})
		runTransfer(t, s.Storage, "import", step.kind, importFile(t, step.file))
		feed := reader.Scroll("cursor", 2)
		assert.Equal(t, s.Oracle(t, reader.ID), feed)
		assert.Len(t, feed, step.feed, step.kind)
	}
	apptest.Eventually(t, "the counts show", func() bool {
		seen := reader.Must(`{ viewer { followerCount } feed { nodes { externalId likeCount viewerHasLiked } } }`)
		return seen.Get("[viewer.followerCount,feed.nodes.0.@values]").Raw == `[0,["1",1,true]]`
	})
	assert.JSONEq(t, before, s.Service().Must(events).Raw)
	reader.Act("unblock", fan.ID)
	assert.Empty(t, reader.Must(`{ notifications { nodes { id } } }`).Get("notifications.nodes").Array(), "the follow's notification went with it")
	runTransfer(t, s.Storage, "check")
}

func TestImportedRepostsAndRepliesShowOnARunningServer(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader := s.User("reader")
	reader.Act("follow", s.User("friend").ID)
	runTransfer(t, s.Storage, "import", "blogs", importFile(t, "id,author,content\n1,stranger,One\n"))
	const feed = `{ feed(includeReposts: true) { edges { repost { by { id } } node { repostCount
		... on Comment { replyCount replyTo { content } mentions { id } } } } } }`
	s.Warm(reader, apptest.Vars{})
	assert.Empty(t, reader.Must(feed).Get("feed.edges").Array())
	runTransfer(t, s.Storage, "import", "reposts", importFile(t, "user,post,date\nfriend,1,2020-01-01\n"))
	runTransfer(t, s.Storage, "import", "comments", importFile(t, "id,author,subject,reply_to,mentions,content\na,stranger,1,,,First\nb,friend,1,a,reader,Second\n"))
	assert.JSONEq(t, fmt.Sprintf(`[
		{"repost": null, "node": {"repostCount": 0, "replyCount": 0, "replyTo": {"content": "First"}, "mentions": [{"id": %q}]}},
		{"repost": {"by": {"id": %q}}, "node": {"repostCount": 1}}]`, reader.ID, s.User("friend").ID), reader.Must(feed).Get("feed.edges").Raw)
	runTransfer(t, s.Storage, "check")
}

func TestImportHeedsASyncThatCameAfterItsPlan(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	service := s.Service()
	s.User("first")
	await, release := stallImportAt(t, s.Storage, "first")
	output := startImport(t, s.Storage, "blogs", "id,author,content,topics\n1,first,file,shop\nboth,a,file,\ngone,a,file,\nnever,a,file,\n5,leaver,file,\n")
	await()
	service.Must(apptest.UpsertPostQuery, syncedBlog("both", "a"))
	service.Must(apptest.UpsertPostQuery, syncedBlog("gone", "a"))
	for _, target := range []apptest.Vars{named("blog", "gone"), named("blog", "never"), named("user", "leaver")} {
		service.Must(apptest.RemoveQuery, target)
	}
	release()
	assert.Regexp(t, `Imported 1 blog .* skipped 1 duplicate, 3 rows naming something deleted`, output())
	assert.Equal(t, []string{"id:1 file", "id:both live"}, s.Column(t, `SELECT import_key || ' ' || content FROM posts ORDER BY 1`))
}

// The import has looked for deletions, and is in the middle of its insert.
func TestARemovalDuringAnImportsInsertHolds(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	waitsFor := func(pid int) (waiter int) {
		apptest.Eventually(t, "one waits", func() bool {
			return s.DB.QueryRow(t.Context(), `SELECT pid FROM pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))`, pid).Scan(&waiter) == nil
		})
		return waiter
	}
	for _, c := range []struct{ name, ending string }{
		{"kept", `SELECT`},
		{"dropped", `DELETE FROM topics WHERE external_id = 'dropped'; INSERT INTO deleted_keys VALUES ('topic', sha256('dropped'))`},
	} {
		tx, err := s.DB.Begin(t.Context())
		require.NoError(t, err)
		t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
		_, err = tx.Exec(t.Context(), `INSERT INTO topics (external_id) VALUES ($1)`, c.name)
		require.NoError(t, err)
		output := startImport(t, s.Storage, "topics", fmt.Sprintf("id,name\n%[1]s,\nafter %[1]s,\n", c.name))
		importer := waitsFor(int(tx.Conn().PgConn().PID()))
		var removing sync.WaitGroup
		removing.Go(func() { s.Service().Do(apptest.RemoveQuery, named("topic", "after "+c.name)) })
		waitsFor(importer)
		_, err = tx.Exec(t.Context(), c.ending)
		require.NoError(t, err)
		require.NoError(t, tx.Commit(t.Context()))
		output()
		removing.Wait()
	}
	assert.Equal(t, []string{"kept"}, s.Column(t, `SELECT external_id FROM topics`))
}

func TestImportsAndALiveSyncOfTheSameRowsMakeOneOfEach(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	const rows, writers = 120, 4
	// row gives the ids of one row. Every third is removed by the sync, with its user and its topic.
	row := func(i int) (post, user, topic string) {
		return fmt.Sprint("p", i), fmt.Sprint("u", i), fmt.Sprint("t", i)
	}
	for _, phase := range []struct {
		kind, header, line string
		live               func(post, user, topic string) (string, apptest.Vars)
		removed            func(post, user, topic string) apptest.Vars
	}{
		{"blogs", "id,author,topics,content", "%s,%s,%s,file",
			func(p, u, t string) (string, apptest.Vars) { return apptest.UpsertPostQuery, syncedBlog(p, u, t) },
			func(p, _, _ string) apptest.Vars { return named("blog", p) }},
		{"follows", "unused,user_id,topic_id", "%s,fan %s,%s",
			func(_, u, t string) (string, apptest.Vars) {
				return apptest.SetFollowQuery, apptest.Vars{"user": "fan " + u, "target": apptest.Vars{"topic": t}}
			},
			func(_, _, t string) apptest.Vars { return named("topic", t) }},
		{"likes", "post,user,unused", "%s,liker %s,%s",
			func(p, u, _ string) (string, apptest.Vars) {
				return apptest.SetLikeQuery, apptest.Vars{"user": "liker " + u, "target": apptest.Vars{"blog": p}}
			},
			func(_, u, _ string) apptest.Vars { return named("user", "liker "+u) }},
	} {
		file := []string{phase.header}
		for i := range rows {
			post, user, topic := row(rows - 1 - i)
			file = append(file, fmt.Sprintf(phase.line, post, user, topic))
		}
		output := startImport(t, s.Storage, phase.kind, strings.Join(file, "\n"))
		var syncing sync.WaitGroup
		for writer := range writers {
			syncing.Go(func() {
				for i := writer; i < rows; i += writers {
					if i%2 == 0 {
						assert.Empty(t, s.Service().Do(phase.live(row(i))).Code())
					}
					if i%3 == 0 {
						assert.Empty(t, s.Service().Do(apptest.RemoveQuery, phase.removed(row(i))).Code())
					}
				}
			})
		}
		syncing.Wait()
		output()
	}
	s.AwaitJobs(t)
	for _, table := range []string{"posts", "topics", "follows", "likes", "users WHERE external_id LIKE 'liker%'"} {
		assert.Equal(t, rows*2/3, s.Count(t, table), table)
	}
	runTransfer(t, s.Storage, "check")
}

func TestExportOfOneUserHoldsTheirsAlone(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	ada, other, pest := s.User("ada"), s.User("secret-id"), s.User("pest")
	theirs := other.Blog("Not hers")
	ada.Comment(theirs, "Her comment")
	other.Comment(ada.Blog("Her blog"), "Not hers")
	ada.Act("like", theirs)
	ada.Act("follow", s.Topic("her shop"))
	other.Act("follow", s.Topic("Not hers"))
	ada.Act("mute", pest.ID)
	const report = `mutation($id: ID!, $reason: String!) { report(targetId: $id, reason: $reason) { changed } }`
	for _, target := range []string{pest.ID, ada.ID} {
		other.Must(report, apptest.Vars{"id": target, "reason": "Not hers"})
	}
	ada.Must(report, apptest.Vars{"id": pest.ID, "reason": "Her reason"})
	other.Act("mute", ada.ID)
	other.Act("block", ada.ID)
	club := other.Group("Her club", true, ada)
	other.Manage("ban", other.Group("Not hers", false, ada), ada.ID)
	other.Manage("ban", club, pest.ID)
	ada.Switch("setBookmark", ada.Question("Her question"), true)
	other.Switch("setBookmark", theirs, true)
	s.User(ada.ID) // an external id that looks like hers

	for _, id := range []string{"ada", ada.ID} {
		dir := filepath.Join(t.TempDir(), "out")
		assert.Contains(t, runTransfer(t, s.Storage, "export", "--user", id, dir), "Exported 1 user, 1 topic, 2 follows, 3 posts, 1 like, 0 reposts, 1 mute, 0 blocks, 1 group, 1 bookmark")
		files, err := filepath.Glob(filepath.Join(dir, "*"))
		require.NoError(t, err)
		var all strings.Builder
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			all.Write(text)
		}
		assert.Regexp(t, `(?s)"pest",user,"Her reason.*Her club.*"like".*Her comment.*Her blog.*her shop.*"ada"`, all.String())
		assert.NotRegexp(t, `Not hers|secret-id|password_hash|deleted_|group_bans|removed_members|report_id|evidence`, all.String())

		for want, args := range map[string][]string{
			"holds one user's data": {"import", "all", dir},
			"is part of an export":  {"import", "likes", filepath.Join(dir, "likes.csv")},
			"no user has the id":    {"export", "--user", "nobody", t.TempDir()},
			"--user is empty":       {"export", "--user", "", t.TempDir()},
			"--password-hashes":     {"export", "--user", id, "--password-hashes", t.TempDir()},
		} {
			status, output := s.Run(args...)
			assert.NotZero(t, status)
			assert.Contains(t, output, want)
		}
	}
}
