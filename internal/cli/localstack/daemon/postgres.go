package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// PostgresSocket is where the server listens, relative to the folder it was given.
const PostgresSocket = "postgres/.s.PGSQL.5432"

// Database is the name of the database, and of the superuser, that a new server has.
const Database = "feedline"

// PostgresURL names a database of the server in dir.
func PostgresURL(dir, database string) string {
	host := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(filepath.Join(dir, "postgres")))
	return fmt.Sprintf("postgres://%s@/%s?host=%s&port=5432&sslmode=disable", Database, database, host)
}

// Postgres describes a server whose data, made on first start, is in dir/postgres. It listens only
// on a socket inside that folder, which nobody else may enter. Settings have the form name=value.
func Postgres(dir string, settings ...string) *Daemon {
	server := postgres{home: filepath.Join(dir, "postgres"), settings: settings}
	return &Daemon{
		title:      "PostgreSQL",
		home:       server.home,
		stopSignal: syscall.SIGINT, // Disconnects clients, then writes a checkpoint.
		command:    server.command,
		ping: func(ctx context.Context) error {
			conn, err := pgconn.Connect(ctx, PostgresURL(dir, Database))
			if err != nil {
				return err
			}
			return conn.Close(ctx)
		},
	}
}

type postgres struct {
	home     string
	settings []string
}

func (p postgres) command(ctx context.Context, pidFile *os.File, lastPID int) (*exec.Cmd, error) {
	version, err := os.ReadFile(filepath.Join(p.home, "PG_VERSION"))
	fresh := errors.Is(err, fs.ErrNotExist)
	if err != nil && !fresh {
		return nil, err
	}
	major, _ := strconv.Atoi(strings.TrimSpace(string(version)))
	bin, err := findPostgres(ctx, major)
	if err != nil {
		return nil, err
	}
	if fresh {
		if err := p.create(ctx, pidFile, bin); err != nil {
			return nil, fmt.Errorf("creating the database in %s: %w", p.home, err)
		}
	}
	// We hold the pid file's lock, so our last run is dead. PostgreSQL would doubt that if its
	// pid now belonged to a zombie or another program. A server started by hand keeps its files.
	for _, name := range []string{"postmaster.pid", filepath.Base(PostgresSocket) + ".lock"} {
		if path := filepath.Join(p.home, name); lastPID != 0 && readPID(path) == lastPID {
			if err := os.Remove(path); err != nil {
				return nil, err
			}
		}
	}
	args := []string{"-c", "listen_addresses=", "-c", "port=5432", "-c", "unix_socket_directories=."}
	for _, setting := range p.settings {
		args = append(args, "-c", setting)
	}
	cmd := detached(context.WithoutCancel(ctx), pidFile, filepath.Join(bin, "postgres"), args...)
	return cmd, runOn(cmd, p.home)
}

// create builds the cluster beside its place and renames it, so that a half-made one is never used.
func (p postgres) create(ctx context.Context, pidFile *os.File, bin string) error {
	draft := p.home + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := makeDataDir(draft); err != nil {
		return err
	}
	initdb := detached(ctx, pidFile, filepath.Join(bin, "initdb"),
		"--username="+Database, "--auth=trust", "--encoding=UTF8", "--locale=C")
	createdb := detached(ctx, pidFile, filepath.Join(bin, "postgres"), "--single", "-c", "exit_on_error=on")
	createdb.Stdin = strings.NewReader("CREATE DATABASE " + Database + "\n")
	if slices.Contains(p.settings, "fsync=off") {
		initdb.Args = append(initdb.Args, "--no-sync")
		createdb.Args = append(createdb.Args, "-F")
	}
	createdb.Args = append(createdb.Args, "postgres")
	for _, cmd := range []*exec.Cmd{initdb, createdb} {
		if err := runOn(cmd, draft); err != nil {
			return err
		}
		output, err := cmd.CombinedOutput()
		closeAll(cmd.ExtraFiles[1:])
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && len(output) > 0:
			return errors.New(complaint(output))
		case err != nil:
			return err
		}
	}
	// Unlike os.Rename, this also replaces an empty folder.
	if err := syscall.Rename(draft, p.home); err != nil {
		return err
	}
	parent, err := os.Open(filepath.Dir(p.home))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}
