// Package postgres holds every query and transaction. PostgreSQL is the truth: it also holds all
// that decides whether Redis and the caches in this package may be believed.
package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/feedline/feedline/internal/coalesce"
	"github.com/feedline/feedline/internal/social"
)

// Options tune a Store.
type Options struct {
	Timeout    time.Duration // for one read or one transaction
	CacheBytes uint64        // for the users, posts and sessions kept in the process
	Log        *slog.Logger
	Tracer     pgx.QueryTracer // sees every statement; may be nil
}

// Store is the database.
type Store struct {
	opts Options

	// Reads have their own pool, so that writers queueing for one row cannot starve them.
	pool, reads *pgxpool.Pool
	db          *bun.DB // on pool
	jobs        *river.Client[*sql.Tx]
	prepared    pgx.QueryExecMode // for the statements whose text is constant

	changes  *changeLog
	users    *cache[social.User]
	posts    *cache[social.Post]
	sessions *cache[social.Session]

	feedStates *coalesce.Reader[social.ID, FeedState]
	stamps     *coalesce.Reader[social.List, social.Stamp]
	relations  map[social.Relation]*coalesce.Reader[social.Pair, bool]
}

const (
	defaultPoolSize = 10
	connectTimeout  = 3 * time.Second
)

// Open connects to the database at url. It does not migrate.
func Open(ctx context.Context, url string, opts Options) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message repeats the URL, and cannot always hide its password.
		return nil, errors.New("DATABASE_URL is not a PostgreSQL URL such as postgres://user:password@host:5432/database")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	config.MaxConns = max(config.MaxConns, 2) // migrating takes two
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	s := &Store{opts: opts, prepared: pgx.QueryExecModeCacheStatement}
	// Any other mode in the URL is pgx's way to say that a pooler cannot keep prepared statements.
	if config.ConnConfig.DefaultQueryExecMode != s.prepared {
		s.prepared = pgx.QueryExecModeCacheDescribe
	}
	// bun puts values into the SQL text, so by default pgx would prepare every distinct statement.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.ConnConfig.Tracer = opts.Tracer

	if s.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	if s.reads, err = pgxpool.NewWithConfig(ctx, config.Copy()); err != nil {
		s.pool.Close()
		return nil, err
	}
	s.db = bun.NewDB(stdlib.OpenDBFromPool(s.pool), pgdialect.New())
	s.initCaches()
	if err = s.pool.Ping(ctx); err != nil {
		err = fmt.Errorf("cannot reach PostgreSQL: %s", strings.Join(strings.Fields(err.Error()), " "))
	} else {
		s.jobs, err = s.newJobClient(nil)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) initCaches() {
	s.changes = newChangeLog(s)
	s.users = newCache(s.changes, "users", s.opts.CacheBytes/4, userBytes, s.fetchUsers)
	s.posts = newCache(s.changes, "posts", s.opts.CacheBytes*5/8, postBytes, s.fetchPosts)
	s.sessions = newCache(s.changes, "sessions", s.opts.CacheBytes/8, sessionBytes, s.fetchSessions)
	s.feedStates = coalesce.New(s.fetchFeedStates)
	s.stamps = coalesce.New(s.fetchStamps)
	s.relations = map[social.Relation]*coalesce.Reader[social.Pair, bool]{}
	for _, r := range []social.Relation{social.Follows, social.Likes, social.Mutes, social.Blocks} {
		s.relations[r] = coalesce.New(s.relationFetcher(r))
	}
}

// Close ends every connection.
func (s *Store) Close() {
	_ = s.db.Close() // It owns no connection: pool does.
	s.pool.Close()
	s.reads.Close()
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return translate(s.reads.Ping(ctx)) }

// each runs a prepared query and calls fn after scanning each row into dest.
//
// PostgreSQL plans a prepared query anew on every call if it expects the values to give a cheaper
// plan. Hot queries therefore wrap arrays and limits in (SELECT $1), which hides them.
func (s *Store) each(ctx context.Context, query string, args, dest []any, fn func()) error {
	ctx, cancel := context.WithTimeout(ctx, s.opts.Timeout)
	defer cancel()
	rows, _ := s.reads.Query(ctx, query, append([]any{s.prepared}, args...)...)
	_, err := pgx.ForEachRow(rows, dest, func() error { fn(); return nil })
	return translate(err)
}

// one is each for a query of at most one row. With none, dest stays as it is.
func (s *Store) one(ctx context.Context, query string, args []any, dest ...any) error {
	return s.each(ctx, query, args, dest, func() {})
}

// exec runs one prepared write that needs no transaction and changes no cached row.
func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, s.opts.Timeout)
	defer cancel()
	_, err := s.pool.Exec(ctx, query, append([]any{s.prepared}, args...)...)
	return translate(err)
}

// int64s gives ids in the form that pgx encodes without reflection.
func int64s(ids []social.ID) []int64 {
	out := make([]int64, len(ids))
	for i, id := range ids {
		out[i] = int64(id)
	}
	return out
}
