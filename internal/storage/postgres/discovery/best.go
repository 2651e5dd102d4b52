package discovery

import (
	"context"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// WeightSQL is the weight of a row of posts, of which its rank takes the logarithm.
const WeightSQL = `rank_weight(like_count, comment_count - unranked_comment_count, repost_count)`

// maxOvertaken is how many posts with higher ids may commit before one that SubjectsSince still finds.
const maxOvertaken = 20

const (
	topicSQL       = `@topic::bigint`
	untilSQL       = `(SELECT @until::bigint)`
	newestFirstSQL = ` ORDER BY created_ms DESC, id DESC`
	limitSQL       = ` LIMIT (SELECT @size::int)`
)

// ShortlistQuery says which blogs and questions to rank: those that the viewer can see, by users who are
// neither suspended nor silenced by them.
type ShortlistQuery struct {
	Viewer   social.Caller
	Topic    social.ID     // zero for all posts
	Until    social.Millis // only older posts
	Without  []social.ID   // authors to leave out, but for their posts in private groups
	HalfLife time.Duration
	Limit    int
}

// Shortlist is the best blogs and questions at one moment.
type Shortlist struct {
	// SettledID is the id of a recent post. Only posts with higher ids are expected to commit later.
	SettledID social.ID
	IDs       []social.ID // best first
	AuthorIDs []social.ID // one for each of IDs; zero for a post in a private group
}

// BestPosts ranks posts without reading them all.
//
// A rank is counted here in milliseconds: a post's time, plus the gain that its weight is worth. A tier is a
// narrow range of weights, and post_tiers lists each tier by time. The newest posts of each tier therefore
// give a bar that enough posts are sure to clear, and only the posts that may clear it are ranked.
func (s *Store) BestPosts(ctx context.Context, q ShortlistQuery) (Shortlist, error) {
	v, args := rule.ViewerOf(q.Viewer)
	args["topic"], args["without"], args["half_life"] = q.Topic, q.Without, q.HalfLife.Milliseconds()
	args["size"], args["overtaken"], args["since"], args["until"] = q.Limit, maxOvertaken, social.Bottom().Time, q.Until
	const isNotLeftOut = ` <> ALL ((SELECT @without::bigint[])::bigint[])`
	shown := v.CanSeePost("p") + ` AND ` + v.VisibleAndNotMuted("p.author_id") + ` AND (p.in_private_group OR p.author_id` + isNotLeftOut + `)`
	laneIsShown := v.MaySeeLane(social.KindBlog) + ` AND ` + v.VisibleAndNotMuted(rule.LaneOwner) + ` AND ` + rule.LaneOwner + isNotLeftOut
	newest := newestSubjects(laneIsShown, limitSQL, func(part rule.Part) string { return `SELECT created_ms, id FROM ` + part.Posts + ` AND ` + shown })

	gain := func(weight string) string {
		return `(@half_life::bigint * ln((` + weight + `)::float8) / ln(2::float8))`
	}
	// mayClear picks the posts of one tier that would clear a bar if they had the tier's greatest weight.
	mayClear := func(bar string) string {
		return `post_tiers WHERE topic_id = ` + topicSQL + ` AND lane = tiers.lane AND tier = tiers.tier
			AND created_ms >= (SELECT ms FROM ` + bar + `) - tiers.most_gain AND created_ms < ` + untilSQL
	}
	const lastPlace = ` ORDER BY 1 DESC OFFSET (SELECT @size::int - 1) LIMIT 1`
	return db.QueryRow[Shortlist](ctx, s.db.Reads(), `
		WITH newest AS (`+newest+`),
		tiers AS MATERIALIZED (
			SELECT `+rule.Lane+` AS lane, tier, floor(`+gain("tier")+`)::bigint AS least_gain, ceil(`+gain("tier + (1::bigint << shift) - 1")+`)::bigint AS most_gain
			FROM `+rule.Lanes{Table: "post_tiers", Column: "lane", List: `topic_id = ` + topicSQL}.Where(laneIsShown)+`,
				LATERAL (SELECT tier FROM post_tiers WHERE topic_id = `+topicSQL+` AND lane = `+rule.Lane+` ORDER BY tier DESC LIMIT 1) highest (top_tier),
				generate_series(0, 32) shift, generate_series(2, 7) high_bits, LATERAL (SELECT high_bits::bigint << shift) t (tier)
			WHERE (shift = 0 OR high_bits >= 4) AND tier <= top_tier),
		low_bar (ms) AS MATERIALIZED (SELECT coalesce((SELECT created_ms FROM newest`+lastPlace+`), -(1::bigint << 53))),
		bar (ms) AS MATERIALIZED (SELECT greatest((SELECT ms FROM low_bar), (
			SELECT least_rank FROM (
				SELECT post_id, created_ms + tiers.least_gain AS least_rank
				FROM tiers, LATERAL (SELECT post_id, created_ms FROM `+mayClear("low_bar")+` ORDER BY created_ms DESC`+limitSQL+`) t ORDER BY 2 DESC OFFSET 0
			) t WHERE EXISTS (SELECT FROM posts p WHERE p.id = post_id AND `+shown+` OFFSET 0)`+lastPlace+`)))
		SELECT coalesce((SELECT id FROM posts ORDER BY id DESC OFFSET (SELECT @overtaken::int) LIMIT 1), 0),
			array_agg(id ORDER BY rank DESC, id DESC), array_agg(author_id ORDER BY rank DESC, id DESC)
		FROM (
			SELECT id, author_id, rank FROM (
				SELECT id FROM newest WHERE created_ms >= (SELECT ms FROM bar)
				UNION SELECT post_id FROM tiers, LATERAL (SELECT post_id FROM `+mayClear("bar")+` OFFSET 0) t
			) candidate, LATERAL (
				SELECT CASE WHEN in_private_group THEN 0 ELSE author_id END, created_ms + `+gain(WeightSQL)+` FROM posts p WHERE p.id = candidate.id AND `+shown+` OFFSET 0
			) p (author_id, rank) ORDER BY rank DESC, id DESC`+limitSQL+`) best`, args)
}

// newestSubjects returns a query for the time and id of the newest blogs and questions of the topic @topic, from
// @since and before @until. It reads the lanes for which a condition holds, each with the query that inLane returns.
func newestSubjects(laneCondition, limit string, inLane func(rule.Part) string) string {
	const inTime = ` AND created_ms >= (SELECT @since::bigint) AND created_ms < ` + untilSQL
	reads := collect.Map(social.SubjectKinds(), func(kind social.Kind) string {
		part := rule.TopicPart(topicSQL, kind)
		return `SELECT e.created_ms, e.id FROM ` + part.Lanes.Where(laneCondition) + `, LATERAL (` + inLane(part) + inTime + newestFirstSQL + limit + `) e`
	})
	return strings.Join(reads, ` UNION ALL `) + newestFirstSQL + limit
}

// MaxSubjectsSince is the most ids that SubjectsSince returns.
const MaxSubjectsSince = 200

// SubjectsSince returns the ids of the first blogs and questions whose ids are higher than a post's. Concurrent
// requests share the statement, and must not change the result.
func (s *Store) SubjectsSince(ctx context.Context, post social.ID) ([]social.ID, error) {
	found, err := s.subjectsSince(ctx, post)
	return found[post], err
}

func (s *Store) fetchSubjectsSince(ctx context.Context, posts []social.ID) (map[social.ID][]social.ID, error) {
	type row struct{ Since, ID social.ID }
	found := map[social.ID][]social.ID{}
	return found, db.ForEach(ctx, s.db.Reads(), `
		SELECT since, later.id FROM (SELECT DISTINCT unnest((SELECT @posts::bigint[]))) asked (since), LATERAL (
			SELECT id FROM posts p WHERE id > since AND `+rule.OfKinds(social.SetOf(social.SubjectKinds()...))+` ORDER BY id`+limitSQL+`) later`,
		db.Args{"posts": posts, "size": MaxSubjectsSince}, func(r row) { found[r.Since] = append(found[r.Since], r.ID) })
}

// maxTopicScan bounds the search of a large topic for the posts of a reader who follows little of it.
const maxTopicScan = 10_000

// FeedOfTopic returns the newest entries of the viewer's feed that pass a filter, and are among a topic's maxTopicScan
// newest posts within the filter's times. The lanes that the feed leaves out do not count towards those.
func (s *Store) FeedOfTopic(ctx context.Context, viewer social.Caller, topic social.ID, only *social.PostFilter, limit int) ([]social.ID, error) {
	feed, span := social.DefaultFeed(viewer.UserID), only.Narrow(social.Newest(limit))
	feed.Filter = only
	feedRule, args := rule.FeedOf(viewer, feed)
	args["topic"], args["size"], args["since"], args["until"] = topic, limit, span.Older.Time, span.Newer.Time
	newest := newestSubjects(feedRule.MayKeepLane(social.KindBlog), ` LIMIT (SELECT @scan::int)`, rule.Part.Entries)
	among := func(scan int) ([]social.ID, error) {
		args["scan"] = scan
		return db.Query[social.ID](ctx, s.db.Reads(), `
			SELECT id FROM (`+newest+`) t
			WHERE EXISTS (SELECT FROM posts p WHERE p.id = t.id AND `+feedRule.Candidate()+` AND `+feedRule.Keeps()+` OFFSET 0)`+newestFirstSQL+limitSQL, args)
	}
	// The shorter scan is enough for one who follows the topic.
	if ids, err := among(2 * limit); err != nil || len(ids) == limit {
		return ids, err
	}
	return among(maxTopicScan)
}
