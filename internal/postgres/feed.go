package postgres

import (
	"context"
	"strings"

	"github.com/feedline/feedline/internal/social"
)

// These pieces take the reader as $6, the kinds as $7 and includeOwn as $8.
const (
	unseenUsersSQL = `SELECT hidden_id FROM hidden_users WHERE user_id = $6 UNION ALL SELECT id FROM deleted_users`

	followedUsersSQL = `SELECT target_id FROM follows WHERE follower_id = $6 AND target_kind = 'user'`

	followedQuestionsSQL = `
		SELECT target_id FROM follows WHERE follower_id = $6 AND target_kind = 'question'
		AND EXISTS (SELECT FROM posts WHERE id = target_id AND author_id NOT IN (SELECT id FROM deleted_users) OFFSET 0)`

	ofKindSQL = `kind = ANY ((SELECT $7::text[]::kind[])::kind[])`

	// inFeedSQL is the definition of the feed: the condition that a post is in it.
	inFeedSQL = ofKindSQL + ` AND CASE WHEN author_id = $6 THEN $8 ELSE
		(author_id IN (` + followedUsersSQL + `) OR subject_id IN (` + followedQuestionsSQL + `))
		AND author_id NOT IN (` + unseenUsersSQL + `) END`

	inSpanSQL = `(created_ms, id) < ($1, $2) AND (created_ms, id) > ($3, $4)`
	orderSQL  = ` ORDER BY created_ms DESC, id DESC`
)

// scanFeedSQL tries the definition on everyone's posts in order. That is the fastest way for a reader
// who follows a good part of what is posted. It gives up at about the cost of mergeFeedSQL.
const scanFeedSQL = `
	SELECT created_ms, id, kind FROM (
		SELECT created_ms, id, kind, author_id, subject_id FROM posts WHERE ` + inSpanSQL + orderSQL + `
		LIMIT coalesce((SELECT 25 * (followed_user_count + followed_question_count) FROM users WHERE id = $6), 0)
	) posts WHERE ` + inFeedSQL + orderSQL + spanLimit

// mergeFeedSQL costs one index probe for each followee, however rare their posts are: only the
// sources with the n newest first posts can reach a page of n.
const mergeFeedSQL = `
	WITH authors AS (
		SELECT source FROM (
			` + followedUsersSQL + ` AND target_id NOT IN (` + unseenUsersSQL + `) UNION ALL SELECT $6 WHERE $8
		) s (source), LATERAL (` + byAuthorSQL + ` LIMIT 1) p` + orderSQL + spanLimit + `
	), questions AS (
		SELECT source FROM (` + followedQuestionsSQL + `) s (source), LATERAL (` + onQuestionSQL + ` LIMIT 1) p
		WHERE (SELECT 'comment' = ANY ($7::text[]))` + orderSQL + spanLimit + `
	)
	SELECT DISTINCT ON (created_ms, id) * FROM (
		(SELECT p.* FROM authors, LATERAL (` + byAuthorSQL + spanLimit + `) p` + orderSQL + spanLimit + `)
		UNION ALL
		(SELECT p.* FROM questions, LATERAL (` + onQuestionSQL + spanLimit + `) p` + orderSQL + spanLimit + `)
	) p` + orderSQL + spanLimit

const (
	byAuthorSQL = `SELECT created_ms, id, kind FROM posts WHERE author_id = source AND ` + ofKindSQL + ` AND ` + inSpanSQL + orderSQL

	onQuestionSQL = `
		SELECT created_ms, id, kind FROM posts WHERE subject_id = source
		AND author_id <> $6 AND author_id NOT IN (` + unseenUsersSQL + `) AND ` + inSpanSQL + orderSQL
)

// Feed reads a feed from SQL alone.
func (s *Store) Feed(feed social.Feed) social.Fetch {
	return func(ctx context.Context, span social.Span) (social.Stretch, error) {
		if len(feed.Kinds) == 0 {
			return social.Stretch{End: true}, nil
		}
		read := func(query string) (social.Stretch, error) {
			if span.OldestFirst {
				query = strings.ReplaceAll(query, " DESC", "")
			}
			return s.entries(ctx, query, span, feedArgs(feed)...)
		}
		if stretch, err := read(scanFeedSQL); err != nil || !stretch.End {
			return stretch, err
		}
		return read(mergeFeedSQL)
	}
}

func feedArgs(feed social.Feed) []any {
	return []any{feed.Reader, kindNames(feed.Kinds), feed.IncludeOwn}
}

// tiesSQL picks a feed's entries of time $1 with ids from $2 to $3, and skips $4 of them.
const tiesSQL = `
	SELECT id FROM posts WHERE created_ms = $1 AND id BETWEEN $2 AND $3 AND ` + inFeedSQL + `
	ORDER BY id DESC OFFSET $4 LIMIT $5`

// NthTie gives the place of the nth entry, from 1, among a feed's entries of one time. If there are
// fewer, it gives a place past them all.
func (s *Store) NthTie(ctx context.Context, feed social.Feed, time social.Millis, n int) (social.Position, error) {
	p := social.Position{Time: time}
	err := s.one(ctx, tiesSQL, append([]any{time, 0, social.MaxID, n - 1, 1}, feedArgs(feed)...), &p.ID)
	return p, err
}

// CountTies counts a feed's entries of p's time, from the newest down to p.
func (s *Store) CountTies(ctx context.Context, feed social.Feed, p social.Position) (n int, err error) {
	err = s.one(ctx, `SELECT count(*) FROM (`+tiesSQL+`) ties`, append([]any{p.Time, p.ID, social.MaxID, 0, nil}, feedArgs(feed)...), &n)
	return n, err
}
