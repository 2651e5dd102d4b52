package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/internal/feature/account"
)

// site is a database with the data set, and the servers on it.
type site struct {
	*bench
	seedName string // of the database that it is, or is a copy of
	url      string
	db       *pgxpool.Pool
	users    int64
	readers  []int64 // the first users; the rest have never been seen

	servers []*server
	own     *server // Feedline, once started
	warmed  bool
	filled  bool // whether Redis has the plain inboxes
}

// withSite calls fn on a database that no reader has read from yet.
func (b *bench) withSite(ctx context.Context, database string, fn func(*site) error) (err error) {
	s := &site{bench: b, seedName: database, url: b.databaseURL(database)}
	if s.db, err = pgxpool.New(ctx, s.url); err != nil {
		return err
	}
	defer s.db.Close()
	b.openSites++
	defer func() {
		for _, server := range s.servers {
			server.stop()
		}
		// A site around this one still needs its inboxes.
		if b.openSites--; b.openSites == 0 {
			err = errors.Join(err, b.redis.FlushAll(context.WithoutCancel(ctx)).Err())
		}
	}()
	if err := execAll(ctx, s.db, `TRUNCATE readers, changes`); err != nil {
		return err
	}
	if err := s.db.QueryRow(ctx, `SELECT count(*) FROM users`).Scan(&s.users); err != nil {
		return err
	}
	s.readers = firstUsers(min(int64(b.Readers), s.users/2))
	return fn(s)
}

// withCopy calls fn on a copy of a seed database, and drops the copy.
func (b *bench) withCopy(ctx context.Context, seed, name string, fn func(*site) error) (err error) {
	drop := `DROP DATABASE IF EXISTS ` + name + ` (FORCE)`
	// The checkpoint keeps the copy's writes out of the measurements.
	if err := execAll(ctx, b.admin, drop, `CREATE DATABASE `+name+` TEMPLATE `+seed, `CHECKPOINT`); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, execAll(context.WithoutCancel(ctx), b.admin, drop)) }()
	return b.withSite(ctx, name, func(s *site) error {
		s.seedName = seed
		// With an instance of its own, the copy's Feedline shares no key in Redis.
		if _, err := s.db.Exec(ctx, `UPDATE generation SET instance = DEFAULT`); err != nil {
			return err
		}
		return fn(s)
	})
}

func firstUsers(n int64) []int64 {
	users := make([]int64, n)
	for i := range users {
		users[i] = int64(i + 1)
	}
	return users
}

// token returns a user's one token, which they keep as a client does.
func (b *bench) token(user int64) string {
	if token, ok := b.tokens.Load(user); ok {
		return token.(string)
	}
	token, err := account.IssueToken(b.stack.JWTSecret, strconv.FormatInt(user, 10), 24*time.Hour)
	if err != nil {
		panic(err) // Signing with HS256 cannot fail.
	}
	b.tokens.Store(user, token)
	return token
}

func (b *bench) request(user int64, query string, variables map[string]any) load.Request {
	return load.NewRequest("/graphql", b.token(user), query, variables)
}

// asEach gives the load of several users who all send one query.
func (b *bench) asEach(server *server, users []int64, query string) *load.Load {
	return b.operationAsEach(server, users, load.Operation{Query: query})
}

func (b *bench) operationAsEach(server *server, users []int64, operation load.Operation) *load.Load {
	l := &load.Load{Addr: server.addr, Clients: b.Clients}
	for _, user := range users {
		l.Requests = append(l.Requests, operation.Request("/graphql", b.token(user)))
	}
	return l
}
