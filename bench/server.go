package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/feedline/feedline/internal/base/pace"
)

// waitTimeout bounds every wait.
const waitTimeout = 2 * time.Minute

// server is a running Feedline or rival.
type server struct {
	name, addr  string
	metricsAddr string // Feedline only
	cmd         *exec.Cmd
	exited      chan struct{}
}

func (s *server) isFeedline() bool { return s != nil && s.metricsAddr != "" }

// startRival starts a server that reads its address from ADDR.
func (s *site) startRival(ctx context.Context, name string, cmd *exec.Cmd, env ...string) (*server, error) {
	addrs, err := freeAddrs(1)
	if err != nil {
		return nil, err
	}
	cmd.Env = append([]string{
		"ADDR=" + addrs[0], "DATABASE_URL=" + s.url, "REDIS_URL=" + s.stack.RedisURL, "JWT_SECRET=" + s.stack.JWTSecret,
	}, env...)
	return s.start(ctx, &server{name: name, addr: addrs[0], cmd: cmd})
}

// start returns once the server listens. The server runs until the case ends.
func (s *site) start(ctx context.Context, srv *server) (*server, error) {
	srv.cmd.Stderr, srv.exited = os.Stderr, make(chan struct{})
	if err := srv.cmd.Start(); err != nil {
		return nil, err
	}
	s.onClose(srv.stop)
	go func() {
		_ = srv.cmd.Wait()
		close(srv.exited)
	}()
	return srv, waitFor(ctx, srv.name+" to listen", func() (bool, error) {
		select {
		case <-srv.exited:
			return false, errors.New("it has exited")
		default:
		}
		conn, dialErr := net.Dial("tcp", srv.addr)
		return dialErr == nil && conn.Close() == nil, nil
	})
}

func (s *server) stop() {
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-s.exited:
	case <-time.After(10 * time.Second):
		_ = s.cmd.Process.Kill()
		<-s.exited
	}
}

func freeAddrs(n int) (addrs []string, err error) {
	for range n {
		ln, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer ln.Close()
		addrs = append(addrs, ln.Addr().String())
	}
	return addrs, nil
}

func waitFor(ctx context.Context, what string, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	for {
		ok, err := done()
		if err == nil && !ok && !pace.Sleep(ctx, 10*time.Millisecond) {
			err = ctx.Err()
		}
		if err != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
		if ok {
			return nil
		}
	}
}
