package main

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// This file adds generated rows straight to the database, for the cases that need more than the data set has.

const crowdAtScaleOne = 100_000

// crowdSize returns how many users such a case adds.
func (s *site) crowdSize() int { return int(crowdAtScaleOne * min(s.Scale, 1)) }

// hugeCrowdSize returns how many users follow, join or like the one thing that a case makes as large as it can be.
func (s *site) hugeCrowdSize() int { return 10 * s.crowdSize() }

// addCrowd adds users who never sign in. Feedline would index their names for search while it is being
// timed, so this turns that off for the site.
func (s *site) addCrowd(ctx context.Context, n int) []int64 {
	execAll(ctx, s.db, `ALTER TABLE users DISABLE TRIGGER search_add`)
	return s.queryIDs(ctx, `INSERT INTO users (handle, name) SELECT 'fan' || n, 'Generated Fan' FROM generate_series(1, $1::int) n RETURNING id`, n)
}

// addUsers adds users who can send requests.
func (s *site) addUsers(ctx context.Context, n int) []int64 {
	return s.queryIDs(ctx, `
		INSERT INTO users (id, external_id, handle, handle_key, name)
		SELECT id, id, 'user' || id, 'user' || id, 'Generated User' FROM (SELECT nextval('ids') FROM generate_series(1, $1::int)) ids (id)
		RETURNING id`, n)
}

// addBlogs adds blogs that are an hour old.
func (s *site) addBlogs(ctx context.Context, author int64, n int) []int64 {
	return s.queryIDs(ctx, `
		INSERT INTO posts (kind, author_id, title, content, created_ms)
		SELECT 'blog', $1, 'A generated post', $3, now_ms() - 3600000 FROM generate_series(1, $2::int) RETURNING id`, author, n, publishedText)
}

// addBlogger adds a user with some blogs.
func (s *site) addBlogger(ctx context.Context, n int) (user int64, blogs []int64) {
	users := s.addUsers(ctx, 1)
	blogs = s.addBlogs(ctx, users[0], n)
	return users[0], blogs
}

// addLikes has some users like each of some blogs, and adds the notifications of that.
func (s *site) addLikes(ctx context.Context, blogs, fans []int64) {
	must(s.db.Exec(ctx, `
		WITH liked AS (UPDATE posts SET like_count = cardinality($2::bigint[]) WHERE id = ANY ($1) RETURNING id, author_id),
		likes AS (INSERT INTO likes (user_id, post_id, created_ms) SELECT fan, id, 1 FROM liked, unnest($2::bigint[]) fan),
		made AS (INSERT INTO notifications (recipient_id, kind, subject_id, subject_kind) SELECT author_id, 'like', id, 'blog' FROM liked RETURNING id)
		INSERT INTO notification_acts (notification_id, actor_id, acted_ms) SELECT id, fan, 1 FROM made, unnest($2::bigint[]) fan`, blogs, fans))
}

func (s *site) queryIDs(ctx context.Context, query string, args ...any) []int64 {
	rows, _ := s.db.Query(ctx, query, args...)
	return must(pgx.CollectRows(rows, pgx.RowTo[int64]))
}

// addAuthor adds a user who is followed by the users that a query selects. It writes straight to the
// database, so it must be called before Feedline starts.
func (s *site) addAuthor(ctx context.Context, followersSQL string, args ...any) (author int64) {
	failOn(s.db.QueryRow(ctx, `
		WITH author AS (SELECT nextval('ids') AS id), followers (id) AS (`+followersSQL+`),
		followed AS (
			INSERT INTO follows (follower_id, target_id, created_ms, target_kind)
			SELECT followers.id, author.id, followers.id, 'user' FROM followers, author
		), counted AS (
			UPDATE users SET followed_user_count = followed_user_count + 1 WHERE id IN (TABLE followers) AND external_id IS NOT NULL
		)
		INSERT INTO users (id, external_id, handle, handle_key, name, avatar_url, follower_count)
		SELECT id, id, 'user' || id, 'user' || id, 'Generated Author', 'https://example.com/author.png', (SELECT count(*) FROM followers)
		FROM author RETURNING id`, args...).Scan(&author))
	return author
}
