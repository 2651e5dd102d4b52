package repeats

import (
	"context"
	"fmt"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// mostPostsPerRound bounds how far Reposts looks ahead while it finds only repeats.
const mostPostsPerRound = 256

// repostedPost is a post that the reader's followees have reposted within a span.
type repostedPost struct {
	ID            social.ID
	Nearest       []int64       // the time and the id of the one of those reposts that comes first in the span
	NewestTime    social.Millis // of those reposts
	CreatedAt     social.Millis
	Kept, Reaches bool // the two halves of the feed rule, for the post itself
}

// Reposts returns the first span.Limit reposts in a span of a feed, from SQL alone. It goes through the
// reposted posts, not the reposts, so a post's repeats are dealt with once. It may also return
// reposts by users whom the feed's filter does not name.
func (f *Finder) Reposts(ctx context.Context, viewer social.Caller, feed social.Feed, span social.Span) ([]social.Entry, error) {
	var entries []social.Entry
	var done []social.ID
	for rest := span; ; rest.Limit = max(rest.Limit, min(2*rest.Limit, mostPostsPerRound)) {
		posts, err := f.repostedPosts(ctx, viewer, feed, rest, done)
		if err != nil {
			return nil, err
		}
		upTo := map[social.ID]social.Millis{}
		for _, post := range posts {
			if done = append(done, post.ID); post.Kept {
				upTo[post.ID] = post.NewestTime
			}
		}
		shown, err := f.Shown(ctx, viewer, feed, upTo)
		if err != nil {
			return nil, err
		}
		for _, post := range posts {
			for _, place := range shown[post.ID] {
				repost := social.Repost{ID: place.ID, CreatedAt: place.Time}
				if span.Holds(place) && (!post.Reaches || !repost.Repeats(social.Position{Time: post.CreatedAt, ID: post.ID})) {
					entries = append(entries, repost.Entry())
				}
			}
		}
		slices.SortFunc(entries, span.Compare)
		if entries = entries[:min(len(entries), span.Limit)]; len(posts) < rest.Limit {
			return entries, nil
		}
		// The posts that are left have all their reposts in the rest of the span.
		if rest = rest.Past(placeOf(posts[len(posts)-1].Nearest)); len(entries) == span.Limit && !rest.Holds(entries[len(entries)-1].Position) {
			return entries, nil
		}
	}
}

// Markers returns the first span.Limit markers of a reader's inbox. See social.RepostMarker.
func (f *Finder) Markers(ctx context.Context, feed social.Feed, span social.Span) ([]social.Entry, error) {
	posts, err := f.repostedPosts(ctx, social.Unrestricted(), feed, span, nil)
	return collect.Map(posts, func(post repostedPost) social.Entry {
		return social.MarkerOf(post.ID, post.CreatedAt, post.NewestTime)
	}), err
}

// repostedPosts returns the first span.Limit posts but those in done, in the order of their nearest reposts.
//
// It reads the nearest repost of each followee. If enough different posts are among those, they give a bound
// past which it need not read. Otherwise it reads up to span.Limit reposts of each.
func (f *Finder) repostedPosts(ctx context.Context, viewer social.Caller, feed social.Feed, span social.Span, done []social.ID) ([]repostedPost, error) {
	feedRule, args := rule.FeedOf(viewer, feed)
	args["newer_time"], args["newer_id"], args["older_time"], args["older_id"] = span.Newer.Time, span.Newer.ID, span.Older.Time, span.Older.ID
	args["size"], args["done"] = span.Limit, done
	nearest, direction, within, farEnd := `max`, `DESC`, `>=`, `@older_time::bigint`
	if span.OldestFirst {
		nearest, direction, within, farEnd = `min`, `ASC`, `<=`, `@newer_time::bigint`
	}
	ofOwner := `
		SELECT post_id, created_ms, id FROM reposts WHERE user_id = owner AND post_id NOT IN (SELECT unnest(@done::bigint[]))
		AND (created_ms, id) < (@newer_time::bigint, @newer_id::bigint) AND (created_ms, id) > (@older_time::bigint, @older_id::bigint)`
	if feed.Kinds != social.AllPostKinds() || feed.Filter != nil {
		ofOwner += ` AND EXISTS (SELECT FROM posts p WHERE p.id = post_id AND ` + feedRule.MayKeepReposted() + ` OFFSET 0)`
	}
	return db.Query[repostedPost](ctx, f.db.Reads(), fmt.Sprintf(`
		WITH firsts AS MATERIALIZED (
			SELECT owner, first.* FROM (%[1]s) sources (owner), LATERAL (%[2]s ORDER BY created_ms %[4]s, id %[4]s LIMIT 1) first
		), bound (time) AS MATERIALIZED (
			SELECT coalesce((SELECT %[3]s(created_ms) FROM firsts GROUP BY post_id ORDER BY 1 %[4]s OFFSET (SELECT @size::int - 1) LIMIT 1), %[6]s)
		), reposted AS (
			SELECT r.post_id, %[3]s(ARRAY[r.created_ms, r.id]) AS nearest, max(r.created_ms) AS newest_ms
			FROM (SELECT owner FROM firsts WHERE created_ms %[5]s (SELECT time FROM bound)) owners, LATERAL (
				%[2]s AND created_ms %[5]s (SELECT time FROM bound) ORDER BY created_ms %[4]s, id %[4]s LIMIT (SELECT @size::int)) r
			GROUP BY 1 ORDER BY 2 %[4]s LIMIT (SELECT @size::int))
		SELECT reposted.*, coalesce(post.created_ms, newest_ms), post.kept IS TRUE, post.reaches IS TRUE FROM reposted LEFT JOIN LATERAL (
			SELECT p.created_ms, %[7]s AS kept, %[8]s AS reaches FROM posts p WHERE p.id = reposted.post_id OFFSET 0) post ON true
		ORDER BY nearest %[4]s`,
		feedRule.Reposters(), ofOwner, nearest, direction, within, farEnd, feedRule.Keeps(), feedRule.Reaches()), args)
}
