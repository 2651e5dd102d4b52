package daemon

import (
	"bufio"
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// RedisSocket is where the server listens, relative to the folder it was given.
const RedisSocket = "redis/redis.sock"

// Redis describes a server that works in dir/redis, which nobody else may enter. Unless args say
// otherwise it listens only on a socket there, and saves nothing.
func Redis(dir string, args ...string) *Daemon {
	home := filepath.Join(dir, "redis")
	return &Daemon{
		title:      "Redis",
		home:       home,
		stopSignal: syscall.SIGKILL, // It holds nothing that must be kept.
		command: func(ctx context.Context, pidFile *os.File, _ int) (*exec.Cmd, error) {
			program, err := findRedis()
			if err != nil {
				return nil, err
			}
			if err := os.MkdirAll(home, 0o700); err != nil {
				return nil, err
			}
			const config = "port 0\nunixsocket redis.sock\nunixsocketperm 700\nsave \"\"\n"
			if err := os.WriteFile(filepath.Join(home, "redis.conf"), []byte(config), 0o600); err != nil {
				return nil, err
			}
			cmd := detached(context.WithoutCancel(ctx), pidFile, program, append([]string{"redis.conf"}, args...)...)
			cmd.Dir = home
			return cmd, nil
		},
		ping: func(ctx context.Context) error { return pingRedis(ctx, filepath.Join(dir, RedisSocket)) },
	}
}

// pingRedis speaks the protocol itself, because go-redis logs and retries each refused dial.
func pingRedis(ctx context.Context, socket string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := conn.Write([]byte("PING\r\n")); err != nil {
		return err
	}
	reply, err := bufio.NewReader(conn).ReadString('\n')
	if strings.HasPrefix(reply, "-LOADING") {
		return errors.New("still loading")
	}
	return err
}
