package apptest

import (
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/testenv"
)

// Process is the built program, for tests that send it signals. It keeps its addresses across restarts.
type Process struct {
	*Storage
	Endpoint
	Env []string // the whole environment of the next launch

	args       []string
	metricsURL string
	log        syncBuffer

	cmd   *exec.Cmd
	ended chan struct{}
}

// Spawn runs "serve" or "worker" on the storage, and waits until it is ready.
func (s *Storage) Spawn(t testing.TB, command string, flags ...string) *Process {
	t.Helper()
	p := s.NewProcess(t, command, flags...)
	p.Restart()
	return p
}

// NewProcess prepares "serve" or "worker", with the defaults of Start, but does not launch it.
func (s *Storage) NewProcess(t testing.TB, command string, flags ...string) *Process {
	loopback := func() string { return fmt.Sprintf("127.0.0.1:%d", testenv.FreePort(t)) }
	addr, metricsAddr := loopback(), loopback()
	p := &Process{Storage: s, Endpoint: NewEndpoint(t, "http://"+addr), metricsURL: "http://" + metricsAddr + "/metrics"}
	p.args = append([]string{command, "--metrics-addr", metricsAddr}, s.Flags()...)
	if command == "serve" {
		p.args = append(p.args, "--addr", addr, "--signup=on", "--rate-limit=off")
	}
	p.args = append(p.args, flags...)
	t.Cleanup(func() {
		if p.cmd != nil {
			p.Kill()
		}
		if t.Failed() {
			t.Logf("the output of feedline %s:\n%s", command, p.Log())
		}
	})
	return p
}

// Launch starts the process, and does not wait for it.
func (p *Process) Launch() {
	p.t.Helper()
	cmd, ended := exec.Command(testenv.Binary(p.t), p.args...), make(chan struct{})
	cmd.Env, cmd.Stdout, cmd.Stderr = append([]string{}, p.Env...), &p.log, &p.log
	require.NoError(p.t, cmd.Start())
	testenv.Guard(p.t, cmd.Process)
	p.cmd, p.ended = cmd, ended
	go func() {
		_ = cmd.Wait() // Wait gives the status.
		close(ended)
	}()
}

// Restart launches a process that is not running, and waits until it is ready.
func (p *Process) Restart() {
	p.t.Helper()
	from := len(p.Log())
	p.Launch()
	p.awaitGreeting(from)
}

// AwaitReady waits for the greeting of the first launch.
func (p *Process) AwaitReady() {
	p.t.Helper()
	p.awaitGreeting(0)
}

func (p *Process) awaitGreeting(from int) {
	p.t.Helper()
	Eventually(p.t, "the process is ready", func() bool {
		require.True(p.t, p.Running(), "the process has ended")
		output := p.Log()[from:]
		return strings.Contains(output, "Feedline is ready") || strings.Contains(output, "Feedline is running")
	})
}

// Running reports whether the last launch is still alive.
func (p *Process) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Kill is kill -9.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	<-p.ended
}

// Terminate sends SIGTERM, and does not wait.
func (p *Process) Terminate() {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
}

// Wait gives the exit status.
func (p *Process) Wait() int {
	p.t.Helper()
	Eventually(p.t, "the process ends", func() bool { return !p.Running() })
	return p.cmd.ProcessState.ExitCode()
}

// Log gives all that every launch has printed.
func (p *Process) Log() string { return p.log.String() }

// Metric scrapes the metrics address, and sums the series of a name that have all the given label values.
func (p *Process) Metric(name string, labels ...string) (sum float64) {
	p.t.Helper()
	resp, err := p.HTTP.Get(p.metricsURL)
	require.NoError(p.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(p.t, err)
	for line := range strings.Lines(string(text)) {
		end := max(0, strings.LastIndex(line, " ")) // A label's value may have spaces too.
		series, value := line[:end], strings.TrimSpace(line[end:])
		lacks := func(label string) bool { return !strings.Contains(series, strconv.Quote(label)) }
		if family, _, _ := strings.Cut(series, "{"); family == name && !slices.ContainsFunc(labels, lacks) {
			n, err := strconv.ParseFloat(value, 64)
			require.NoError(p.t, err)
			sum += n
		}
	}
	return sum
}
