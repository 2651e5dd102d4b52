package discovery

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// WeightSQL is the weight of a row of posts, of which its rank takes the logarithm.
const WeightSQL = `rank_weight(like_count, comment_count - unranked_comment_count, repost_count)`

// maxOvertaken is how many posts with higher ids may commit before one that SubjectsSince still finds.
const maxOvertaken = 20

// Ranking is the best blogs and questions at one moment.
type Ranking struct {
	SettledID social.ID   // posts that commit later have higher ids, as do the newest maxOvertaken
	IDs       []social.ID // best first
}

// BestPosts ranks the blogs and questions that a viewer can see and has not silenced: those of a topic,
// or with zero all.
//
// Within a tier, newer is better but for the tier's width. So the newest of each tier give a bar that
// enough posts are sure to clear, and only the posts that may clear it are read.
func (s *Store) BestPosts(ctx context.Context, viewer social.Caller, topic social.ID, halfLife time.Duration, limit int) (Ranking, error) {
	v, args := rule.ViewerOf(viewer)
	args["topic"], args["half_life"], args["size"], args["overtaken"] = topic, halfLife.Milliseconds(), limit, maxOvertaken
	shown := v.CanSeePost("p") + ` AND p.author_id NOT IN (` + rule.Silenced(v.ID) + `)`
	const size, nth = ` LIMIT (SELECT @size::int)`, ` OFFSET (SELECT @size::int - 1) LIMIT 1`
	// gain is how many milliseconds of age a weight makes up for.
	gain := func(weight string) string {
		return `(@half_life::bigint * ln((` + weight + `)::float8) / ln(2::float8))`
	}
	above := func(bar string) string {
		return `post_tiers WHERE topic_id = @topic::bigint AND tier = tiers.tier AND created_ms >= (SELECT ms FROM ` + bar + `) - tiers.most`
	}
	return db.QueryRow[Ranking](ctx, s.db.Reads(), `
		WITH newest AS (`+newestSubjects(topic, shown, size)+`),
		tiers AS MATERIALIZED (
			SELECT tier, floor(`+gain("tier")+`)::bigint AS least, ceil(`+gain("tier + (1::bigint << shift) - 1")+`)::bigint AS most
			FROM generate_series(0, 32) shift, generate_series(2, 7) top, LATERAL (SELECT top::bigint << shift) t (tier)
			WHERE (shift = 0 OR top >= 4) AND tier <= (SELECT max(tier) FROM post_tiers WHERE topic_id = @topic::bigint)),
		low_bar (ms) AS MATERIALIZED (SELECT coalesce((SELECT created_ms FROM newest ORDER BY 1 DESC`+nth+`), -(1::bigint << 53))),
		bar (ms) AS MATERIALIZED (SELECT greatest((SELECT ms FROM low_bar), (
			SELECT sure FROM (
				SELECT post_id, created_ms + tiers.least AS sure
				FROM tiers, LATERAL (SELECT * FROM `+above("low_bar")+` ORDER BY created_ms DESC`+size+`) t ORDER BY 2 DESC OFFSET 0
			) t WHERE EXISTS (SELECT FROM posts p WHERE p.id = post_id AND `+shown+` OFFSET 0) ORDER BY 1 DESC`+nth+`)))
		SELECT coalesce((SELECT id FROM posts ORDER BY id DESC OFFSET (SELECT @overtaken::int) LIMIT 1), 0), ARRAY(
			SELECT id FROM (
				SELECT id FROM newest WHERE created_ms >= (SELECT ms FROM bar)
				UNION SELECT post_id FROM tiers, LATERAL (SELECT post_id FROM `+above("bar")+` OFFSET 0) t
			) candidate, LATERAL (
				SELECT created_ms + `+gain(WeightSQL)+` FROM posts p WHERE p.id = candidate.id AND `+shown+` OFFSET 0
			) p (rank) ORDER BY rank DESC, id DESC`+size+`)`, args)
}

// newestSubjects returns a query for the time and id of the newest blogs and questions p that meet a
// condition: those of the topic @topic, or with zero all.
func newestSubjects(topic social.ID, condition, limit string) string {
	const order = ` ORDER BY created_ms DESC, id DESC`
	from := `posts p WHERE true`
	if topic != 0 {
		from = rule.TopicSource().Posts
	}
	ofKind := func(kind social.Kind) string {
		return `(SELECT created_ms, id FROM ` + from + ` AND p.kind = '` + string(kind) + `' AND ` + condition + order + limit + `)`
	}
	return `SELECT e.* FROM (SELECT @topic::bigint) topic (owner),
		LATERAL (` + ofKind(social.KindBlog) + ` UNION ALL ` + ofKind(social.KindQuestion) + `) e` + order + limit
}

// SubjectsSince returns the ids of the first blogs and questions whose ids are higher than a post's.
func (s *Store) SubjectsSince(ctx context.Context, post social.ID, limit int) ([]social.ID, error) {
	return db.Query[social.ID](ctx, s.db.Reads(), `
		SELECT id FROM posts p WHERE id > (SELECT @post::bigint) AND `+rule.OfKinds(social.SetOf(social.SubjectKinds()...))+`
		ORDER BY id LIMIT (SELECT @size::int)`, db.Args{"post": post, "size": limit})
}

// maxTopicScan bounds the search of a large topic for the posts of a reader who follows little of it.
const maxTopicScan = 10_000

// FeedOfTopic returns the newest entries of the viewer's feed that are among a topic's maxTopicScan newest posts.
func (s *Store) FeedOfTopic(ctx context.Context, viewer social.Caller, topic social.ID, limit int) ([]social.ID, error) {
	feedRule, args := rule.FeedOf(viewer, social.DefaultFeed(viewer.UserID))
	args["topic"], args["scan"], args["size"] = topic, maxTopicScan, limit
	return db.Query[social.ID](ctx, s.db.Reads(), `
		SELECT id FROM (`+newestSubjects(topic, "true", ` LIMIT (SELECT @scan::int)`)+`) t
		WHERE EXISTS (SELECT FROM posts p WHERE p.id = t.id AND `+feedRule.Reaches()+` AND `+feedRule.Keeps()+` OFFSET 0)
		ORDER BY created_ms DESC, id DESC LIMIT (SELECT @size::int)`, args)
}
