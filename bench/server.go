package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"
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
func (s *site) startRival(ctx context.Context, name string, cmd *exec.Cmd, env ...string) *server {
	addrs := freeAddrs(1)
	cmd.Env = append([]string{
		"ADDR=" + addrs[0], "DATABASE_URL=" + s.url, "REDIS_URL=" + s.stack.RedisURL, "JWT_SECRET=" + s.stack.JWTSecret,
	}, env...)
	return s.start(ctx, &server{name: name, addr: addrs[0], cmd: cmd})
}

// start returns once the server listens. The server runs until the case ends.
func (s *site) start(ctx context.Context, srv *server) *server {
	srv.cmd.Stderr, srv.exited = os.Stderr, make(chan struct{})
	failOn(srv.cmd.Start())
	s.onClose(srv.stop)
	go func() {
		_ = srv.cmd.Wait()
		close(srv.exited)
	}()
	waitFor(ctx, srv.name+" to listen", func() bool {
		select {
		case <-srv.exited:
			failf("%s has exited", srv.name)
		default:
		}
		conn, dialErr := net.Dial("tcp", srv.addr)
		return dialErr == nil && conn.Close() == nil
	})
	return srv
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

func freeAddrs(n int) (addrs []string) {
	for range n {
		ln := must(net.Listen("tcp", "127.0.0.1:0"))
		defer ln.Close()
		addrs = append(addrs, ln.Addr().String())
	}
	return addrs
}

func waitFor(ctx context.Context, what string, done func() bool) {
	ctx, cancel := context.WithTimeoutCause(ctx, waitTimeout, fmt.Errorf("gave up waiting for %s", what))
	defer cancel()
	for !done() {
		sleep(ctx, 10*time.Millisecond)
	}
}
