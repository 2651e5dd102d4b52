package rule

import (
	"fmt"

	"github.com/feedline/feedline/internal/social"
)

// This file is the feed rule for the row r of reposts. social.FeedFilter.AdmitsRepost and package repeats
// say the same in Go.

// Reposters returns a query for the users whose reposts reach the reader, and can pass the feed's filter.
func (r Feed) Reposters() string {
	return r.allReposters() + ` AND ` + r.filter.PassesReposter("target_id")
}

func (r Feed) allReposters() string { return r.owners(userSource(), social.KindRepost) }

// MayKeepReposted returns the part of Keeps that the feed's arguments add. It is cheap to ask of each repost.
func (r Feed) MayKeepReposted() string {
	return OfKinds(r.Kinds) + ` AND ` + r.filter.PassesAsReposted()
}

// KeepsRepost returns the condition that nothing takes out a repost by one of reposters.
func (r Feed) KeepsRepost() string {
	return `EXISTS (
		SELECT FROM posts p WHERE p.id = r.post_id AND ` + r.Keeps() + ` AND (` + JustBefore("p") + ` AND ` + r.Reaches() + `) IS NOT TRUE OFFSET 0
	) AND NOT ` + r.repeatsARepost()
}

// repeatsARepost returns the condition that another repost of the same post reached the reader just
// before. It walks the post's reposts or the reader's followees, whichever are fewer.
func (r Feed) repeatsARepost() string {
	earlier := `SELECT FROM reposts earlier WHERE earlier.post_id = r.post_id AND ` + JustBefore("earlier")
	return `CASE WHEN (SELECT repost_count FROM posts WHERE id = r.post_id) <= (SELECT followed_user_count FROM users WHERE id = ` + Reader + `)
		THEN EXISTS (` + earlier + ` AND (earlier.user_id IN (` + r.allReposters() + `)) IS TRUE OFFSET 0)
		ELSE EXISTS (
			SELECT FROM (` + r.allReposters() + `) followee (id),
				LATERAL (SELECT * FROM reposts WHERE user_id = followee.id AND post_id = r.post_id OFFSET 0) earlier
			WHERE ` + JustBefore("earlier") + ` OFFSET 0) END`
}

// JustBefore returns the condition that a post or a repost lies within social.RepeatWindow before the repost r.
func JustBefore(row string) string {
	return fmt.Sprintf(`(%[1]s.created_ms, %[1]s.id) < (r.created_ms, r.id) AND %[1]s.created_ms > r.created_ms - %[2]d`, row, social.RepeatWindow)
}
