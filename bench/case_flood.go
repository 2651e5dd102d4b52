package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
)

// floodReads are the lists that a flood of posts gets in the way of. TOPIC stands for the flooded topic's id.
var floodReads = []struct{ name, query, nodes string }{
	{"Topic.posts", `{ topic(id: "TOPIC") { posts { nodes { ` + postFields + ` } } } }`, "data.topic.posts.nodes"},
	{"Query.posts", `{ posts { nodes { ` + postFields + ` } } }`, "data.posts.nodes"},
	{"Ranked, everyone", `{ rankedFeed(scope: EVERYONE) { nodes { ` + postFields + ` } } }`, "data.rankedFeed.nodes"},
	{"The feed of a follower of the topic", `{ feed { nodes { ` + postFields + ` } } }`, "data.feed.nodes"},
}

// floodReaders is how many readers follow the flooded topic, and send the requests.
const floodReaders = 200

// prepareFlood times lists whose newest 100,000 posts are out of sight, against the same with 200 such posts.
// Even those fill a window in Redis, so both are read from SQL.
func prepareFlood(ctx context.Context, first *site) {
	const few, many = 200, 100_000
	small := first.enterFlood(ctx, few, "is_suspended")
	for _, flag := range []string{"is_suspended", "is_private"} {
		s := first.openSite(ctx, first.Scale)
		large := s.enterFlood(ctx, many, flag)
		for i, read := range floodReads {
			label := fmt.Sprintf("%s past %s posts of a %s author, time against %d", read.name, number(many), strings.TrimPrefix(flag, "is_"), few)
			first.showTimeRatio(label, large[i], small[i])
		}
	}
}

// enterFlood gives the largest topic some new posts, half of them liked, by an author with a flag that puts
// them out of sight. It starts Feedline, and enters each of floodReads.
func (s *site) enterFlood(ctx context.Context, posts int, flag string) (entrants []*entrant) {
	s.readers = s.readers[:min(len(s.readers), floodReaders)]
	author := s.addAuthor(ctx, `SELECT 0::bigint WHERE false`)
	var topic int64
	failOn(s.db.QueryRow(ctx, `SELECT mode() WITHIN GROUP (ORDER BY topic) FROM posts, unnest(topic_ids) topic`).Scan(&topic))
	execAll(ctx, s.db,
		fmt.Sprintf(`UPDATE users SET %s = true WHERE id = %d`, flag, author),
		fmt.Sprintf(`
			WITH followed AS (
				INSERT INTO follows (follower_id, target_id, target_kind) SELECT n, %d, 'topic' FROM generate_series(1, %d) n
				ON CONFLICT DO NOTHING RETURNING follower_id)
			UPDATE users SET followed_topic_count = followed_topic_count + 1 WHERE id IN (TABLE followed)`, topic, len(s.readers)),
		fmt.Sprintf(`
			INSERT INTO posts (kind, author_id, content, created_ms, like_count, topic_ids)
			SELECT 'blog', %d, 'A generated post', (SELECT max(created_ms) FROM posts) + 1000::bigint * n, n %% 2, '{%d}' FROM generate_series(1, %d) n`,
			author, topic, posts),
		`VACUUM ANALYZE`, `CHECKPOINT`)
	// These feeds always go on in SQL, so it cannot wait for them to be warm. Their first reads build the inboxes.
	s.startFeedline(ctx)

	for _, read := range floodReads {
		requests := s.asEach(s.readers, load.Operation{Query: strings.ReplaceAll(read.query, "TOPIC", fmt.Sprint("topic_", topic))})
		isFull := func(reply gjson.Result) bool { return len(reply.Get(read.nodes).Array()) == pageSize }
		e := s.enterChecked(ctx, fmt.Sprintf("%s, %s posts, %s", read.name, number(posts), flag), isFull, requests...)
		entrants = append(entrants, e)
	}
	return entrants
}
