package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/account"
)

const (
	postFields = `id content createdAt ... on Blog { title } author { id name avatarUrl }`

	pageQuery = `{ feed(first: 20) { minTime offset nodes { ` + postFields + ` } } }`

	publishedText = `We finally walked to the river this morning, and took the small train back. ` +
		`The garden is quiet again, and there was bread and coffee in the library's kitchen.`

	publishQuery = `mutation { publishBlog(input: {title: "A generated post", content: "` + publishedText + `"}) { blog { id } } }`

	postgraphileQuery = `{ feed { nodes { id: publicId content createdAt title author { id: publicId name avatarUrl } } } }`
)

const pageSize = 20

// site is a private copy of the data set, and the servers that run on it.
type site struct {
	*trial
	url      string
	db       *pgxpool.Pool
	users    int64
	readers  []int64 // the first users; Feedline has never seen the rest
	feedline *server // nil until it is started
}

// openSite copies the data set of some scale into a new database, which lasts until the case ends.
func (t *trial) openSite(ctx context.Context, scale float64) *site {
	seed := t.seed(ctx, scale)
	t.sitesOpened++
	name := fmt.Sprint("site_", t.sitesOpened)
	drop := `DROP DATABASE IF EXISTS ` + name + ` (FORCE)`
	execAll(ctx, t.admin, drop)
	t.copyDatabase(ctx, seed, name)
	t.onClose(func() {
		_, err := t.admin.Exec(context.WithoutCancel(ctx), drop)
		logFailure("drop the database "+name, err)
	})
	s := &site{trial: t, url: t.databaseURL(name)}
	s.db = must(pgxpool.New(ctx, s.url))
	t.onClose(s.db.Close)
	failOn(s.db.QueryRow(ctx, `SELECT count(*) FROM users`).Scan(&s.users))
	s.readers = firstUsers(min(int64(t.Readers), s.users/2))
	return s
}

// copyDatabase copies a database's files. From version 15, PostgreSQL would otherwise write every page to its log too.
func (b *bench) copyDatabase(ctx context.Context, from, to string) {
	var version int
	failOn(b.admin.QueryRow(ctx, `SELECT current_setting('server_version_num')::int`).Scan(&version))
	create := `CREATE DATABASE ` + to + ` TEMPLATE ` + from
	if version >= 15_00_00 {
		create += ` STRATEGY FILE_COPY`
	}
	// The checkpoint keeps the copy's writes out of the measurements.
	execAll(ctx, b.admin, create, `CHECKPOINT`)
}

// hasTable reports whether the build's schema has a table. It tells whether an older build has a feature.
func (s *site) hasTable(ctx context.Context, name string) bool {
	return s.isTrue(ctx, `SELECT to_regclass($1) IS NOT NULL`, name)
}

// isTrue runs a query that gives one boolean.
func (s *site) isTrue(ctx context.Context, query string, args ...any) (is bool) {
	failOn(s.db.QueryRow(ctx, query, args...).Scan(&is))
	return is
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
	token := must(account.IssueToken(b.stack.JWTSecret, strconv.FormatInt(user, 10), 24*time.Hour))
	b.tokens.Store(user, token)
	return token
}

func (b *bench) request(user int64, query string, variables map[string]any) load.Request {
	return load.NewRequest("/graphql", b.token(user), query, variables)
}

// asEach returns a request for each of some users, all with the same operation.
func (b *bench) asEach(users []int64, operation load.Operation) []load.Request {
	return collect.Map(users, func(user int64) load.Request { return operation.Request("/graphql", b.token(user)) })
}

// publishAs publishes a blog, and returns its id and how long the request took.
func (b *bench) publishAs(client *load.Client, author int64) (id string, took time.Duration) {
	body, took := send(client, b.request(author, publishQuery, nil))
	return gjson.GetBytes(body, "data.publishBlog.blog.id").String(), took
}
