package main

// This file states docs/feed.md and docs/privacy.md in plain SQL, for the reader $1 and the post p.
// It shares nothing with Feedline's own statements.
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
