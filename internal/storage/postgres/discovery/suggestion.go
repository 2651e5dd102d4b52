package discovery

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// These bound what suggestions cost, however many a viewer follows or is followed by.
const (
	// The viewer's neighbours are this many of their newest followees, and as many of their newest followers.
	maxNeighbours = 50
	// This many of the neighbours' newest follows are counted, in equal shares for each neighbour.
	maxVotes = 3_000
	// FollowedBy looks at this many of the viewer's newest followees.
	maxFollowees = 1_000
	// MostFollowedAuthors looks for users with posts among this many of the most followed, and as many others.
	maxSearched = 1_000
)

// suggestible returns the condition that the user c may be suggested to the viewer.
func suggestible(v rule.Viewer) string {
	condition := `c.id <> ` + v.ID + ` AND ` + v.VisibleAndNotMuted("c.id")
	for _, table := range []tables.Pairs{tables.Follows, tables.FollowRequests, tables.Dismissals} {
		condition += ` AND NOT ` + table.Has(v.ID, "c.id")
	}
	return condition
}

// newestFollowees returns a query for the users whom a user has followed last.
func newestFollowees(user, limit string) string {
	return `SELECT target_id FROM follows WHERE follower_id = ` + user + ` AND target_kind = 'user' ORDER BY created_ms DESC, target_id DESC LIMIT ` + limit
}

// Neighbour is one of the viewer's followees or followers.
type Neighbour struct {
	Followees int         // how many users they follow
	Newest    []social.ID // the newest of those, up to this neighbour's share of maxVotes
}

// Neighbours returns the viewer's neighbours whose follows the viewer may see, and whom they have not silenced.
func (s *Store) Neighbours(ctx context.Context, viewer social.Caller) ([]Neighbour, error) {
	v, args := rule.ViewerOf(viewer)
	args["neighbours"], args["votes"] = maxNeighbours, maxVotes
	return db.Query[Neighbour](ctx, s.db.Reads(), `
		WITH neighbours AS MATERIALIZED (
			SELECT n.id, followed_user_count FROM (
				(`+newestFollowees(v.ID, `(SELECT @neighbours::int)`)+`)
				UNION (SELECT follower_id FROM follows WHERE target_id = `+v.ID+` ORDER BY created_ms DESC LIMIT (SELECT @neighbours::int))
			) n (id), LATERAL (SELECT * FROM users WHERE id = n.id OFFSET 0) u
			WHERE `+v.VisibleAndNotMuted("n.id")+` AND `+v.CanSeeListsOfRow("u")+`)
		SELECT followed_user_count, ARRAY(`+newestFollowees("n.id", `(SELECT @votes::int / greatest(count(*), 1) FROM neighbours)`)+`)
		FROM neighbours n`, args)
}

const byFollowersSQL = ` ORDER BY followers DESC, id`

// hasPostsSQL is the condition that the user c has a blog or a question.
const hasPostsSQL = `EXISTS (SELECT FROM post_counts WHERE owner_id = c.id AND posts > 0 OFFSET 0)`

// Suggestible returns those of some users who may be suggested to the viewer. With onlyAuthors it leaves out those without posts.
func (s *Store) Suggestible(ctx context.Context, viewer social.Caller, users []social.ID, onlyAuthors bool) ([]social.ID, error) {
	v, args := rule.ViewerOf(viewer)
	args["users"], args["only_authors"] = users, onlyAuthors
	// CASE has the posts looked up only for the users who are left.
	return db.Query[social.ID](ctx, s.db.Reads(), `
		SELECT id FROM unnest((SELECT @users::bigint[])) c (id)
		WHERE CASE WHEN `+suggestible(v)+` THEN NOT @only_authors::boolean OR `+hasPostsSQL+` END`, args)
}

// MostFollowed returns the users to suggest who have the most followers.
func (s *Store) MostFollowed(ctx context.Context, viewer social.Caller, limit int) ([]social.ID, error) {
	v, args := rule.ViewerOf(viewer)
	args["size"] = limit
	return db.Query[social.ID](ctx, s.db.Reads(), `SELECT id FROM search_entries c WHERE kind = 'user' AND `+suggestible(v)+byFollowersSQL+limitSQL, args)
}

// MostFollowedAuthors is MostFollowed for users with posts. It may return a user twice.
func (s *Store) MostFollowedAuthors(ctx context.Context, viewer social.Caller, limit int) ([]social.ID, error) {
	v, args := rule.ViewerOf(viewer)
	args["size"], args["searched"] = limit, maxSearched
	among := func(users string) ([]social.ID, error) {
		return db.Query[social.ID](ctx, s.db.Reads(), `
			SELECT id FROM (`+users+`) c WHERE CASE WHEN `+hasPostsSQL+` THEN `+suggestible(v)+` END`+byFollowersSQL+limitSQL, args)
	}
	const searched = ` LIMIT (SELECT @searched::int)`
	popular, err := among(`SELECT id, followers FROM search_entries WHERE kind = 'user'` + byFollowersSQL + searched)
	if err != nil || len(popular) == limit {
		return popular, err
	}
	// Where few users post, the list of those who do is the shorter way to them.
	others, err := among(`
		SELECT entry.* FROM (SELECT owner_id FROM post_counts WHERE posts > 0 ORDER BY 1 DESC` + searched + `) owners,
			LATERAL (SELECT id, followers FROM search_entries WHERE id = owner_id AND kind = 'user' OFFSET 0) entry`)
	return append(popular, others...), err
}

// FollowedBy is which of the viewer's followees follow a user.
type FollowedBy struct {
	Count int
	Some  []social.ID // up to a page
}

// FollowedBy returns, for each user, which of the viewer's followees follow them. It walks a user's
// followers, or asks each of the viewer's followees, whichever is cheaper.
func (s *Store) FollowedBy(ctx context.Context, viewer social.Caller, users []social.ID) (map[social.ID]FollowedBy, error) {
	v, args := rule.ViewerOf(viewer)
	args["users"], args["followees"], args["some"] = users, maxFollowees, social.MaxPageSize
	found := make(map[social.ID]FollowedBy, len(users))
	type row struct {
		User social.ID
		FollowedBy
	}
	err := db.ForEach(ctx, s.db.Reads(), `
		WITH followees AS MATERIALIZED (SELECT id FROM (`+newestFollowees(v.ID, `(SELECT @followees::int)`)+`) f (id) WHERE `+v.VisibleAndNotMuted("f.id")+`)
		SELECT c.id, cardinality(ids), ids[:@some::int] FROM unnest((SELECT @users::bigint[])) c (id), LATERAL (
			SELECT CASE WHEN (SELECT follower_count FROM users WHERE id = c.id) < (SELECT 14 * count(*) FROM followees)
				THEN ARRAY(SELECT follower_id FROM follows WHERE target_id = c.id AND (follower_id IN (SELECT id FROM followees)) IS TRUE ORDER BY 1)
				ELSE ARRAY(SELECT id FROM followees f WHERE EXISTS (SELECT FROM follows WHERE follower_id = f.id AND target_id = c.id OFFSET 0) ORDER BY 1)
			END OFFSET 0
		) found (ids)`, args, func(r row) { found[r.User] = r.FollowedBy })
	return found, err
}
