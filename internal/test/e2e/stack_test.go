package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/cli/localstack/daemon"
	"github.com/feedline/feedline/internal/feature/transfer"
	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestPrivateStackServesTheDemoAndSurvivesCtrlCAndKill(t *testing.T) {
	t.Parallel()
	home := newStackHome(t)
	server := home.serve()
	assert.Contains(t, server.output(), transfer.DemoPassword)
	reader := server.WithToken(server.Anonymous().Must(
		`mutation($handle: String!, $password: String!) { signIn(handle: $handle, password: $password) { token } }`,
		apptest.Vars{"handle": transfer.DemoHandle, "password": transfer.DemoPassword}).Get("signIn.token").String())
	feed := reader.Scroll("after", 100)
	require.NotEmpty(t, feed)
	author := server.WithToken(home.run("token", "ann"))
	first := author.Blog("before Ctrl-C")

	server.interrupt()
	require.NoError(t, server.wait(), server.output())
	home.requireRunning(false)

	server = home.serve()
	assert.Equal(t, feed, reader.On(server.Endpoint).Scroll("after", 100))
	second := author.On(server.Endpoint).Blog("before kill -9")
	require.NoError(t, server.cmd.Process.Kill())
	require.Error(t, server.wait())

	server = home.serve()
	assert.Equal(t, feed, reader.On(server.Endpoint).Scroll("after", 100))
	assert.Equal(t, []string{second, first}, author.On(server.Endpoint).Feed(apptest.Vars{"includeOwn": true}).IDs)
	require.NoError(t, server.cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, server.wait(), server.output())
	home.requireRunning(false)
}

