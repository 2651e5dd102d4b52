package main

import (
	"context"
	"fmt"
	"log"

	"github.com/tidwall/gjson"
)

const (
	viralPosts = 21

	repostsQuery = `{ feed(first: 20, includeReposts: true) { edges { repost { by { name } } node { ` + postFields + ` } } } }`
)

// prepareViral times the warm pages of readers whose followees have all reposted the same posts. It compares
// them with a reader who gets the same page from one followee's reposts of ordinary posts.
func prepareViral(ctx context.Context, s *site) {
	size := s.crowdSize()
	log.Printf("adding %d posts with %s reposts each", viralPosts, number(size))
	crowd := s.addCrowd(ctx, size)
	s.readers = s.addUsers(ctx, 3)
	others := s.addUsers(ctx, 3)
	stranger, writer, reposter := others[0], others[1], others[2]
	s.addBlogs(ctx, writer, 2*pageSize)
	for _, reposters := range [][]int64{crowd, {reposter}} {
		s.addRepostedBlogs(ctx, stranger, reposters)
	}
	followees := [][]int64{{reposter}, everyNth(crowd, 50), everyNth(crowd, 5)}
	for i, reader := range s.readers {
		must(s.db.Exec(ctx, `
			WITH added AS (INSERT INTO follows (follower_id, target_id, target_kind) SELECT $1, unnest($2::bigint[] || $3::bigint), 'user' RETURNING 1)
			UPDATE users SET followed_user_count = (SELECT count(*) FROM added) WHERE id = $1`, reader, followees[i], writer))
	}
	execAll(ctx, s.db, `TRUNCATE changes`, `VACUUM ANALYZE`, `CHECKPOINT`)
	s.startWarmFeedline(ctx)

	for _, page := range []struct{ name, query, last string }{
		{"Page with reposts", repostsQuery, "data.feed.edges.19.repost.by"}, {"Page without reposts", pageQuery, "data.feed.nodes.19"},
	} {
		var ordinary *entrant
		for i, reader := range s.readers {
			name := fmt.Sprintf("%s, %s reposting followees", page.name, number(len(followees[i])))
			e := s.enterChecked(ctx, name, func(reply gjson.Result) bool { return reply.Get(page.last).IsObject() }, s.request(reader, page.query, nil))
			if i == 0 {
				ordinary = e
			} else {
				s.showTimeRatio(name+", time against one", e, ordinary)
			}
		}
	}
}

// addRepostedBlogs adds viralPosts blogs, and has some users repost them all, one user in each millisecond.
func (s *site) addRepostedBlogs(ctx context.Context, author int64, reposters []int64) {
	blogs := s.addBlogs(ctx, author, viralPosts)
	must(s.db.Exec(ctx, `
		WITH counted AS (UPDATE posts SET repost_count = cardinality($2::bigint[]) WHERE id = ANY ($1) RETURNING id, created_ms)
		INSERT INTO reposts (user_id, post_id, created_ms)
		SELECT reposter, id, created_ms + 1000 + n FROM counted, unnest($2::bigint[]) WITH ORDINALITY reposters (reposter, n)`, blogs, reposters))
}

func everyNth(users []int64, n int) (some []int64) {
	for i := n - 1; i < len(users); i += n {
		some = append(some, users[i])
	}
	return some
}
