// Package daemon finds, starts and stops PostgreSQL and Redis servers that live in a folder.
//
// A server inherits a lock on its pid file, so it is alive exactly while that file is locked.
// Any process can therefore take a server over, and a reused or zombie pid misleads nobody.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/feedline/feedline/internal/base/pace"
)

const (
	pollInterval = 10 * time.Millisecond
	// Both allow for a large recovery or checkpoint on a slow disk.
	startTimeout = 5 * time.Minute
	stopTimeout  = 2 * time.Minute
)

// Daemon is one server, running or not. Its files are DIR/NAME/, DIR/NAME.pid and DIR/NAME.log.
type Daemon struct {
	title      string
	home       string
	stopSignal syscall.Signal
	// command prepares home and says what to run. Every process that it starts, or returns,
	// must inherit pidFile. lastPID is that of the previous run, or 0.
	command func(ctx context.Context, pidFile *os.File, lastPID int) (*exec.Cmd, error)
	ping    func(ctx context.Context) error
}

// Ensure returns once the server answers, having started it if it was not running.
func (d *Daemon) Ensure(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errors.New("no answer; see "+d.logPath()))
	defer cancel()
	for started := false; ; {
		switch {
		case d.Running():
			if d.answers(ctx) {
				return nil
			}
		case started:
			return fmt.Errorf("%s did not start: %s (see %s)", d.title, d.lastComplaint(), d.logPath())
		default:
			if err := d.start(ctx); err != nil {
				return err
			}
			started = true
		}
		if !pace.Sleep(ctx, pollInterval) {
			return fmt.Errorf("waiting for %s: %w", d.title, context.Cause(ctx))
		}
	}
}

// Running reports whether any process of the server is alive.
func (d *Daemon) Running() bool {
	file, err := os.Open(d.pidPath())
	if err != nil {
		return false
	}
	defer Unlock(file)
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// Signal signals the server's main process, if it runs.
func (d *Daemon) Signal(signal syscall.Signal) error {
	pid := readPID(d.pidPath())
	if pid == 0 || !d.Running() {
		return nil
	}
	if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
		return fmt.Errorf("signalling %s (pid %d): %w", d.title, pid, err)
	}
	return nil
}

// Stop shuts the server down and waits until its last process is gone.
func (d *Daemon) Stop() error {
	if !d.Running() {
		return nil
	}
	if err := errors.Join(d.Signal(d.stopSignal), d.Signal(syscall.SIGCONT)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	for d.Running() {
		if !pace.Sleep(ctx, pollInterval) {
			return fmt.Errorf("%s (pid %d) did not stop within %s", d.title, readPID(d.pidPath()), stopTimeout)
		}
	}
	return os.Truncate(d.pidPath(), 0)
}

func (d *Daemon) start(ctx context.Context) error {
	pidFile, err := Lock(ctx, d.pidPath(), syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer pidFile.Close() // Not Unlock: the lock lives on in the server.
	lastPID := readPID(d.pidPath())
	if err := pidFile.Truncate(0); err != nil {
		return err
	}
	cmd, err := d.command(ctx, pidFile, lastPID)
	if err != nil {
		return err
	}
	defer closeAll(cmd.ExtraFiles[1:])
	logFile, err := os.OpenFile(d.logPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer logFile.Close()
	cmd.Stdout, cmd.Stderr = logFile, logFile
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", d.title, err)
	}
	go func() { _ = cmd.Wait() }()
	_, err = fmt.Fprintln(pidFile, cmd.Process.Pid)
	return err
}

func (d *Daemon) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return d.ping(ctx) == nil
}

func (d *Daemon) lastComplaint() string {
	log, _ := os.ReadFile(d.logPath())
	return complaint(log)
}

func (d *Daemon) pidPath() string { return d.home + ".pid" }
func (d *Daemon) logPath() string { return d.home + ".log" }

// detached makes a command that the terminal's Ctrl-C does not reach, so that a server is still
// there while its clients drain. It sees none of our environment, which may hold secrets or PG* settings.
func detached(ctx context.Context, pidFile *os.File, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC", "PATH=" + filepath.Dir(program) + ":/usr/bin:/bin"}
	if libraries, ok := os.LookupEnv("LD_LIBRARY_PATH"); ok {
		cmd.Env = append(cmd.Env, "LD_LIBRARY_PATH="+libraries)
	}
	cmd.ExtraFiles = []*os.File{pidFile}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// complaint picks the line of a program's output that most likely says why it gave up.
func complaint(output []byte) string {
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	for _, line := range lines {
		for _, mark := range []string{"FATAL: ", "PANIC: ", "error: "} {
			if _, reason, found := strings.Cut(line, mark); found {
				return strings.TrimSpace(reason)
			}
		}
	}
	return lines[len(lines)-1]
}

// readPID returns the number on a file's first line, or 0.
func readPID(path string) int {
	text, _ := os.ReadFile(path)
	first, _, _ := strings.Cut(string(text), "\n")
	pid, _ := strconv.Atoi(first)
	return max(pid, 0)
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
