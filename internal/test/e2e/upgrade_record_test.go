package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/test/apptest"
)

var upgradeNewRelease = flag.String("record-release", "", "have TestUpgradeFromEachRelease store today's formats under this name")

const (
	upgradeCentury = 100 * 365 * 24 * time.Hour

	upgradeUserQuery = `{
		viewer {
			id externalId handle name avatarUrl bio createdAt followerCount followeeCount commentCount unreadNotificationCount
			followers { edges { cursor followedAt node { id } } }
			followees { edges { cursor followedAt node { id } } }
			questions: followees(kind: QUESTION) { totalCount nodes { id } }
			posts { nodes {
				id content metadata createdAt editedAt likeCount
				... on Blog { title imageUrls } ... on Question { title followerCount } ... on Comment { subject { id } }
				... on Commentable { commentCount comments { nodes { id } } }
			} }
		}
		feed { minTime offset edges { cursor node { id viewerHasLiked } } }
		notifications { edges { cursor node { id kind isRead updatedAt subject { id } comment { id } actors { id } } } }
		mutedUsers { nodes { id } } blockedUsers { nodes { id } }
	}`
	// It leaves out the ids and times of what the jobs make.
	upgradeAfterJobsQuery = `{ viewer { followerCount unreadNotificationCount } feed { nodes { id likeCount } } }`
	upgradeKeyedBlog      = `mutation { publishBlog(input: {title: "Über 世界", content: "two\nlines, 'quoted'", idempotencyKey: "once",
		imageUrls: ["https://example.com/a.png"], metadata: {z: 1, a: [true, null]}}) { blog { id } } }`
)

// upgradeWriteRelease stores today's schema, a generated database, its export, and today's answers from it.
func upgradeWriteRelease(t *testing.T, dir string) {
	server := apptest.Start(t, "--no-workers", "--fanout=pull")
	users, refused := upgradePopulate(t, server)
	ada := users[0]
	for _, table := range server.Column(t, `SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^river_'`) {
		require.NotZero(t, server.Count(t, table), "upgradePopulate must put a row into %s", table)
	}
	require.Equal(t, []string{"clear_account", "deliver", "notify"}, server.Column(t, `SELECT DISTINCT kind FROM river_job ORDER BY 1`))
	dump, err := exec.Command("pg_dump", "--inserts", "--no-owner", "--no-privileges", server.DatabaseURL).Output()
	require.NoError(t, err)
	// Out go psql's commands, comments, and a setting that PostgreSQL 14 does not have.
	dump = regexp.MustCompile(`(?m)^(\\.*|--.*|SET transaction_timeout.*|)\n`).ReplaceAll(dump, nil)

	export := filepath.Join(dir, "export")
	require.NoError(t, os.RemoveAll(export))
	runTransfer(t, server.Storage, "export", export, "--password-hashes")

	record := upgradeRecord{Migrations: upgradeMigrationSums(t)}
	ask := func(c *apptest.Client, query, code string) upgradeExchange {
		exchange := upgradeAsk(c, strings.Join(strings.Fields(query), " "))
		require.Equal(t, code, exchange.Code, query)
		return exchange
	}
	page := ada.Feed(apptest.Vars{"first": 2})
	for _, query := range []string{
		fmt.Sprintf(`{ feed(after: %q) { nodes { id } } }`, page.Cursors[1]),
		fmt.Sprintf(`{ feed(cursor: {minTime: %d, offset: %d}) { nodes { id } } }`, page.MinTime, page.Offset),
		`mutation { signIn(handle: "ADA", password: "a generated password") { user { id } } }`,
		upgradeKeyedBlog,
	} {
		record.BeforeJobs = append(record.BeforeJobs, ask(ada, query, ""))
	}
	record.BeforeJobs = append(record.BeforeJobs, ask(refused, `{ viewer { id } }`, "UNAUTHENTICATED"))
	for _, user := range users {
		record.BeforeJobs = append(record.BeforeJobs, ask(user, upgradeUserQuery, ""))
	}
	server.Work()
	for _, user := range users {
		record.AfterJobs = append(record.AfterJobs, ask(user, upgradeAfterJobsQuery, ""))
	}

	recorded, err := json.MarshalIndent(record, "", " ")
	require.NoError(t, err)
	var schema bytes.Buffer
	formatter.NewFormatter(&schema, formatter.WithoutDescription()).FormatSchema(upgradeParse(t, upgradeRead(t, "../../../schema.graphqls")))
	for name, content := range map[string][]byte{
		"database.sql":    append([]byte("-- Generated sample data, written by TestUpgradeFromEachRelease.\n"), dump...),
		"record.json":     append(recorded, '\n'),
		"schema.graphqls": schema.Bytes(),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
}

// upgradePopulate makes every kind of row and job. It gives the users, and one who has been deleted.
func upgradePopulate(t *testing.T, server *apptest.Server) (users []*apptest.Client, deleted *apptest.Client) {
	external := func(id string) *apptest.Client {
		c := server.User(id)
		var err error
		c.Token, err = account.IssueToken(apptest.Secret, id, upgradeCentury)
		require.NoError(t, err)
		return c
	}
	signedUp := server.Anonymous().Must(`mutation { signUp(input: {handle: "ada", password: "a generated password"}) { token user { id } } }`)
	ada := server.WithToken(signedUp.Get("signUp.token").String())
	ada.ID = signedUp.Get("signUp.user.id").String()
	server.Exec(t, `UPDATE sessions SET expires_ms = expires_ms + $1`, upgradeCentury.Milliseconds())
	ada.Must(`mutation { updateProfile(input: {name: "Ada", bio: "Generated", avatarUrl: "https://example.com/ada.png"}) { user { id } } }`)
	bo, muted, blocked, deleted := external("bo"), external("muted"), external("blocked"), external("deleted")

	file := filepath.Join(t.TempDir(), "blogs.csv")
	require.NoError(t, os.WriteFile(file, []byte("id,author,title,content,created_at\n1,bo,Imported,Text,2020-01-02T03:04:05Z\n"), 0o600))
	status, output := server.Run("import", "blogs", file)
	require.Zero(t, status, output)
	blog, question := ada.Must(upgradeKeyedBlog).Get("publishBlog.blog.id").String(), bo.Question("Why?")
	for _, target := range []string{bo.ID, muted.ID, deleted.ID, question} {
		ada.Act("follow", target)
	}
	bo.Act("follow", ada.ID)
	bo.Act("like", blog)
	server.Work()
	ada.Must(`mutation { markNotificationsRead { viewer { id } } }`)
	ada.Act("mute", muted.ID)
	ada.Act("block", blocked.ID)
	muted.Blog("muted")
	bo.Must(`mutation($id: ID!) { editPost(input: {id: $id, content: "edited"}) { post { id } } }`, apptest.Vars{"id": bo.Comment(blog, "first")})
	deleted.Blog("deleted")
	deleted.Act("follow", ada.ID)
	deleted.Act("like", question)
	server.Work()

	// The jobs of these stay in the queue, the first as the rest of a large fan-out.
	bo.Blog("half delivered")
	server.Exec(t, `UPDATE river_job SET queue = 'bulk', args = args || jsonb_build_object('resume', $1::jsonb)`, social.Top())
	ada.Comment(question, "undelivered")
	ada.Act("like", question)
	muted.Act("follow", bo.ID)
	deleted.Must(`mutation { deleteAccount { deletedId } }`)
	return []*apptest.Client{ada, bo, muted, blocked}, deleted
}
