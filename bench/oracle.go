package main

import (
	"context"
	"encoding/json"
	"log"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/feedline/feedline/bench/load"
)

// oracleSQL is the oracle: the plain SQL answer to the feed of reader $1, with the posts and their authors.
// It has two steps: the first needs only an index, which halves the time that the cold page is compared with.
// OFFSET 0 holds the planner to that on data of any size.
const oracleSQL = `
	SELECT p.kind::text, p.id, p.created_ms, p.title, p.content, u.id, u.name, u.avatar_url
	FROM (SELECT created_ms, id FROM posts p WHERE ` + reachesSQL + ` ORDER BY created_ms DESC, id DESC OFFSET 0) reached,
		LATERAL (SELECT * FROM posts p WHERE p.id = reached.id AND p.author_id <> $1 AND ` + keptSQL + ` OFFSET 0) p,
		LATERAL (SELECT * FROM users WHERE id = p.author_id OFFSET 0) u
	ORDER BY reached.created_ms DESC, reached.id DESC`

// entry is a post as the page's query gives it.
type entry struct {
	ID, Content, Title string
	CreatedAt          time.Time
	Author             struct{ ID, Name, AvatarURL string }
}

// queryPage returns the first page of a query that has the columns of oracleSQL.
func (s *site) queryPage(ctx context.Context, query string, reader int64) []entry {
	// A literal limit lets PostgreSQL keep one plan for the prepared statement.
	rows, _ := s.db.Query(ctx, query+` LIMIT `+strconv.Itoa(pageSize), reader)
	return must(pgx.CollectRows(rows, func(row pgx.CollectableRow) (e entry, err error) {
		var kind string
		var id, created, author int64
		err = row.Scan(&kind, &id, &created, &e.Title, &e.Content, &author, &e.Author.Name, &e.Author.AvatarURL)
		e.ID, e.Author.ID, e.CreatedAt = kind+"_"+strconv.FormatInt(id, 10), userID(author), time.UnixMilli(created).UTC()
		if kind != "blog" {
			e.Title = ""
		}
		return e, err
	}))
}

func userID(user int64) string   { return "user_" + strconv.FormatInt(user, 10) }
func blogID(blog int64) string   { return "blog_" + strconv.FormatInt(blog, 10) }
func groupID(group int64) string { return "group_" + strconv.FormatInt(group, 10) }

// expectPage fails unless a reply to pageQuery holds exactly these entries.
func expectPage(reader int64, body []byte, want []entry) {
	var reply struct {
		Data struct{ Feed struct{ Nodes []entry } }
	}
	failOn(json.Unmarshal(body, &reply))
	got := reply.Data.Feed.Nodes
	if len(got) != len(want) {
		failf("the page of reader %d has %d entries, not %d", reader, len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			failf("entry %d of reader %d is %+v, not %+v", i+1, reader, got[i], want[i])
		}
	}
}

// ask sends one request on a connection of its own, and returns the reply and how long it took.
func (s *server) ask(request load.Request) ([]byte, time.Duration) {
	client := must(load.Dial(s.addr))
	defer client.Close()
	return send(client, request)
}

// pageCheck fails unless a reply to a reader is what plain SQL gives.
type pageCheck func(ctx context.Context, reader int64, body []byte)

// checkEntries checks the posts of a first page, and their authors, against the oracle.
func (s *site) checkEntries(ctx context.Context, reader int64, body []byte) {
	s.checkAgainst(oracleSQL)(ctx, reader, body)
}

// checkAgainst returns checkEntries for another query with the oracle's columns.
func (s *site) checkAgainst(query string) pageCheck {
	return func(ctx context.Context, reader int64, body []byte) {
		expectPage(reader, body, s.queryPage(ctx, query, reader))
	}
}

// timePage returns how long queryPage takes.
func (s *site) timePage(ctx context.Context, query string, reader int64) time.Duration {
	start := time.Now()
	s.queryPage(ctx, query, reader)
	return time.Since(start)
}

const checkedReaders = 100

// checkReplies checks some readers' replies, and returns them. It leaves out the other build, because the
// oracle states this tree's rules in this tree's schema.
func (s *site) checkReplies(ctx context.Context, srv *server, operation load.Operation, check pageCheck) [][]byte {
	if s.build.isOther {
		return nil
	}
	request := func(reader int64) load.Request { return operation.Request("/graphql", s.token(reader)) }
	return srv.checkEach(ctx, s.sample(checkedReaders), request, check)
}

