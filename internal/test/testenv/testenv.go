// Package testenv gives tests real, private PostgreSQL and Redis servers, and the built program.
// Nothing that it starts outlives the test binary, even one that is killed.
package testenv

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// janitorScript waits until its input closes, which the kernel does however the test binary ends.
// It then ends every process named by a pid file below the scratch folder, and removes the folder.
// PostgreSQL gets SIGQUIT, so that it takes its children and its shared memory along.
const janitorScript = `
read -r _
find "$1" -name '*.pid' ! -name postmaster.pid ! -name postgres.pid -exec sh -c 'kill -KILL $(cat "$0")' {} \;
find "$1" -name postgres.pid -exec sh -c 'kill -QUIT $(cat "$0")' {} \;
rm -rf "$1" || { sleep 2; rm -rf "$1"; }
`

// shared is what the tests of one binary have in common. Each part is made on first use.
var shared struct {
	scratch               lazy[*scratch]
	forEmpty, forMigrated lazy[*cluster]
	binary                lazy[string]
}

// Main runs a package's tests, then stops and removes what they shared. Call it from TestMain.
func Main(m *testing.M) int {
	code := m.Run()
	for _, cluster := range []*cluster{shared.forEmpty.value, shared.forMigrated.value} {
		if cluster == nil {
			continue
		}
		if err := cluster.server.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "testenv:", err)
			code = max(code, 1)
		}
	}
	if scratch := shared.scratch.value; scratch != nil {
		_ = scratch.lifeline.Close()
		_ = scratch.janitor.Wait()
	}
	return code
}

// Dir returns an empty folder with a short path. Servers of a private stack that is kept in it
// end with the test binary at the latest.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := newDir()
	require.NoError(t, err)
	return dir
}

// Guard kills a started process if the test binary ends before the test does.
func Guard(t testing.TB, process *os.Process) {
	t.Helper()
	path := Dir(t) + "/process.pid"
	require.NoError(t, os.WriteFile(path, fmt.Appendln(nil, process.Pid), 0o600))
	t.Cleanup(func() { _ = os.Remove(path) })
}

type scratch struct {
	root     string
	janitor  *exec.Cmd
	lifeline io.Closer
}

func newScratch() (*scratch, error) {
	// TMPDIR may be too long for a socket. A folder in memory, such as /dev/shm, makes the tests faster.
	root, err := os.MkdirTemp(cmp.Or(os.Getenv("TEST_TMPDIR"), "/tmp"), "feedline-test-")
	if err != nil {
		return nil, err
	}
	janitor := exec.Command("/bin/sh", "-c", janitorScript, "janitor", root)
	janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := janitor.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &scratch{root: root, janitor: janitor, lifeline: lifeline}, janitor.Start()
}

func newDir() (string, error) {
	scratch, err := shared.scratch.get(newScratch)
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(scratch.root, "")
}

type lazy[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (l *lazy[T]) get(create func() (T, error)) (T, error) {
	l.once.Do(func() { l.value, l.err = create() })
	return l.value, l.err
}
