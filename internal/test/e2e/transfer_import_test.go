package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

func importFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func runTransfer(t *testing.T, s *apptest.Storage, args ...string) string {
	t.Helper()
	status, output := s.Run(args...)
	require.Zero(t, status, output)
	return output
}

// stallImportAt holds a user's row, as a slow write would. await returns once an import waits for it.
func stallImportAt(t *testing.T, s *apptest.Storage, externalID string) (await, release func()) {
	t.Helper()
	tx, err := s.DB.Begin(t.Context())
	require.NoError(t, err)
	release = func() { _ = tx.Rollback(context.Background()) }
	t.Cleanup(release)
	_, err = tx.Exec(t.Context(), `SELECT FROM users WHERE external_id = $1 FOR UPDATE`, externalID)
	require.NoError(t, err)
	return func() {
		apptest.Eventually(t, "the import waits", func() bool {
			return s.Count(t, `pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))`, int(tx.Conn().PgConn().PID())) > 0
		})
	}, release
}

func TestImportShowsAtOnceOnARunningServer(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, writer := s.User("reader"), s.User("writer")
	writer.Blog("native")
	const followers = `query($id: ID) { user(id: $id) { followers { nodes { id } } } }`
	for i, file := range [][]string{
		{"follows", "reader writer\nreader other\n"},
		{"blogs", "id,author,title,content,created_at\n1,writer,Old,,2020-01-01\n2,other,Tied,,2020-01-01\n3,stranger,Unseen,,\n"},
		{"questions", "author,title,content\nother,Why?,\n"},
		{"comments", "author,subject,content\nwriter,3,Seen\n"},
	} {
		s.Warm(reader, apptest.Vars{})
		reader.Must(followers, apptest.Vars{"id": writer.ID})
		output := runTransfer(t, s.Storage, "import", file[0], importFile(t, file[1]))
		assert.Regexp(t, `^Reading .*columns .*\nImported \d+ \w+ from .*\.\n$`, output)
		feed := reader.Scroll("cursor", 2)
		assert.Equal(t, s.Oracle(t, reader.ID), feed)
		assert.Len(t, feed, []int{1, 3, 4, 5}[i])
		assert.Equal(t, reader.ID, reader.Must(followers, apptest.Vars{"id": writer.ID}).Get("user.followers.nodes.0.id").String())
	}
	status, output := s.Run("import", "likes", importFile(t, "user,post,reaction\nreader,1,meh\n"))
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "line 2, column reaction: reaction must be one of like, love, laugh")
	runTransfer(t, s.Storage, "--reactions=star,like,love", "import", "likes", importFile(t, "user,post,reaction\nreader,1,Love\nwriter,1,\nother,1,like\n"))
	runTransfer(t, s.Storage, "import", "bookmarks", importFile(t, "user_id,post_id\nreader,1\n"))
	assert.JSONEq(t, `[{"viewerReaction": "love", "reactions": [{"reaction": "like"}, {"reaction": "love"}, {"reaction": "star"}]}]`,
		reader.Must(`{ viewer { bookmarks { nodes { viewerReaction reactions { reaction } } } } }`).Get("viewer.bookmarks.nodes").Raw)
	apptest.Eventually(t, "the counts show", func() bool {
		return writer.Must(`{ viewer { followerCount commentCount } }`).Get("viewer.@values").Raw == "[1,1]"
	})
	s.AwaitJobs(t)
	assert.Zero(t, s.Count(t, `notifications`))
	runTransfer(t, s.Storage, "check")
}

func TestAUserWhomWhereLeavesOutIsNotCreatedByALaterFile(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	users := importFile(t, "id,is_deleted\nkept,no\ngone,yes\nlater,yes\nsynced,yes\n")
	runTransfer(t, s.Storage, "import", "users", users, "--where", "is_deleted=no")
	assert.Contains(t, runTransfer(t, s.Storage, "import", "blogs", importFile(t, "id,author,content,mentions\n1,gone,x,\n2,kept,x,later\n")), "skipped 1 row")
	assert.Contains(t, runTransfer(t, s.Storage, "import", "likes", importFile(t, "user,post\nkept,1\ngone,2\n")), "skipped 2 rows")
	assert.Equal(t, 1, s.Count(t, `users`))

	runTransfer(t, s.Storage, "import", "users", importFile(t, "id\nlater\n"))
	s.Service().Must(`mutation { sync(changes: [{user: {externalId: "synced", input: {}}}]) { changed } }`)
	assert.Contains(t, runTransfer(t, s.Storage, "import", "follows", importFile(t, "later kept\nsynced kept\ngone kept\n")), "Imported 2 follows")
}

