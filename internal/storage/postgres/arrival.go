package postgres

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// newestArrivalSQL is never zero, so that a cursor with it is a catch-up cursor.
const newestArrivalSQL = `SELECT coalesce(max(number), 1) FROM arrivals`

// withArrival returns a table of posts or of reposts, with the arrival number of each.
func withArrival(table string) string {
	return `(SELECT *, coalesce((SELECT number FROM arrivals WHERE entry_id = e.id LIMIT 1), 0) AS arrival_number FROM ` + table + ` e) e`
}

// arrivedRepostRow is a repost as withArrival returns it.
type arrivedRepostRow struct {
	social.Repost
	ArrivalNumber social.Arrival
}

func (r *arrivedRepostRow) entry() (social.ID, *social.Repost) {
	r.Arrival = r.ArrivalNumber
	return r.ID, &r.Repost
}

// SourcedNews is a new entry with the ids of its sources.
type SourcedNews struct {
	social.News
	Sources []social.ID
}

// AllNews returns everyone's first news after an arrival, in order.
func (s *Store) AllNews(ctx context.Context, after social.Arrival, limit int) ([]SourcedNews, error) {
	return db.Query[SourcedNews](ctx, s.db.Primary(), `
		SELECT created_ms, entry_id, kind::text, number, ARRAY(SELECT source_id FROM arrivals WHERE number = first.number) FROM (
			SELECT DISTINCT ON (number) * FROM arrivals WHERE number > (SELECT @after::bigint) ORDER BY number LIMIT (SELECT @size::int)
		) first ORDER BY number`, db.Args{"after": after, "size": limit})
}

// FeedNews returns, in order, the first news in a range of arrivals that came from a source which the
// reader followed by then. The feed rule has yet to admit them.
//
// It reads everyone's news, or asks each of the reader's sources for its own, whichever are fewer.
func (s *Store) FeedNews(ctx context.Context, viewer social.Caller, feed social.Feed, after, upTo social.Arrival, limit int) ([]social.News, error) {
	feedRule, args := rule.FeedOf(viewer, feed)
	args["after"], args["up_to"], args["size"], args["nearest"] = after, upTo, limit, limit*social.MaxSources
	kinds := feed.Kinds.Kinds()
	if feed.IncludeReposts {
		kinds = append(kinds, social.KindRepost)
	}
	args["kinds"] = collect.Map(kinds, func(kind social.Kind) string { return string(kind) })

	const wanted = `number > @after::bigint AND number <= @up_to::bigint AND kind::text = ANY (@kinds::text[])`
	ofSource := `SELECT * FROM arrivals WHERE source_id = owner AND number >= 1000 * followed_ms AND ` + wanted + ` ORDER BY number`
	return db.Query[social.News](ctx, s.db.Reads(), `
		WITH everyones (are_few) AS MATERIALIZED (SELECT NOT EXISTS (
			SELECT FROM arrivals WHERE number > @after::bigint ORDER BY number
			OFFSET 16 + `+feedRule.SourceCount()+`))
		SELECT DISTINCT ON (number) created_ms, entry_id, kind::text, number FROM (
			SELECT * FROM arrivals a WHERE (SELECT are_few FROM everyones) AND `+wanted+` AND (source_id = `+rule.Reader+`
				OR number >= 1000 * (SELECT created_ms FROM `+tables.Follows.Row(rule.Reader, "a.source_id")+`))
			UNION ALL
			SELECT news.* FROM (
				SELECT owner, followed_ms FROM (`+feedRule.OwnersSince()+`) sources (owner, followed_ms), LATERAL (`+ofSource+` LIMIT 1) first
				WHERE NOT (SELECT are_few FROM everyones) ORDER BY number LIMIT (SELECT @nearest::int)
			) nearest, LATERAL (`+ofSource+` LIMIT (SELECT @size::int)) news
		) news ORDER BY number LIMIT (SELECT @size::int)`, args)
}

type feedMarkRow struct {
	bun.BaseModel `bun:"table:feed_marks"`
	UserID        social.ID      `bun:",pk"`
	EntryTime     social.Millis  `bun:"entry_ms,nullzero"`
	EntryID       social.ID      `bun:",nullzero"`
	Arrival       social.Arrival `bun:",nullzero"`
}

func (r *feedMarkRow) cursor() social.FeedCursor {
	return social.FeedCursor{Position: social.Position{Time: r.EntryTime, ID: r.EntryID}, Arrival: r.Arrival}
}

// FeedMark returns how far a user has seen their feed, or the zero cursor.
func (s *Store) FeedMark(ctx context.Context, user social.ID) (social.FeedCursor, error) {
	row := feedMarkRow{UserID: user}
	_, err := s.db.Scan(ctx, s.db.Select(&row).WherePK())
	return row.cursor(), err
}

// ChangeFeedMark replaces a locked user's mark by what change makes of it.
func (t *Tx) ChangeFeedMark(user social.ID, change func(social.FeedCursor) social.FeedCursor) error {
	row := feedMarkRow{UserID: user}
	if _, err := t.scan(t.tx.NewSelect().Model(&row).WherePK()); err != nil {
		return err
	}
	mark := change(row.cursor())
	if mark == row.cursor() {
		return nil
	}
	row.EntryTime, row.EntryID, row.Arrival = mark.Time, mark.ID, mark.Arrival
	return t.run(t.tx.NewInsert().Model(&row).On("CONFLICT (user_id) DO UPDATE"))
}
