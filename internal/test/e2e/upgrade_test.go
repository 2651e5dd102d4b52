package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/migrations"
)

// upgradeReleases has a folder for each release: its schema, a small database, its export, and an upgradeRecord.
const upgradeReleases = "testdata/releases"

// upgradeRecord is what a release answered from its database.
type upgradeRecord struct {
	Migrations map[string]string `json:"migrations"` // the SHA-256 of each
	BeforeJobs []upgradeExchange `json:"beforeJobs"`
	AfterJobs  []upgradeExchange `json:"afterJobs"`
	// Webhooks holds the bodies that the pending jobs sent, by webhook id.
	Webhooks map[string][]string `json:"webhooks,omitempty"`
}

type upgradeExchange struct {
	Token string          `json:"token"`
	Query string          `json:"query"`
	Code  string          `json:"code,omitempty"`
	Data  json.RawMessage `json:"data"`
}

func TestUpgradeFromEachRelease(t *testing.T) {
	t.Parallel()
	if *upgradeNewRelease != "" {
		upgradeWriteRelease(t, filepath.Join(upgradeReleases, *upgradeNewRelease))
	}
	releases, err := os.ReadDir(upgradeReleases)
	require.NoError(t, err)
	require.NotEmpty(t, releases)
	for _, release := range releases {
		read := func(t *testing.T, name string) string {
			return upgradeRead(t, filepath.Join(upgradeReleases, release.Name(), name))
		}
		var record upgradeRecord
		require.NoError(t, json.Unmarshal([]byte(read(t, "record.json")), &record))

		t.Run(release.Name()+"/schema", func(t *testing.T) {
			assert.Empty(t, upgradeBreakingChanges(t, read(t, "schema.graphqls"), upgradeRead(t, "../../../schema.graphqls")))
		})
		t.Run(release.Name()+"/migrations", func(t *testing.T) {
			assert.Subset(t, upgradeMigrationSums(t), record.Migrations, "a released migration has changed; add a new one instead")
		})
		t.Run(release.Name()+"/database", func(t *testing.T) {
			storage := apptest.EmptyStorage(t)
			upgradeRestore(t, storage, read(t, "database.sql"))
			backend := newReceiver(t)
			backend.listen(nil)
			server := storage.Start(t, upgradeFlags(backend, "--no-workers")...)
			upgradeReplay(t, server, upgradeWithoutDeletedQuestions(record))

			storage.Start(t, upgradeFlags(backend)...)
			storage.AwaitJobs(t)
			backend.mu.Lock()
			assert.True(t, maps.EqualFunc(record.Webhooks, backend.accepted, slices.Equal), "the webhooks were %v", backend.accepted)
			backend.mu.Unlock()
			assert.Zero(t, storage.Count(t, `river_job WHERE state <> 'completed'`)+storage.Count(t, "undelivered")+storage.Count(t, "deleted_users"))
			require.NoError(t, server.App.Store.SyncChanges(t.Context()))
			upgradeReplay(t, server, record.AfterJobs)
			newFaultScene(t, storage, server.Endpoint, server).requireWarmAndExact()
			operateRequireCheck(t, storage)

			t.Run("export", func(t *testing.T) {
				upgradeCompareExport(t, filepath.Join(upgradeReleases, release.Name(), "export"), server, record)
			})
		})
	}
}

// upgradeFlags keeps the stored events from expiring, and sends the webhooks of reports to backend.
func upgradeFlags(backend *receiver, more ...string) []string {
	return append(backend.flags("--webhook-kinds=REPORTED", "--events-for="+upgradeCentury.String()), more...)
}