func TestImportHeedsWhatUsersDoWhileItRuns(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	s.User("first")
	a, b, c, leaver := s.User("a"), s.User("b"), s.User("c"), s.User("leaver")
	file := importFile(t, "first a\na b\nb c\nc b\na leaver\nleaver a\nc a\n")
	await, release := stallImportAt(t, s.Storage, "first")
	var importing sync.WaitGroup
	importing.Go(func() {
		status, output := s.Run("import", "follows", file)
		assert.Zero(t, status, output)
	})
	await()
	a.Act("follow", b.ID)
	b.Act("block", c.ID)
	leaver.Act("deleteAccount", leaver.ID)
	release()
	importing.Wait()

	assert.Equal(t, []string{"first>a", "a>b", "c>a"}, s.Column(t, `
		SELECT concat(a.external_id, '>', b.external_id) FROM follows
		LEFT JOIN users a ON a.id = follower_id LEFT JOIN users b ON b.id = target_id ORDER BY follower_id`))
	s.AwaitJobs(t)
	runTransfer(t, s.Storage, "check")
}

func TestWritesGoOnDuringALargeImport(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	const users = 300
	var file strings.Builder
	for i := range users * users {
		fmt.Fprintf(&file, "u%d u%d\n", i/users, i%users)
	}
	a, b, path := s.User("u150"), s.User("u299"), importFile(t, file.String())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		status, output := s.Run("import", "follows", path)
		assert.Zero(t, status, output)
	}()
	for running := true; running; {
		select {
		case <-ended:
			running = false
		default:
		}
		for _, mutation := range []string{"unfollow", "follow"} {
			// On an overloaded machine a write may time out. It must not fail in any other way.
			assert.Contains(t, []string{"", "UNAVAILABLE"}, a.Do(apptest.ActQuery(mutation), apptest.Vars{"id": b.ID}).Code())
		}
	}
	assert.Equal(t, users*(users-1), s.Count(t, `follows`))
	assert.Zero(t, s.Count(t, `users WHERE follower_count <> $1 OR followed_user_count <> $1`, users-1))
	assert.NotContains(t, s.Log(), "deadlock")
}

func TestAKilledImportIsFinishedByRunningItAgain(t *testing.T) {
	t.Parallel()
	const rows = 6_000 // more than the first transaction takes
	for kind, c := range map[string]struct{ header, row, last, table string }{
		"follows": {"follower,followee\n", "u%d,star\n", "u6000,last\n", "follows"},
		"blogs":   {"author,title,content\n", "star,Post %d,\n", "last,Post,\n", "posts"},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := apptest.NewStorage(t)
			var file strings.Builder
			for i := 1; i < rows; i++ {
				fmt.Fprintf(&file, c.row, i)
			}
			path := importFile(t, c.header+file.String()+c.last)
			runTransfer(t, s, "import", "users", importFile(t, "id\nlast\n"))
			await, release := stallImportAt(t, s, "last")
			command := exec.Command(testenv.Binary(t), append(s.Flags(), "import", kind, path)...)
			require.NoError(t, command.Start())
			testenv.Guard(t, command.Process)
			await()
			require.NoError(t, command.Process.Kill())
			require.Error(t, command.Wait())
			release()
			before := s.Count(t, c.table)
			require.Positive(t, before)
			require.Less(t, before, rows)

			runTransfer(t, s, "import", kind, path)
			assert.Equal(t, rows, s.Count(t, c.table))
			assert.Contains(t, runTransfer(t, s, "import", kind, path), "skipped 6,000 duplicates")
			assert.Equal(t, s.Count(t, `follows`), s.Count(t, `users, generate_series(1, follower_count)`))
		})
	}
}

func TestImportFlags(t *testing.T) {
	t.Parallel()
	s := apptest.NewStorage(t)
	file := importFile(t, "qui;suit;le\nZo\xeb;b;01/02/2024 08:00\n")
	flags := []string{"--encoding", "windows-1252", "--columns", "follower=qui,followee=suit,created_at=le", "--date-order", "dmy"}
	for i := 0; i < len(flags); i += 2 {
		status, output := s.Run(append([]string{"import", "follows", file}, flags[:i]...)...)
		assert.Equal(t, 1, status)
		assert.Contains(t, output, flags[i], "the message names the flag that is needed next")
	}
	runTransfer(t, s, append([]string{"import", "follows", file, "--timezone", "+08:00", "--undirected"}, flags...)...)
	assert.Equal(t, []string{"Zoë 1706745600000", "b 1706745600000"},
		s.Column(t, `SELECT external_id || ' ' || f.created_ms FROM follows f JOIN users u ON u.id = follower_id ORDER BY u.id`))

	for want, args := range map[string][]string{
		"cannot open missing.csv": {"follows", "missing.csv"},
		"is a folder":             {"follows", t.TempDir()},
		"not a finished export":   {"all", t.TempDir()},
		"only for follows":        {"users", file, "--undirected"},
		"--timezone Mars is not":  {"follows", file, "--timezone", "Mars"},
	} {
		status, output := s.Run(append([]string{"import"}, args...)...)
		assert.Equal(t, 1, status)
		assert.Contains(t, output, want)
	}
}
