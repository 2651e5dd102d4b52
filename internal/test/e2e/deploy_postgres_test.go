package e2e

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestDeployWithEveryTablePublished(t *testing.T) {
	t.Parallel()
	storage := apptest.EmptyStorage(t)
	storage.Exec(t, `CREATE PUBLICATION everything FOR ALL TABLES`)
	server, scene := startFaultScene(t, storage)

	const published = `pg_publication_tables JOIN pg_class c ON c.oid = format('%I.%I', schemaname, tablename)::regclass`
	require.Greater(t, storage.Count(t, published), 10)
	assert.Empty(t, storage.Column(t, `SELECT tablename::text FROM `+published+` WHERE relreplident <> 'f' AND NOT EXISTS (
		SELECT FROM pg_index WHERE indrelid = c.oid AND (indisreplident OR indisprimary AND relreplident = 'd'))`),
		"these tables need a primary key, or REPLICA IDENTITY FULL")

	scene.other.Act("deletePost", scene.question)
	server.Service().Act("deleteAccount", scene.author.ID)
	storage.AwaitJobs(t)
	assert.Zero(t, storage.Count(t, `users WHERE deleted`))
}

func TestDeployWithBackslashEscapes(t *testing.T) {
	t.Parallel()
	storage := apptest.EmptyStorage(t)
	storage.Exec(t, `ALTER DATABASE `+storage.Column(t, `SELECT current_database()::text`)[0]+` SET standard_conforming_strings = off`)
	const text = `it\'s C:\new\`
	author := storage.Start(t).User(text)
	id := author.Blog(text)
	got := author.Must(`query($id: ID!) { viewer { externalId } blog(id: $id) { content } }`, apptest.Vars{"id": id})
	assert.Equal(t, text, got.Get("viewer.externalId").String())
	assert.Equal(t, text, got.Get("blog.content").String())
}

// Two communities share a database and a Redis with an application that has tables of the same names.
func TestDeployInSchemasOfTheirOwn(t *testing.T) {
	t.Parallel()
	host := apptest.EmptyStorage(t)
	host.Exec(t, `CREATE TABLE users (); CREATE TABLE posts (); CREATE TABLE changes (); CREATE TABLE river_job ()`)
	const inPublic = `(SELECT relnamespace FROM pg_class UNION ALL SELECT pronamespace FROM pg_proc UNION ALL SELECT typnamespace FROM pg_type) o (schema)
		WHERE schema = 'public'::regnamespace`
	hostObjects := host.Count(t, inPublic)

	byURL := apptest.StorageOn(t, host.DatabaseURL+"&options="+url.QueryEscape("-csearch_path=first"), host.Redis)
	status, output := byURL.Run("migrate")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "CREATE SCHEMA")
	host.Exec(t, `CREATE SCHEMA first`)

	role := host.Column(t, `SELECT current_database() || '_owner'`)[0]
	host.Exec(t, `CREATE ROLE `+role+` LOGIN; CREATE SCHEMA second AUTHORIZATION `+role+`; ALTER ROLE `+role+` SET search_path = second`)
	byRole := apptest.StorageOn(t, strings.Replace(host.DatabaseURL, "//feedline@", "//"+role+"@", 1), host.Redis)

	// Both migrate at once, and so meet at the advisory lock.
	first, second := byURL.NewProcess(t, "serve"), byRole.NewProcess(t, "serve")
	first.Launch()
	second.Launch()
	first.AwaitReady()
	second.AwaitReady()

	scene := newFaultScene(t, byURL, first.Endpoint, first)
	scene.requireWarmAndExact()
	runTransfer(t, byURL, "import", "follows", importFile(t, "reader other\nnewcomer author\n"))
	scene.requireWarmAndExact()
	assert.Zero(t, byRole.Count(t, "users"))

	dir := t.TempDir() + "/export"
	runTransfer(t, byURL, "export", dir)
	runTransfer(t, byRole, "import", "all", dir)
	copied := newFaultScene(t, byRole, second.Endpoint, second)
	copied.requireWarmAndExact()
	copied.requireLive(faultSubscribe(t, copied.reader))
	scene.requireExact()
	for _, storage := range []*apptest.Storage{byURL, byRole} {
		storage.AwaitJobs(t)
		assert.Positive(t, storage.Count(t, "notifications"))
		operateRequireCheck(t, storage)
	}
	assert.Equal(t, hostObjects, host.Count(t, inPublic))
	assert.Zero(t, host.Count(t, "changes")+host.Count(t, "river_job"))
}

func TestDeployRefusesAnotherCommunityFurtherDownTheSearchPath(t *testing.T) {
	t.Parallel()
	host := apptest.Start(t).Storage
	host.Exec(t, `CREATE SCHEMA second`)
	status, output := host.Run("migrate", "--database-url", host.DatabaseURL+"&options="+url.QueryEscape("-csearch_path=second,public"))
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "later schema of the search_path (second,public)")
}
