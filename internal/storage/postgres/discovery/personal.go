package discovery

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// This file reads what users have done lately, which makes a ranking personal. Each list is of bounded length,
// and is cached until the change log tells that its user has acted again. Nothing here asks who can see a post.

const (
	// maxEndorsers is how many of the viewer's newest followees can endorse a post.
	maxEndorsers = 200
	// maxEngaged is how many of the viewer's newest likes count towards affinity, and again how many comments.
	maxEngaged = 200
	// maxKeptPairs is how many of a user's liked or dismissed posts are cached. They are those with the highest ids.
	maxKeptPairs = 1_000
)

// idLists caches one list of ids for each user.
type idLists = cache.Rows[[]social.ID]

type personalCaches struct {
	endorsedChanges                                     *cache.Clock
	endorsed                                            *cache.Rows[Endorsed]
	followees, likedLast, commentedOn, liked, dismissed *idLists
}

func (s *Store) openPersonalCaches(rows, readers *memory.Pool) {
	highest := func(table tables.Pairs) string {
		return fmt.Sprintf(`SELECT * FROM (SELECT post_id FROM %s WHERE user_id = owner ORDER BY 1 DESC LIMIT %d) kept ORDER BY 1`, table.Table, maxKeptPairs)
	}
	s.personal = personalCaches{
		endorsedChanges: new(cache.Clock),
		endorsed:        cache.NewRows(s.changes, rows, "endorsements", func(e *Endorsed) int { return e.Posts.Bytes() + e.Times.Bytes() }, s.fetchEndorsed),
		// Each follow gives the follower a new inbox version, and each comment changes its author's count.
		followees: s.newIDLists(readers, "readers", newestFollowees("owner", strconv.Itoa(maxEndorsers))),
		commentedOn: s.newIDLists(readers, "users", `
			SELECT subject_id FROM posts WHERE author_id = owner AND kind = 'comment' AND `+rule.CircleSQL+` = owner`+newestFirstSQL+` LIMIT `+strconv.Itoa(maxEngaged)),
		likedLast: s.newIDLists(readers, "endorsements", `
			SELECT post_id FROM likes WHERE user_id = owner ORDER BY created_ms DESC, post_id DESC LIMIT `+strconv.Itoa(maxEngaged)),
		liked:     s.newIDLists(readers, "endorsements", highest(tables.Likes)),
		dismissed: s.newIDLists(readers, "dismissed_posts", highest(tables.DismissedPosts)),
	}
	// This listens after the cache does, or a dropped list could still be read after the moment of its change.
	s.changes.Listen("endorsements", s.personal.endorsedChanges.Mark)
}

// newIDLists returns a cache of what a query gives for the user named owner. A topic of the change log tells when that changes.
func (s *Store) newIDLists(pool *memory.Pool, topic, query string) *idLists {
	type row struct {
		Owner social.ID
		IDs   []social.ID
	}
	query = `SELECT owner, ARRAY(` + query + `) FROM unnest((SELECT @users::bigint[])) owner`
	fetch := func(ctx context.Context, users []social.ID) (map[social.ID]*[]social.ID, error) {
		lists := make(map[social.ID]*[]social.ID, len(users))
		return lists, db.ForEach(ctx, s.db.Reads(), query, db.Args{"users": users}, func(r row) { lists[r.Owner] = &r.IDs })
	}
	return cache.NewRows(s.changes, pool, topic, func(ids *[]social.ID) int { return 24 + 8*len(*ids) }, fetch)
}

// listOf returns one user's list, which must not be changed. It is empty for the user zero.
func listOf(ctx context.Context, lists *idLists, user social.ID) ([]social.ID, error) {
	rows, err := lists.Load(ctx, []social.ID{user})
	if err != nil || rows[0] == nil {
		return nil, err
	}
	return *rows[0], nil
}

// NewestFollowees returns the users whom a user has followed last. The result must not be changed.
func (s *Store) NewestFollowees(ctx context.Context, user social.ID) ([]social.ID, error) {
	return listOf(ctx, s.personal.followees, user)
}

// Engaged returns the post of each of a user's newest likes, and the subject of each of their newest comments.
func (s *Store) Engaged(ctx context.Context, user social.ID) ([]social.ID, error) {
	liked, err := listOf(ctx, s.personal.likedLast, user)
	if err != nil {
		return nil, err
	}
	commentedOn, err := listOf(ctx, s.personal.commentedOn, user)
	return slices.Concat(liked, commentedOn), err
}

// Liked reports which of some posts a user has liked.
func (s *Store) Liked(ctx context.Context, user social.ID, posts iter.Seq[social.ID]) (map[social.ID]bool, error) {
	return s.paired(ctx, tables.Likes, s.personal.liked, user, posts)
}

// Dismissed reports which of some posts a user has dismissed.
func (s *Store) Dismissed(ctx context.Context, user social.ID, posts iter.Seq[social.ID]) (map[social.ID]bool, error) {
	return s.paired(ctx, tables.DismissedPosts, s.personal.dismissed, user, posts)
}

// paired reports which of some posts a table has for a user. It asks the database only about those that are
// older than all in a full cached list.
func (s *Store) paired(ctx context.Context, table tables.Pairs, lists *idLists, user social.ID, posts iter.Seq[social.ID]) (map[social.ID]bool, error) {
	kept, err := listOf(ctx, lists, user)
	if len(kept) == 0 {
		return nil, err
	}
	found := map[social.ID]bool{}
	var older []social.ID
	for post := range posts {
		if i, isKept := slices.BinarySearch(kept, post); isKept {
			found[post] = true
		} else if i == 0 && len(kept) == maxKeptPairs {
			older = append(older, post)
		}
	}
	if len(older) == 0 {
		return found, nil
	}
	return found, db.ForEach(ctx, s.db.Reads(), `SELECT post FROM unnest((SELECT @posts::bigint[])) post WHERE `+table.Has("@user::bigint", "post"),
		db.Args{"user": user, "posts": older}, func(post social.ID) { found[post] = true })
}
