package main

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"
)

const notificationsQuery = `{ viewer { unreadNotificationCount } notifications(first: 20) { nodes { message } } }`

// prepareNotifications times the unread count and the list of a user whose notification has very many
// comments that they cannot see, against one whose notification has ten.
func prepareNotifications(ctx context.Context, s *site) {
	crowd := s.addCrowd(ctx, s.crowdSize()+1)
	crowd, pest := crowd[1:], crowd[0]
	must(s.db.Exec(ctx, `UPDATE users SET is_suspended = true WHERE id = $1`, pest))
	scenes := []struct {
		name       string
		commenters []int64
		hidden     bool
		owners     [2]int64 // of the post with ten comments, and of that with all
	}{
		{name: "comments under a hidden post", commenters: crowd, hidden: true},
		{name: "comments by a suspended user", commenters: slices.Repeat([]int64{pest}, len(crowd))},
	}
	for i, scene := range scenes {
		for j, commenters := range [][]int64{scene.commenters[:10], scene.commenters} {
			scenes[i].owners[j] = s.addCommentedUser(ctx, commenters, scene.hidden)
		}
	}
	execAll(ctx, s.db, `TRUNCATE changes`, `VACUUM ANALYZE`, `CHECKPOINT`)
	s.startFeedline(ctx)

	seesNone := func(reply gjson.Result) bool { return reply.Get("data.viewer.unreadNotificationCount").Raw == "0" }
	for _, scene := range scenes {
		few := s.enterChecked(ctx, "10 "+scene.name, seesNone, s.request(scene.owners[0], notificationsQuery, nil))
		many := s.enterChecked(ctx, number(len(crowd))+" "+scene.name, seesNone, s.request(scene.owners[1], notificationsQuery, nil))
		s.showTimeRatio(many.Name+", time against 10", many, few)
	}
}

// addCommentedUser adds a user with a blog, and a notification of a comment on it by each of commenters.
func (s *site) addCommentedUser(ctx context.Context, commenters []int64, hidden bool) int64 {
	user, blogs := s.addBlogger(ctx, 1)
	must(s.db.Exec(ctx, `
		WITH blog AS (UPDATE posts SET is_hidden = $4, comment_count = cardinality($3::bigint[]) WHERE id = $2),
		comments AS (
			INSERT INTO posts (kind, author_id, subject_id, subject_kind, subject_author_id, content)
			SELECT 'comment', unnest($3::bigint[]), $2, 'blog', $1, 'A generated comment' RETURNING id, author_id, created_ms),
		made AS (INSERT INTO notifications (recipient_id, kind, subject_id, subject_kind) VALUES ($1, 'comment', $2, 'blog') RETURNING id)
		INSERT INTO notification_acts (notification_id, actor_id, comment_id, acted_ms) SELECT made.id, author_id, comments.id, created_ms FROM made, comments`,
		user, blogs[0], commenters, hidden))
	return user
}