// checkEach sends a request for each of some readers, and checks and returns the replies.
func (s *server) checkEach(ctx context.Context, readers []int64, request func(reader int64) load.Request, check pageCheck) (bodies [][]byte) {
	log.Printf("checking the replies of %s", s.name)
	for _, reader := range readers {
		body, _ := s.ask(request(reader))
		check(ctx, reader, body)
		bodies = append(bodies, body)
	}
	return bodies
}

func (s *site) sample(n int) []int64 { return s.readers[:min(n, len(s.readers))] }

// These state docs/feed.md and docs/privacy.md in plain SQL, for the reader $1 and the post p.
// They share nothing with Feedline's own statements.
const (
	followedSQL = `SELECT target_id FROM follows WHERE follower_id = $1 AND target_kind = `
	silencedSQL = `SELECT hidden_id FROM hidden_users WHERE user_id = $1`
	blockersSQL = `SELECT user_id FROM blocks WHERE target_id = $1`

	// The root of a comment is the post that it is on. Any other post is its own root.
	rootAuthorSQL = `coalesce(p.subject_author_id, p.author_id)`

	// reachesSQL: the reader follows one of the post's sources.
	reachesSQL = `(p.author_id IN (` + followedSQL + `'user') OR p.subject_id IN (` + followedSQL + `'question')
		OR p.topic_ids && (SELECT array_agg(target_id) FROM (` + followedSQL + `'topic') topics))`

	// visibleSQL: the reader may see another user's post.
	visibleSQL = `p.author_id NOT IN (SELECT id FROM users WHERE deleted UNION ALL SELECT id FROM users WHERE is_suspended)
		AND NOT p.is_hidden AND coalesce(p.subject_id, p.id) NOT IN (SELECT id FROM posts WHERE is_hidden)
		AND ` + rootAuthorSQL + ` NOT IN (SELECT id FROM closed_roots) AND coalesce(p.subject_id, p.id) NOT IN (SELECT id FROM closed_roots)
		AND (` + rootAuthorSQL + ` = $1 OR (p.author_id NOT IN (` + blockersSQL + `) AND ` + rootAuthorSQL + ` NOT IN (` + blockersSQL + `)))
		AND NOT EXISTS (
			SELECT FROM users root WHERE root.id = ` + rootAuthorSQL + ` AND (root.is_suspended OR (root.is_private
				AND root.id <> $1 AND NOT EXISTS (SELECT FROM follows WHERE follower_id = $1 AND target_id = root.id))))`

	// keptSQL: nothing takes another user's post out of the feed.
	keptSQL = `p.author_id NOT IN (` + silencedSQL + `)
		AND (` + rootAuthorSQL + ` NOT IN (` + silencedSQL + `) OR p.subject_id IN (` + followedSQL + `'question'))
		AND (p.reply_to_id IS NULL OR (SELECT author_id FROM posts WHERE id = p.reply_to_id) NOT IN (` + silencedSQL + `))
		AND ` + visibleSQL

	// The rest is the feed with includeOwn and includeReposts.
	repostersSQL = followedSQL + `'user' AND target_id NOT IN (` + silencedSQL + `) UNION ALL SELECT $1`
	weekSQL      = `7 * 24 * 3600000`

	inWholeFeedSQL = `(p.author_id = $1 OR (` + reachesSQL + ` AND ` + keptSQL + `))`

	// repostInFeedSQL: the repost r of p is there, and no entry for p lies in the week before it.
	repostInFeedSQL = `r.user_id IN (` + repostersSQL + `) AND (p.author_id = $1 OR (` + keptSQL + `))
		AND (p.created_ms > r.created_ms - ` + weekSQL + ` AND (p.author_id = $1 OR ` + reachesSQL + `)) IS NOT TRUE
		AND NOT EXISTS (
			SELECT FROM reposts earlier WHERE earlier.post_id = p.id AND earlier.user_id IN (` + repostersSQL + `)
				AND (earlier.created_ms, earlier.id) < (r.created_ms, r.id) AND earlier.created_ms > r.created_ms - ` + weekSQL + `)`
)
