package e2e

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/test/apptest"
)

// exportRequest starts a download, and leaves its body unread.
func exportRequest(t *testing.T, c *apptest.Client, query string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.URL+"/export/user"+query, nil)
	require.NoError(t, err)
	request.Header.Set("Origin", "https://app.example.com")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := c.HTTP.Do(request)
	require.NoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

// exportFiles returns the text of each CSV file of a download.
func exportFiles(t *testing.T, response *http.Response) map[string]string {
	t.Helper()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s", body)
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	require.NoError(t, err)
	return exportCSVs(t, archive)
}

func exportCSVs(t *testing.T, folder fs.FS) map[string]string {
	t.Helper()
	names, err := fs.Glob(folder, "*.csv")
	require.NoError(t, err)
	files := map[string]string{}
	for _, name := range names {
		text, err := fs.ReadFile(folder, name)
		require.NoError(t, err)
		files[name] = string(text)
	}
	return files
}

func TestADownloadNamesWhatTheUserCanSee(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--cors-origins=https://app.example.com")
	ada, bo := s.User("ada"), s.User("bo-id")
	open, hidden, topic, group := bo.Blog("Not hers"), bo.Blog("Not hers"), s.Topic("topic-id"), bo.Group("Club", false, ada)
	for id, key := range map[string]string{open: "id:open-id", hidden: "id:hidden-id"} {
		s.Exec(t, `UPDATE posts SET import_key = $1 WHERE id = $2`, key, apptest.Number(id))
		ada.Act("like", id)
		ada.Must(`mutation($id: ID!) { report(targetId: $id, reason: "Her reason") { changed } }`, vars{"id": id})
	}
	s.Exec(t, `UPDATE groups SET external_id = 'group-id' WHERE id = $1`, apptest.Number(group))
	ada.Act("follow", bo.ID)
	ada.Publish(vars{"topicIds": []string{topic}, "mentionIds": []string{bo.ID}})
	ada.Comment(open, "Her comment")
	s.Hide(hidden, true)
	s.Suspend(ada.ID, true)

	response := exportRequest(t, ada, "")
	own := exportFiles(t, response)
	for name, want := range map[string]string{
		"Content-Type": "application/zip", "Cache-Control": "no-store", "Access-Control-Allow-Origin": "https://app.example.com",
		"Content-Disposition": `attachment; filename="feedline-user-export.zip"`,
	} {
		assert.Equal(t, want, response.Header.Get(name))
	}
	for _, name := range []string{"likes.csv", "complaints.csv", "posts.csv"} {
		assert.Contains(t, own[name], `"open-id"`, name)
	}
	assert.Regexp(t, `topic-id.*\[null\]`, own["posts.csv"])
	assert.Contains(t, own["follows.csv"], `"group-id"`)
	for name, text := range own {
		assert.NotRegexp(t, `Not hers|bo-id|hidden-id|evidence|report_id|service_reason`, text, name)
	}

	forService := exportFiles(t, exportRequest(t, s.Service(), "?externalId=ada"))
	assert.Contains(t, forService["follows.csv"], `"bo-id"`)
	assert.Contains(t, forService["posts.csv"], `[""bo-id""]`)
	assert.NotContains(t, forService["likes.csv"], "hidden-id")
	dir := filepath.Join(t.TempDir(), "out")
	runTransfer(t, s.Storage, "export", "--user", "ada", dir)
	assert.Equal(t, forService, exportCSVs(t, os.DirFS(dir)))
	public := s.Start(t, "--public-external-ids=on")
	assert.Equal(t, forService, exportFiles(t, exportRequest(t, ada.On(public.Endpoint), "?id="+ada.ID)))
}

func TestWhoMayDownloadAndHowOften(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--rate-limit=on")
	ada, gone, service := s.User("ada"), s.User("gone"), s.Service()
	service.Act("deleteAccount", gone.ID)
	for _, c := range []struct {
		caller *apptest.Client
		query  string
		status int
		code   string
	}{
		{s.Anonymous(), "?externalId=ada", 401, "UNAUTHENTICATED"},
		{gone, "", 401, "UNAUTHENTICATED"},
		{service, "", 400, "BAD_USER_INPUT"},
		{service, "?externalId=%00", 400, "BAD_USER_INPUT"},
		{service, "?externalId=ada&id=" + ada.ID, 400, "BAD_USER_INPUT"},
		{service, "?externalId=" + ada.ID, 404, "NOT_FOUND"},
		{service, "?id=ada", 404, "NOT_FOUND"},
		{service, "?id=" + gone.ID, 404, "NOT_FOUND"},
		{ada, "?id=" + s.User("bo").ID, 403, "FORBIDDEN"},
		{ada, "?externalId=nobody", 403, "FORBIDDEN"},
		{ada, "?externalId=ada", 200, ""},
		{ada, "", 429, "RATE_LIMITED"},
	} {
		response := exportRequest(t, c.caller, c.query)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		assert.Equal(t, c.status, response.StatusCode, c.query)
		assert.Equal(t, c.status == 429, response.Header.Get("Retry-After") != "", c.query)
		if c.code != "" {
			assert.Equal(t, c.code, gjson.GetBytes(body, "errors.0.extensions.code").String(), c.query)
		}
	}
}

func TestAnUnfinishedDownloadFreesItsConnection(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	ada := s.User("ada")
	// The zip takes about 20 MB, which is more than the sockets hold.
	s.Exec(t, `INSERT INTO posts (kind, author_id, content)
		SELECT 'blog', $1, (SELECT string_agg(encode(sha512(n::text::bytea), 'base64'), '') FROM generate_series(1, 500) n) FROM generate_series(1, 600)`,
		apptest.Number(ada.ID))
	const snapshots = `pg_stat_activity WHERE datname = current_database() AND xact_start IS NOT NULL AND query LIKE 'SELECT "%' AND pid <> pg_backend_pid()`
	awaitNone := func() {
		apptest.Eventually(t, "the snapshots have ended", func() bool { return s.Count(t, snapshots) == 0 })
	}

	leaves := exportRequest(t, ada, "")
	assert.Equal(t, 429, exportRequest(t, ada, "").StatusCode, "a user has one at a time")
	fails, third := exportRequest(t, s.Service(), "?externalId=ada"), exportRequest(t, s.Service(), "?externalId=ada")
	assert.Equal(t, 429, exportRequest(t, s.Service(), "?externalId=ada").StatusCode, "a process has three")
	assert.Equal(t, 3, s.Count(t, snapshots))
	s.User("bo").Blog("Writes go on")
	require.NoError(t, leaves.Body.Close())
	require.NoError(t, third.Body.Close())
	apptest.Eventually(t, "two snapshots have ended", func() bool { return s.Count(t, snapshots) == 1 })

	s.Exec(t, `SELECT pg_terminate_backend(pid) FROM `+snapshots)
	body, err := io.ReadAll(fails.Body)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	_, err = zip.NewReader(bytes.NewReader(body), int64(len(body)))
	require.Error(t, err)
	awaitNone()

	impatient := s.Start(t, "--no-workers", "--request-timeout=1s")
	stalls := exportRequest(t, ada.On(impatient.Endpoint), "")
	require.Equal(t, http.StatusOK, stalls.StatusCode)
	awaitNone()
	_, err = io.Copy(io.Discard, stalls.Body)
	require.Error(t, err)
}
