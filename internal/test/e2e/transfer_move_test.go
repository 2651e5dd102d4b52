package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

const (
	moveSignUp = `mutation { signUp(input: {handle: "native", password: "a long password"}) { token } }`
	moveSignIn = `mutation { signIn(handle: "native", password: "a long password") { token } }`
	moveNews   = `{ viewer { id unreadNotificationCount } notifications { nodes { id message } } }`
)

func TestAnExportKeepsSessionsNotificationsEventsAndJobs(t *testing.T) {
	t.Parallel()
	from, to := apptest.Start(t, "--no-workers"), apptest.Start(t, "--no-workers")
	native := from.WithToken(from.Anonymous().Must(moveSignUp).Get("signUp.token").String())
	post, fan, leaver := native.Blog("Tea"), from.User("fan"), from.User("leaver")
	fan.Comment(post, "Told already")
	leaver.Comment(post, "Soon gone")
	from.Work()
	const poll = `query($after: String) { events(after: $after) { edges { cursor node { kind } } nextCursor } }`
	cursor := vars{"after": from.Service().Must(poll).Get("events.nextCursor").String()}
	fan.Act("like", post)
	leaver.Act("deleteAccount", leaver.ID)

	// No job has removed these four posts yet. The comments on the first two are open, and the others closed.
	host, ended := from.User("host"), map[string]bool{}
	park, club := host.Group("Park", false), host.Group("Club", true, fan)
	fan.Act("follow", host.ID)
	for i, fields := range []vars{{}, {"groupId": park}, {"audience": "FOLLOWERS"}, {"groupId": club}} {
		root := host.Publish(fields)
		ended[fan.Comment(root, "Under an ended post")] = i < 2
		fan.Act("like", root)
		fan.Switch("setBookmark", root, true)
	}
	from.Exec(t, `UPDATE posts SET expires_ms = 1 WHERE author_id = $1 AND group_id IS NULL`, apptest.Number(host.ID))
	for _, group := range []string{park, club} {
		host.Must(`mutation($id: ID!) { deleteGroup(id: $id) { __typename } }`, vars{"id": group})
	}

	dir := filepath.Join(t.TempDir(), "export")
	require.NoError(t, os.Mkdir(dir, 0o755))
	runTransfer(t, from.Storage, "export", dir)
	info, err := os.Stat(dir)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	runTransfer(t, to.Storage, "import", "all", dir)

	assert.Zero(t, to.Count(t, `posts WHERE author_id = $1`, apptest.Number(host.ID)))
	for comment, isOpen := range ended {
		assert.Equal(t, isOpen, native.Sees(comment))
		assert.Equal(t, isOpen, native.On(to.Endpoint).Sees(comment))
	}

	missed := from.Service().Must(poll, cursor)
	require.NotEmpty(t, missed.Get("events.edges").Array())
	assert.JSONEq(t, missed.Raw, to.Service().Must(poll, cursor).Raw)
	from.Work()
	to.Work()
	const messages = `{ notifications { nodes { message } } }`
	news := native.On(to.Endpoint).Must(messages)
	assert.Len(t, news.Get("notifications.nodes").Array(), 2, "the comment, and the like whose job was waiting")
	assert.JSONEq(t, native.Must(messages).Raw, news.Raw)
	to.Anonymous().Must(moveSignIn)
	runTransfer(t, to.Storage, "check")
}

// The recipe is run as it stands in the docs. Its folder for the new version need not exist: the
// installed version is then used again.
func TestTheRecipeForANewPostgreSQLLosesNothing(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../docs/install.md")
	require.NoError(t, err)
	recipe := regexp.MustCompile("(?s)## Move to a newer PostgreSQL.*?```sh\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, recipe)

	home := newStackHome(t)
	old := home.serve()
	native := old.WithToken(old.Anonymous().Must(moveSignUp).Get("signUp.token").String())
	fan := old.WithToken(home.run("token", "fan"))
	fan.Act("like", native.Blog("Tea"))
	apptest.Eventually(t, "the like is told", func() bool { return strings.Contains(native.Must(moveNews).Raw, "liked") })
	news, fanID := native.Must(moveNews).Raw, fan.Must(`{ viewer { id } }`).Raw
	require.NoError(t, old.cmd.Process.Signal(os.Interrupt))
	require.NoError(t, old.wait())

	bin := t.TempDir()
	require.NoError(t, os.Symlink(testenv.Binary(t), filepath.Join(bin, "feedline")))
	shell := exec.Command("sh", "-ec", string(recipe[1]))
	shell.Dir, shell.Env = home.dir, []string{"PATH=" + bin + ":" + os.Getenv("PATH")}
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)

	moved := home.serve()
	assert.JSONEq(t, news, native.On(moved.Endpoint).Must(moveNews).Raw)
	assert.JSONEq(t, fanID, fan.On(moved.Endpoint).Must(`{ viewer { id } }`).Raw)
	moved.Anonymous().Must(moveSignIn)
	require.NoError(t, moved.cmd.Process.Signal(os.Interrupt))
	require.NoError(t, moved.wait())
}
