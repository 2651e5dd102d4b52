package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/feedline/feedline/internal/test/apptest"
)

var upgradeNewRelease = flag.String("record-release", "", "have TestUpgradeFromEachRelease store today's formats under this name")

// The recorded queries. None selects the cursors of a feed, whose text a later release may change.
const (
	upgradeUserQuery = `{
		viewer {
			id externalId handle name avatarUrl bio createdAt followerCount followeeCount commentCount unreadNotificationCount unseenFeedCount
			followers { edges { cursor followedAt node { id } } }
			followees { edges { cursor followedAt node { id } } }
			questions: followees(kind: QUESTION) { totalCount nodes { id } }
			posts { nodes {
				id content metadata createdAt editedAt likeCount
				... on Blog { title imageUrls } ... on Question { title followerCount } ... on Comment { subject { id } }
				... on Commentable { commentCount comments { nodes { id } } }
			} }
		}
		feed { minTime offset nodes { id viewerHasLiked } }
		notifications { edges { cursor node { id kind isRead updatedAt subject { id } comment { id } actors { id } } } }
		mutedUsers { nodes { id } } blockedUsers { nodes { id } }
	}`
	// An export must answer this one too, so it leaves out notifications, and the counts that pending jobs change.
	upgradePortableQuery = `{
		viewer {
			isPrivate unseenFeedCount topics: followees(kind: TOPIC) { nodes { id } } likedPosts { nodes { id } }
			posts(includeReposts: true) { edges { repost { createdAt } node {
				id isHidden repostCount mentions { id } ... on Comment { replyTo { id } replyCount replies { nodes { id } } }
			} } }
		}
		feed(includeReposts: true, includeOwn: true) { edges { node { id } repost { by { id } createdAt } } }
		followRequests { edges { cursor followedAt node { id } } }
	}`
	upgradeDiscoveryQuery = `{
		suggestedUsers { user { id } followedByCount } searchUsers(text: "ada") { id } searchTopics(text: "kept") { id }
		topic(externalId: "kept") { id name followerCount viewerIsFollowing posts { nodes { id externalId ... on Blog { topics { id } } } } }
	}`
	upgradeReportsQuery = `{ reports { nodes { id target { id } reporterCount createdAt complaints { reporter { id } reason createdAt } } } }`
	upgradeDeletedKey   = `mutation {
		upsertPost(input: {kind: BLOG, externalId: "unsynced", authorExternalId: "suggested", content: "again"}) { changed node { id } } }`
	upgradeEventsQuery = `{ events(first: 100, after: %q) { nodes { kind createdAt byService actor { id } subject { id externalId } recipient { id } } } }`
	// This one leaves out the ids and times of what the jobs make.
	upgradeAfterJobsQuery = `{
		viewer { followerCount unreadNotificationCount topics: followeeCount(kind: TOPIC) questions: followeeCount(kind: QUESTION) }
		feed { nodes { id likeCount } }
	}`
)

// upgradeWriteRelease stores today's schema, a generated database, its export, and today's answers from it.
func upgradeWriteRelease(t *testing.T, dir string) {
	backend := newReceiver(t)
	backend.listen(nil)
	server := apptest.Start(t, upgradeFlags(backend, "--no-workers", "--fanout=pull")...)
	scene := newUpgradeScene(t, server)
	ada, users := scene.ada, []*apptest.Client{scene.ada, scene.bo, scene.muted, scene.blocked, scene.private}
	for _, table := range server.Column(t, `SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^river_'`) {
		require.NotZero(t, server.Count(t, table), "the scene must put a row into %s", table)
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(server.App.Handlers())), server.Column(t, `SELECT DISTINCT kind FROM river_job`),
		"the scene must leave a job of each kind")
	dump, err := exec.Command("pg_dump", "--inserts", "--no-owner", "--no-privileges", server.DatabaseURL).Output()
	require.NoError(t, err)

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
		fmt.Sprintf(`{ feed(last: 20, before: %q) { nodes { id } } }`, page.Cursors[1]),
		upgradeKeyedBlog,
		upgradeDiscoveryQuery,
	} {
		record.BeforeJobs = append(record.BeforeJobs, ask(ada, query, ""))
	}
	record.BeforeJobs = append(record.BeforeJobs, ask(scene.deleted, `{ viewer { id } }`, "UNAUTHENTICATED"))
	for _, user := range users {
		record.BeforeJobs = append(record.BeforeJobs, ask(user, upgradeUserQuery, ""), ask(user, upgradePortableQuery, ""), ask(user, scene.sightQuery(), ""))
	}
	eventCursor := scene.service.Must(`{ events(first: 3) { nextCursor } }`).Get("events.nextCursor").String()
	for _, query := range []string{scene.sightQuery(), upgradeReportsQuery, upgradeDeletedKey, fmt.Sprintf(upgradeEventsQuery, eventCursor)} {
		record.BeforeJobs = append(record.BeforeJobs, ask(scene.service, query, ""))
	}
	server.Work()
	record.Webhooks = backend.accepted
	for _, user := range users {
		record.AfterJobs = append(record.AfterJobs, ask(user, upgradeAfterJobsQuery, ""))
	}

	recorded, err := json.MarshalIndent(record, "", " ")
	require.NoError(t, err)
	var schema bytes.Buffer
	formatter.NewFormatter(&schema, formatter.WithoutDescription()).FormatSchema(upgradeParse(t, upgradeRead(t, "../../../schema.graphqls")))
	for name, content := range map[string][]byte{
		"database.sql":    append([]byte("-- Generated sample data, written by TestUpgradeFromEachRelease.\n"), upgradePlainSQL(dump)...),
		"record.json":     append(recorded, '\n'),
		"schema.graphqls": schema.Bytes(),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
}

// upgradePlainSQL removes from a dump psql's commands, comments, and a setting that PostgreSQL 14 does not have.
func upgradePlainSQL(dump []byte) []byte {
	return regexp.MustCompile(`(?m)^(\\.*|--.*|SET transaction_timeout.*|)\n`).ReplaceAll(dump, nil)
}
