package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// Feed reads a span of a feed from SQL alone, as far as a viewer can see it. It has two plans, and
// both take their conditions from the feed rule.
func (s *Store) Feed(ctx context.Context, viewer social.Caller, feed social.Feed, span social.Span) (social.Stretch, error) {
	feedRule, args := rule.FeedOf(viewer, feed)
	return s.readFeed(ctx, feedRule, args, span, s.shownReposts(ctx, viewer, feed))
}

// RoughFeed is Feed with an inbox's rule for posts. Its statements cost less, but may also give posts that the feed leaves out.
// To make up for those, it reads a few more entries than the span asks for.
//
// The feed must have no filter. This rule does not skip a flood that is out of sight, and would read all of one that fails the filter.
func (s *Store) RoughFeed(ctx context.Context, viewer social.Caller, feed social.Feed, span social.Span) (social.Stretch, error) {
	span.Limit += span.Limit / 16 // One spare entry in 16 costs less than the statements that it saves.
	feedRule, args := rule.InboxOf(feed)
	return s.readFeed(ctx, feedRule, args, span, s.shownReposts(ctx, viewer, feed))
}

// repostReader returns the entries for the reposts in a span.
type repostReader func(social.Span) ([]social.Entry, error)

func (s *Store) shownReposts(ctx context.Context, viewer social.Caller, feed social.Feed) repostReader {
	return func(span social.Span) ([]social.Entry, error) { return s.Repeats.Reposts(ctx, viewer, feed, span) }
}

// Inbox reads a span of what a reader's inbox must hold: all that is in their feed, and all that can
// come into it without a new inbox version or a new delivery. It has markers in the place of reposts.
func (s *Store) Inbox(ctx context.Context, reader social.ID, span social.Span) (social.Stretch, error) {
	return s.InboxPart(ctx, social.WholeFeed(reader), span)
}

// InboxPart is Inbox for the entries of a feed with fewer options.
func (s *Store) InboxPart(ctx context.Context, feed social.Feed, span social.Span) (social.Stretch, error) {
	feedRule, args := rule.InboxOf(feed)
	return s.readFeed(ctx, feedRule, args, span, func(span social.Span) ([]social.Entry, error) {
		return s.Repeats.Markers(ctx, feed, span)
	})
}

// readFeed merges a span's posts with the entries that readReposts gives for its reposts.
func (s *Store) readFeed(ctx context.Context, feedRule rule.Feed, args db.Args, span social.Span, readReposts repostReader) (social.Stretch, error) {
	if feedRule.Kinds == 0 {
		return social.Stretch{End: true}, nil
	}
	posts, err := s.readPosts(ctx, feedRule, args, span)
	if err != nil || !feedRule.IncludeReposts {
		return posts, err
	}
	// No repost beyond a full stretch of posts can be needed.
	if !posts.End {
		span = span.UpTo(posts.Entries[len(posts.Entries)-1].Position)
	}
	reposts, err := readReposts(span)
	entries := append(posts.Entries, reposts...) //nolint:gocritic // posts is not used again.
	slices.SortFunc(entries, span.Compare)
	return social.Stretch{Entries: entries[:min(len(entries), span.Limit)], End: len(entries) < span.Limit}, err
}

// sourcedRule says which posts of some sources are wanted. It is a rule.Feed or a rule.Timeline.
type sourcedRule interface {
	SourceCount() string
	Candidate() string
	Keeps() string
	Merges() (merges []rule.Merge, keeps string)
}

// readPosts reads a span of the posts that a rule wants. Where the first plan gives up, the second goes on.
func (s *Store) readPosts(ctx context.Context, wanted sourcedRule, args db.Args, span social.Span) (social.Stretch, error) {
	plans := feedPlans{rule: wanted, order: ` ORDER BY created_ms DESC, id DESC`, upTo: `created_ms >= coalesce(far_ms, @older_time::bigint)`}
	if span.OldestFirst {
		plans.order, plans.upTo = ` ORDER BY created_ms, id`, `created_ms <= coalesce(far_ms, @newer_time::bigint)`
	}
	scanned, err := s.stretch(ctx, plans.scan(), args, span)
	if err != nil || !scanned.End {
		return scanned, err
	}
	if found := len(scanned.Entries); found > 0 {
		span = span.Past(scanned.Entries[found-1].Position)
		span.Limit -= found
	}
	merged, err := s.stretch(ctx, plans.merge(), args, span)
	merged.Entries = slices.Concat(scanned.Entries, merged.Entries)
	return merged, err
}

func (s *Store) stretch(ctx context.Context, query string, args db.Args, span social.Span) (social.Stretch, error) {
	args["newer_time"], args["newer_id"], args["older_time"], args["older_id"] = span.Newer.Time, span.Newer.ID, span.Older.Time, span.Older.ID
	args["size"] = span.Limit
	entries, err := db.Query[social.Entry](ctx, s.db.Reads(), query, args)
	return social.Stretch{Entries: entries, End: len(entries) < span.Limit}, err
}

type feedPlans struct {
	rule  sourcedRule
	order string
	upTo  string // the condition that an entry is no further along than the time far_ms, which may be null
}

const (
	inSpanSQL    = `(created_ms, id) < (@newer_time::bigint, @newer_id::bigint) AND (created_ms, id) > (@older_time::bigint, @older_id::bigint)`
	spanLimitSQL = ` LIMIT (SELECT @size::int)`
)