func TestPrivateStackOutlastsTheDrain(t *testing.T) {
	t.Parallel()
	home := newStackHome(t)
	server := home.serve("--demo=off")
	token := home.run("token", "ann")
	conn, err := net.Dial("tcp", server.addr)
	require.NoError(t, err)
	defer conn.Close()
	const body = `{"query": "{ viewer { id } }"}`
	fmt.Fprintf(conn, "POST /graphql HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n"+
		"Content-Length: %d\r\nExpect: 100-continue\r\n\r\n", server.addr, token, len(body))
	replies := bufio.NewReader(conn)
	reply := func() string {
		response, err := http.ReadResponse(replies, nil)
		require.NoError(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.Status + string(text)
	}
	require.Equal(t, "100 Continue", reply())

	server.interrupt()
	apptest.Eventually(t, "the server stops listening", func() bool {
		probe, err := net.Dial("tcp", server.addr)
		return err != nil || probe.Close() != nil
	})
	fmt.Fprint(conn, body)
	assert.Contains(t, reply(), `"id":"user_`)
	require.NoError(t, server.wait(), server.output())
	home.requireRunning(false)
}

func TestPrivateStackIsSharedByCommands(t *testing.T) {
	t.Parallel()
	home := newStackHome(t)
	home.run("migrate")
	home.requireRunning(false)

	// The import starts the servers and waits for its input. It ends while a server needs them.
	importer := home.command("import", "blogs", "-")
	input, err := importer.StdinPipe()
	require.NoError(t, err)
	importing := home.start(importer)
	fmt.Fprintln(input, "author,title,content")
	for i := range 5000 {
		fmt.Fprintf(input, "ann,Title %d,%s\n", i, strings.Repeat("text ", 10))
	}
	apptest.Eventually(t, "the import has started the servers", daemon.Postgres(home.data()).Running)
	server := home.serve("--demo=off")
	require.NoError(t, input.Close())
	require.NoError(t, importing.wait(), importing.output())
	home.requireRunning(true)

	assert.Contains(t, home.run("check"), "No differences")
	home.requireRunning(true)
	assert.Len(t, server.WithToken(home.run("token", "ann")).Feed(apptest.Vars{"includeOwn": true}).IDs, 20)

	server.interrupt()
	require.NoError(t, server.wait(), server.output())
	home.requireRunning(false)
}

func TestOperatorsServersGetNoDemoAndNoDataFolder(t *testing.T) {
	t.Parallel()
	home, storage := newStackHome(t), apptest.EmptyStorage(t)
	server := home.serve(storage.Flags()...)
	assert.Zero(t, storage.Count(t, "users"))
	assert.NoDirExists(t, home.data())
	server.interrupt()
	require.NoError(t, server.wait(), server.output())
}

func TestStartFailuresAreOneLine(t *testing.T) {
	t.Parallel()
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	for setting, want := range map[string]string{
		"DATABASE_URL=postgres:///feedline?host=/nowhere": "REDIS_URL is not",
		"REDIS_URL=unix:///nowhere":                       "DATABASE_URL is not",
		"FEEDLINE_ADDR=" + busy.Addr().String():           "already in use",
		"PATH=/nowhere":                                   "no redis-server or valkey-server",
		"FEEDLINE_DATA_DIR=/dev/null/data":                "FEEDLINE_DATA_DIR",
	} {
		home := newStackHome(t)
		cmd := home.command()
		cmd.Env = append(cmd.Env, "FEEDLINE_ADDR=127.0.0.1:0", setting)
		process := home.start(cmd)
		require.Error(t, process.wait(), setting)
		assert.Contains(t, process.output(), want)
		assert.Equal(t, 1, strings.Count(process.output(), "\n"), process.output())
		home.requireRunning(false)
	}
}

// stackHome is a working folder in which the real program runs with no settings.
type stackHome struct {
	t   *testing.T
	dir string
}

func newStackHome(t *testing.T) stackHome { return stackHome{t, testenv.Dir(t)} }

func (h stackHome) data() string { return filepath.Join(h.dir, ".feedline") }

func (h stackHome) requireRunning(want bool) {
	h.t.Helper()
	require.Equal(h.t, want, daemon.Postgres(h.data()).Running(), "whether PostgreSQL runs")
	require.Equal(h.t, want, daemon.Redis(h.data()).Running(), "whether Redis runs")
}

// command gets a process group of its own, as a shell would give it.
func (h stackHome) command(args ...string) *exec.Cmd {
	cmd := exec.Command(testenv.Binary(h.t), args...)
	cmd.Dir, cmd.Env = h.dir, []string{"PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func (h stackHome) run(args ...string) string {
	h.t.Helper()
	process := h.start(h.command(args...))
	require.NoError(h.t, process.wait(), process.output())
	return strings.TrimSpace(process.output())
}

func (h stackHome) start(cmd *exec.Cmd) *stackProcess {
	h.t.Helper()
	log, err := os.CreateTemp(h.dir, "output")
	require.NoError(h.t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(h.t, cmd.Start())
	testenv.Guard(h.t, cmd.Process)
	p := &stackProcess{t: h.t, cmd: cmd, logPath: log.Name(), done: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.done)
	}()
	h.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-p.done
	})
	return p
}

func (h stackHome) serve(flags ...string) stackServer {
	h.t.Helper()
	addr := fmt.Sprintf("127.0.0.1:%d", testenv.FreePort(h.t))
	process := h.start(h.command(append([]string{"--addr", addr}, flags...)...))
	url := "http://" + addr
	apptest.Eventually(h.t, "the server prints its URL", func() bool {
		return process.ended() || strings.Contains(process.output(), url+"/graphql")
	})
	require.False(h.t, process.ended(), process.output())
	return stackServer{process, apptest.NewEndpoint(h.t, url), addr}
}

type stackServer struct {
	*stackProcess
	apptest.Endpoint
	addr string
}

type stackProcess struct {
	t       *testing.T
	cmd     *exec.Cmd
	logPath string
	done    chan struct{}
	err     error
}

// interrupt does what Ctrl-C does: it signals the whole process group.
func (p *stackProcess) interrupt() {
	p.t.Helper()
	require.NoError(p.t, syscall.Kill(-p.cmd.Process.Pid, syscall.SIGINT))
}

func (p *stackProcess) wait() error {
	p.t.Helper()
	apptest.Eventually(p.t, "the process ends", p.ended)
	return p.err
}

func (p *stackProcess) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *stackProcess) output() string {
	text, _ := os.ReadFile(p.logPath)
	return string(text)
}
