package repeats

import (
	"context"
	"maps"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// wantedPostsSQL is a table p of the posts with the ids @posts.
const wantedPostsSQL = `unnest((SELECT @posts::bigint[])) wanted (id), LATERAL (
	SELECT id, repost_count, repost_order_version FROM posts WHERE id = wanted.id OFFSET 0) p`

// versionSQL is the version of the samples of the post p. A large import changes follows under a new generation.
const versionSQL = `concat_ws(' ', (SELECT generation FROM generation),
	(SELECT inbox_version FROM readers WHERE user_id = ` + rule.Reader + `), p.repost_order_version)`

// rowsPerLookUp is about how many index entries can be read in order in the time that one look-up takes.
const rowsPerLookUp = `20::bigint`

// readSamples reads the samples of those of some posts that exist. For each it reads the post's reposts or
// looks up each of the reader's followees, whichever costs less.
func (f *Finder) readSamples(ctx context.Context, viewer social.Caller, feed social.Feed, posts []social.ID) (map[social.ID]*samples, error) {
	if len(posts) == 0 {
		return nil, nil
	}
	v, args := rule.ViewerOf(viewer)
	args["reader"], args["posts"], args["own"], args["period"] = feed.Reader, posts, feed.IncludeOwn, social.RepeatWindow
	const followees = `SELECT target_id FROM follows WHERE follower_id = ` + rule.Reader + ` AND target_kind = 'user'`
	const followeeCount = `coalesce((SELECT followed_user_count FROM users WHERE id = ` + rule.Reader + `), 0)`
	const readsReposts = `(p.repost_count <= ` + rowsPerLookUp + ` * ` + followeeCount + `)`
	// For a few reposts, asking about each user costs less than reading all the followees into a hash table.
	byFollowee := `CASE WHEN ` + rowsPerLookUp + ` * p.repost_count <= ` + followeeCount + `
		THEN ` + tables.Follows.Has(rule.Reader, "reposts.user_id") + ` ELSE user_id IN (` + followees + `) END`
	type period struct {
		Post        social.ID
		Version     string
		Unseen      bool
		First, Last []int64 // each a time and an id
	}
	found := map[social.ID]*samples{}
	err := db.ForEach(ctx, f.db.Reads(), `
		SELECT p.id, `+versionSQL+`, period.* FROM `+wantedPostsSQL+`, LATERAL (
			SELECT unseen_user IS NOT NULL, min(ARRAY[created_ms, id]), max(ARRAY[created_ms, id]) FROM (
				SELECT *, CASE WHEN NOT (`+v.CanSeeUser("r.user_id")+`) THEN r.user_id END AS unseen_user FROM (
					SELECT user_id, created_ms, id FROM reposts WHERE `+readsReposts+` AND post_id = p.id AND `+byFollowee+`
					UNION ALL
					SELECT theirs.* FROM (
						`+followees+` AND NOT `+readsReposts+` UNION ALL SELECT `+rule.Reader+` WHERE @own::boolean
					) reposter (id), LATERAL (SELECT user_id, created_ms, id FROM `+tables.Reposts.Row("reposter.id", "p.id")+` OFFSET 0) theirs
				) r WHERE r.user_id NOT IN (`+rule.Silenced(rule.Reader)+`) AND `+rule.Brings(rule.Reader, "r.user_id", social.KindRepost)+`
			) r GROUP BY floor(created_ms::float8 / @period::bigint), unseen_user) period`, args,
		func(row period) {
			if found[row.Post] == nil {
				found[row.Post] = &samples{version: row.Version}
			}
			s := found[row.Post]
			if row.Unseen {
				s.unseen = append(s.unseen, placeOf(row.First).ID)
			} else {
				s.visible = append(s.visible, placeOf(row.First), placeOf(row.Last))
			}
		})
	for _, s := range found {
		slices.SortFunc(s.visible, social.Position.Compare)
		s.visible = slices.Compact(s.visible)
	}
	return found, err
}

func placeOf(timeAndID []int64) social.Position {
	return social.Position{Time: social.Millis(timeAndID[0]), ID: social.ID(timeAndID[1])}
}

// dropOutdated deletes from known the samples that no longer hold: their version has changed, or one of
// them has been undone, or its user has gone out of sight or come back.
func (f *Finder) dropOutdated(ctx context.Context, viewer social.Caller, feed social.Feed, known map[social.ID]*samples) error {
	if len(known) == 0 {
		return nil
	}
	var reposts []social.ID
	for _, s := range known {
		reposts = append(reposts, s.unseen...)
		for _, sample := range s.visible {
			reposts = append(reposts, sample.ID)
		}
	}
	posts := slices.Collect(maps.Keys(known))
	v, args := rule.ViewerOf(viewer)
	args["reader"], args["posts"], args["reposts"] = feed.Reader, posts, reposts
	now, err := db.QueryRow[struct {
		Versions []string // of posts, in their order
		Visible  []social.ID
	}](ctx, f.db.Reads(), `
		SELECT ARRAY(
			SELECT coalesce((SELECT `+versionSQL+` FROM posts p WHERE p.id = wanted.id), '')
			FROM unnest((SELECT @posts::bigint[])) WITH ORDINALITY wanted (id, n) ORDER BY n
		), ARRAY(
			SELECT wanted.id FROM unnest((SELECT @reposts::bigint[])) wanted (id), LATERAL (SELECT user_id FROM reposts WHERE id = wanted.id OFFSET 0) r
			WHERE `+v.CanSeeUser("r.user_id")+`)`, args)
	if err != nil {
		return err
	}
	visible := collect.Set(now.Visible)
	for i, post := range posts {
		s := known[post]
		if s.version != now.Versions[i] ||
			slices.ContainsFunc(s.visible, func(sample social.Position) bool { return !visible[sample.ID] }) ||
			slices.ContainsFunc(s.unseen, func(id social.ID) bool { return visible[id] }) {
			delete(known, post)
		}
	}
	return nil
}

// EarlierReposters returns the users whose reposts a repost repeats, in the feed of a reader who follows
// both. It returns those of the latest limit such reposts that everyone can see, and whether that may not be all.
func (f *Finder) EarlierReposters(ctx context.Context, repost social.ID, limit int) (users []social.ID, more bool, err error) {
	found, err := db.QueryRow[struct {
		Users []social.ID
		More  bool
	}](ctx, f.db.Reads(), `
		SELECT array_agg(e.user_id) FILTER (WHERE `+rule.Anonymous.CanSeeUser("e.user_id")+`), count(*) = @size::int
		FROM reposts r, LATERAL (
			SELECT user_id FROM reposts earlier WHERE earlier.post_id = r.post_id AND `+rule.JustBefore("earlier")+`
			ORDER BY created_ms DESC, id DESC LIMIT (SELECT @size::int)) e
		WHERE r.id = @repost`, db.Args{"repost": repost, "size": limit})
	return found.Users, found.More, err
}

// EarlierRepostersAmong is EarlierReposters for some users only. It costs one look-up for each.
func (f *Finder) EarlierRepostersAmong(ctx context.Context, repost social.ID, users []social.ID) ([]social.ID, error) {
	return db.Query[social.ID](ctx, f.db.Reads(), `
		SELECT wanted.id FROM reposts r, unnest((SELECT @users::bigint[])) wanted (id),
			LATERAL (SELECT created_ms, id FROM `+tables.Reposts.Row("wanted.id", "r.post_id")+` OFFSET 0) earlier
		WHERE r.id = @repost AND `+rule.JustBefore("earlier")+` AND `+rule.Anonymous.CanSeeUser("wanted.id"),
		db.Args{"repost": repost, "users": users})
}
