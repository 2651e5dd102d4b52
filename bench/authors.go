package main

import (
	"context"
	"time"

	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
)

// addAuthor adds a user who is followed by the users that a query selects. It writes straight to the
// database, so it must be called before Feedline starts.
func (s *site) addAuthor(ctx context.Context, followersSQL string, args ...any) (author int64, err error) {
	err = s.db.QueryRow(ctx, `
		WITH author AS (SELECT nextval('ids') AS id), followers (id) AS (`+followersSQL+`),
		followed AS (
			INSERT INTO follows (follower_id, target_id, created_ms, target_kind)
			SELECT followers.id, author.id, followers.id, 'user' FROM followers, author
		), counted AS (
			UPDATE users SET followed_user_count = followed_user_count + 1 WHERE id IN (TABLE followers) AND external_id IS NOT NULL
		)
		INSERT INTO users (id, external_id, handle, handle_key, name, avatar_url, follower_count)
		SELECT id, id, 'user' || id, 'user' || id, 'Generated Author', 'https://example.com/author.png', (SELECT count(*) FROM followers)
		FROM author RETURNING id`, args...).Scan(&author)
	return author, err
}

// publishAs publishes a blog, and returns its id and how long the request took.
func (b *bench) publishAs(client *load.Client, author int64) (id string, took time.Duration, err error) {
	body, took, err := client.Do(b.request(author, publishQuery, nil))
	return gjson.GetBytes(body, "data.publishBlog.blog.id").String(), took, err
}