// upgradeCompareExport restores a release's export. It must answer as the release did, and as the
// release's database does once migrated, which holds each default to what the migrations fill in.
func upgradeCompareExport(t *testing.T, dir string, migrated *apptest.Server, record upgradeRecord) {
	restored := apptest.Start(t)
	runTransfer(t, restored.Storage, "import", "all", dir)
	// An export has no sessions, notifications or events.
	session := restored.Anonymous().Must(`mutation { signIn(handle: "ada", password: "a generated password") { token } }`).Get("signIn.token").String()
	tokenFor := func(e upgradeExchange) string {
		if strings.HasPrefix(e.Token, "fl_") {
			return session
		}
		return e.Token
	}
	var portable []upgradeExchange
	for _, e := range record.BeforeJobs {
		if !strings.Contains(e.Query, "notifications") && !strings.Contains(e.Query, "events(") {
			e.Token = tokenFor(e)
			portable = append(portable, e)
		}
	}
	upgradeReplay(t, restored, portable)
	for _, e := range record.AfterJobs {
		assert.JSONEq(t, upgradeAskAll(migrated, e.Token), upgradeAskAll(restored, tokenFor(e)))
	}
	assert.Zero(t, restored.Count(t, `likes WHERE reaction <> ''`), "a like without a reaction gets the unnamed one")
	operateRequireCheck(t, restored.Storage)
}

func upgradeAskAll(server *apptest.Server, token string) string {
	return upgradePlaces(server.WithToken(token).Must(everythingAUserSees).Raw)
}

// upgradePlaces replaces each catch-up cursor in a reply by the cursor of its place, which is all that a
// release without them recorded.
func upgradePlaces(reply string) string {
	return regexp.MustCompile(`Ag[\w-]{32}`).ReplaceAllStringFunc(reply, func(text string) string {
		if cursor, err := social.ParseFeedCursor("cursor", text); err == nil {
			return cursor.Cursor()
		}
		return text
	})
}

// upgradeWithoutDeletedQuestions returns the exchanges from before a release's jobs ran, with one correction. That
// release counted a user's follow of a deleted question until its job had run, and now the count is right at once.
func upgradeWithoutDeletedQuestions(record upgradeRecord) []upgradeExchange {
	exchanges := slices.Clone(record.BeforeJobs)
	for i, e := range exchanges {
		if count := gjson.GetBytes(e.Data, "viewer.questions.totalCount"); count.Exists() {
			listed := gjson.GetBytes(e.Data, "viewer.questions.nodes.#").Raw
			exchanges[i].Data = slices.Concat(e.Data[:count.Index], []byte(listed), e.Data[count.Index+len(count.Raw):])
		}
	}
	return exchanges
}

func upgradeReplay(t *testing.T, server *apptest.Server, exchanges []upgradeExchange) {
	require.NotEmpty(t, exchanges)
	for _, e := range exchanges {
		now := upgradeAsk(server.WithToken(e.Token), e.Query)
		assert.Equal(t, e.Code, now.Code, e.Query)
		assert.JSONEq(t, upgradePlaces(string(e.Data)), upgradePlaces(string(now.Data)), e.Query)
	}
}

func upgradeAsk(c *apptest.Client, query string) upgradeExchange {
	reply := c.Do(query)
	data := json.RawMessage("null")
	if reply.Get("data").Exists() {
		data = json.RawMessage(reply.Get("data").Raw)
	}
	return upgradeExchange{c.Token, query, reply.Code(), data}
}

// upgradeRestore has a connection of its own, because a dump changes the session's settings.
func upgradeRestore(t *testing.T, storage *apptest.Storage, dump string) {
	conn, err := pgconn.Connect(t.Context(), storage.DatabaseURL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	require.NoError(t, conn.Exec(t.Context(), dump).Close())
}

func upgradeMigrationSums(t *testing.T) map[string]string {
	names, err := fs.Glob(migrations.Files, "*.sql")
	require.NoError(t, err)
	sums := map[string]string{}
	for _, name := range names {
		script, err := migrations.Files.ReadFile(name)
		require.NoError(t, err)
		sums[name] = fmt.Sprintf("%x", sha256.Sum256(script))
	}
	return sums
}

func upgradeRead(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