// scan tries the rule on everyone's posts in order. That is the fastest way for a reader who follows
// a good part of what is posted. It gives up before it has cost as much as merge. Only the posts that reach
// the reader are fetched: the index has enough to tell.
func (f feedPlans) scan() string {
	return `
		SELECT created_ms, id, kind FROM (
			SELECT created_ms, id, kind FROM (
				SELECT created_ms, id, kind, author_id, subject_id, topic_ids, group_id FROM posts WHERE ` + inSpanSQL + f.order + `
				LIMIT 32 * ` + f.rule.SourceCount() + `
			) p WHERE ` + f.rule.Candidate() + f.order + ` OFFSET 0
		) reached WHERE EXISTS (SELECT FROM posts p WHERE p.id = reached.id AND ` + f.rule.Keeps() + ` OFFSET 0)` + f.order + spanLimitSQL
}

// merge reads the reader's sources one by one, however rare their posts are. Several can have the same entry.
//
// That costs one index probe for each of their lists: only the lists that have one of the n nearest first
// entries can reach a page of n, and only up to the nth.
func (f feedPlans) merge() string {
	merges, keeps := f.rule.Merges()
	var lists []string
	for i, m := range merges {
		lists = append(lists, fmt.Sprintf(`SELECT %d, * FROM (%s) owners`, i, m.Owners))
	}
	return `
		SELECT DISTINCT ON (created_ms, id) e.* FROM (
			SELECT *, min(first_ms) FILTER (WHERE place = @size::int) OVER () AS far_ms FROM (
				SELECT lists.*, created_ms AS first_ms, dense_rank() OVER (` + f.order + `) AS place
				FROM (` + strings.Join(lists, ` UNION ALL `) + ` OFFSET 0) lists (part, ` + rule.MergeColumns + `),
					LATERAL (` + f.inList(merges, inSpanSQL, keeps) + ` LIMIT 1) newest
			) firsts WHERE place <= @size::int
		) nearest, LATERAL (` + f.inList(merges, inSpanSQL+` AND `+f.upTo, keeps) + spanLimitSQL + `) e` + f.order + spanLimitSQL
}

// inList returns a query for the entries in one of merge's lists that are in a range and are kept.
//
// The condition keeps takes milliseconds to plan, so it stands once for all the parts. Only the list's own part gives
// any rows, and they stay in its order. Sorting them again could make PostgreSQL read the whole range first.
// So keeps must stay a plain filter: a subquery that the planner can turn into a join could change the order.
func (f feedPlans) inList(merges []rule.Merge, inRange, keeps string) string {
	// costly and firstFew change no result, and the count never runs. They tell the planner that each row is costly and that
	// only the first few are read. It would otherwise take a smaller index, and sort all the comments on a question.
	const costly, firstFew = ` AND (owner IS NOT NULL OR (SELECT count(*) FROM posts WHERE id + 0 = p.id) = 0)`, ` LIMIT (SELECT NULL::int)`
	var parts []string
	for i, m := range merges {
		posts := `SELECT ` + rule.PostColumns + ` FROM ` + m.Posts + ` AND ` + inRange + costly + f.order + firstFew
		parts = append(parts, fmt.Sprintf(`SELECT * FROM (%s) posts WHERE part = %d`, posts, i))
	}
	return `SELECT created_ms, id, kind FROM (` + strings.Join(parts, ` UNION ALL `) + ` OFFSET 0) p WHERE ` + keeps
}

// ties returns a table of the ids of a feed's entries of the time @time.
func ties(r rule.Feed) string {
	ids := `SELECT id FROM posts p WHERE created_ms = @time::bigint AND ` + r.Candidate() + ` AND ` + r.Keeps()
	if r.IncludeReposts {
		ids += ` UNION ALL SELECT e.id FROM (` + r.Reposters() + `) sources (owner), LATERAL (
			SELECT id FROM reposts r WHERE r.user_id = owner AND created_ms = @time::bigint AND ` + r.KeepsRepost() + ` OFFSET 0) e`
	}
	return `(` + ids + `) ties`
}

// NthTie returns the place of the nth entry, from 1, among a feed's entries of one time. If there are
// fewer, it returns a place past them all.
func (s *Store) NthTie(ctx context.Context, viewer social.Caller, feed social.Feed, time social.Millis, n int) (social.Position, error) {
	feedRule, args := rule.FeedOf(viewer, feed)
	args["time"], args["skip"] = time, n-1
	id, err := db.QueryRow[social.ID](ctx, s.db.Reads(), `SELECT id FROM `+ties(feedRule)+` ORDER BY id DESC OFFSET @skip LIMIT 1`, args)
	return social.Position{Time: time, ID: id}, err
}

// CountTies counts a feed's entries of p's time, from the newest down to p.
func (s *Store) CountTies(ctx context.Context, viewer social.Caller, feed social.Feed, p social.Position) (int, error) {
	feedRule, args := rule.FeedOf(viewer, feed)
	args["time"], args["id"] = p.Time, p.ID
	return db.QueryRow[int](ctx, s.db.Reads(), `SELECT count(*) FROM `+ties(feedRule)+` WHERE id >= @id`, args)
}
