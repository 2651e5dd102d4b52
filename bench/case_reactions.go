package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/internal/base/collect"
)

const (
	reactQuery  = `mutation ($id: ID!, $reaction: String) { like(postId: $id, reaction: $reaction) { post { likeCount } } }`
	likersQuery = `query ($id: ID!, $reaction: String) {
		node(id: $id) { ... on Blog { likers(first: 20, reaction: $reaction) { nodes { ` + userFields + ` } } } } }`

	// The much liked post has rareLikes likes with rareReaction, spread evenly among its plain ones.
	rareReaction = "angry"
	rareLikes    = 100
)

// The first of reactions is that of a plain like.
var reactions = []string{"like", "love", "laugh", "wow", "sad", rareReaction}

// prepareReactions times mixed reactions on one post against plain likes on one post, and the likers with a
// rare reaction against all the likers of a much liked post.
func prepareReactions(ctx context.Context, s *site) {
	blog := s.addMuchLikedBlog(ctx)
	s.startFeedline(ctx, "FEEDLINE_EVENTS_FOR=168h", "FEEDLINE_REACTIONS="+strings.Join(reactions, ","))
	acts := s.newActs(ctx, liking())
	s.afterTurns(acts.checkStored)
	plain := acts.enterFeedline(ctx, "Plain likes", acts.crowded, acts.plainRequest)
	mixed := acts.enterFeedline(ctx, "Mixed reactions", acts.crowded, func(a act) load.Request {
		return s.request(a.user, reactQuery, map[string]any{"id": a.target.PublicID, "reaction": reactions[int(a.user)%len(reactions)]})
	})
	s.checkReactions(ctx)
	s.afterTurns(s.checkReactions)
	s.showRateRatio("Mixed reactions on one post, rate against plain likes", mixed, plain)

	all := s.enterLikers(ctx, "All likers", blog, nil)
	rare := s.enterLikers(ctx, "Likers with a rare reaction", blog, new(rareReaction))
	s.showTimeRatio("A rare reaction's likers among "+number(s.hugeCrowdSize())+" likes, time against all likers", rare, all)
}

// addMuchLikedBlog adds a blog that a huge crowd has liked, one user in each millisecond.
func (s *site) addMuchLikedBlog(ctx context.Context) int64 {
	log.Printf("adding a post with %s likes", number(s.hugeCrowdSize()))
	crowd := s.addCrowd(ctx, s.hugeCrowdSize())
	blogs := s.addBlogs(ctx, crowd[0], 1)
	must(s.db.Exec(ctx, `
		INSERT INTO likes (user_id, post_id, created_ms, reaction)
		SELECT fan, $1, n, CASE WHEN n % $3 = 1 THEN $4 ELSE '' END FROM unnest($2::bigint[]) WITH ORDINALITY fans (fan, n)`,
		blogs[0], crowd, len(crowd)/rareLikes, rareReaction))
	execAll(ctx, s.db, fmt.Sprintf(`UPDATE posts SET like_count = %d WHERE id = %d`, len(crowd), blogs[0]),
		`TRUNCATE changes`, `VACUUM ANALYZE users, likes`, `CHECKPOINT`)
	return blogs[0]
}

// checkReactions fails unless every named reaction has been stored, and the posts' counts agree with the likes.
func (s *site) checkReactions(ctx context.Context) {
	var right int
	failOn(s.db.QueryRow(ctx, `
		SELECT count(*) FROM (SELECT reaction, count(*) AS total FROM likes GROUP BY 1) stored
		JOIN (SELECT key AS reaction, sum(value::int) AS total FROM posts, jsonb_each_text(reaction_counts) GROUP BY 1) counted
		USING (reaction, total)`).Scan(&right))
	if named := len(reactions) - 1; right != named {
		failf("only %d of %d named reactions are stored and counted rightly", right, named)
	}
}

// enterLikers checks the first page of a blog's likers against plain SQL, and enters it. A nil reaction stands for all.
func (s *site) enterLikers(ctx context.Context, name string, blog int64, reaction *string) *entrant {
	want := s.queryIDs(ctx, `
		SELECT user_id FROM likes WHERE post_id = $1 AND reaction = coalesce($2, reaction) ORDER BY created_ms DESC LIMIT $3`, blog, reaction, pageSize)
	request := s.request(s.readers[0], likersQuery, map[string]any{"id": blogID(blog), "reaction": reaction})
	return s.enterChecked(ctx, name, listsIDs("data.node.likers.nodes", collect.Map(want, userID)), request)
}

// listsIDs returns a check that a reply has, at a path, a full page with exactly these ids.
func listsIDs(path string, want []string) func(gjson.Result) bool {
	return func(reply gjson.Result) bool {
		got := collect.Map(reply.Get(path+".#.id").Array(), gjson.Result.String)
		return len(got) == pageSize && slices.Equal(got, want)
	}
}
