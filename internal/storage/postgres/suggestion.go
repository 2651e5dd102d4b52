package postgres

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// These bound what suggestions cost, however many a viewer follows or is followed by.
const (
	maxNeighbours = 50    // of the viewer's followees, and again of their followers: the newest
	maxVotes      = 3_000 // follows of those neighbours, shared equally among them: the newest
	maxVouchers   = 1_000 // of the viewer's followees that FollowedBy asks: the newest
)

type dismissalRow struct {
	bun.BaseModel `bun:"table:dismissals"`
	UserID        social.ID `bun:",pk"`
	TargetID      social.ID `bun:",pk"`
}

// Dismiss keeps a user out of another's suggestions. Both must be locked.
func (t *Tx) Dismiss(user, target social.ID) (changed bool, err error) {
	return t.setRow(&dismissalRow{UserID: user, TargetID: target}, true)
}

// mayName returns the condition that anyone can see a user, and that the viewer has not silenced them.
// So not even a service is shown one who is suspended.
func (v viewerSQL) mayName(user string) string {
	return viewerValue(social.Caller{}).canSeeUser(user) + ` AND ` + user + ` NOT IN (` + silenced(v.id) + `)`
}

// suggestible returns the condition that the user c may be suggested to the viewer.
func (v viewerSQL) suggestible() string {
	none := func(rows string) string {
		return ` AND NOT EXISTS (SELECT FROM ` + rows + ` = ` + v.id + ` AND target_id = c.id OFFSET 0)`
	}
	return `c.id <> ` + v.id + ` AND ` + v.mayName("c.id") +
		none(`follows WHERE follower_id`) + none(`follow_requests WHERE follower_id`) + none(`dismissals WHERE user_id`)
}

// newestFollowees returns a query for the users whom a user has followed last.
func newestFollowees(user, limit string) string {
	return `SELECT target_id FROM follows WHERE follower_id = ` + user + ` AND target_kind = 'user' ORDER BY created_ms DESC LIMIT ` + limit
}

// Neighbour is one of the viewer's followees or followers.
type Neighbour struct {
	Followees int         // how many users they follow
	Newest    []social.ID // of those, their share of maxVotes
}

// Neighbours returns those whose follows the viewer may see, and whom they have not silenced.
func (s *Store) Neighbours(ctx context.Context, viewer social.Caller) (neighbours []Neighbour, err error) {
	v, args := viewerParameter(viewer), viewerArgs(viewer)
	args["neighbours"], args["votes"] = maxNeighbours, maxVotes
	var followees int
	var newest []int64
	err = s.db.Each(ctx, `
		WITH neighbours AS MATERIALIZED (
			SELECT id, followed_user_count FROM (
				(`+newestFollowees(v.id, `(SELECT @neighbours::int)`)+`)
				UNION (SELECT follower_id FROM follows WHERE target_id = `+v.id+` ORDER BY created_ms DESC LIMIT (SELECT @neighbours::int))
			) n (id), LATERAL (SELECT followed_user_count, is_private FROM users WHERE id = n.id OFFSET 0) u
			WHERE `+v.mayName("n.id")+`
				AND (NOT is_private OR EXISTS (SELECT FROM follows WHERE follower_id = `+v.id+` AND target_id = n.id OFFSET 0)))
		SELECT followed_user_count, ARRAY(`+newestFollowees("n.id", `(SELECT @votes::int / greatest(count(*), 1) FROM neighbours)`)+`)
		FROM neighbours n`, []any{args}, []any{&followees, &newest}, func() {
		neighbours = append(neighbours, Neighbour{Followees: followees, Newest: db.IDs(newest)})
	})
	return neighbours, err
}

// Suggestible returns those of some users who may be suggested to the viewer.
func (s *Store) Suggestible(ctx context.Context, viewer social.Caller, users []social.ID) ([]social.ID, error) {
	args := viewerArgs(viewer)
	args["users"] = db.Int64s(users)
	var ids []int64
	err := s.db.One(ctx, `SELECT ARRAY(
		SELECT id FROM unnest((SELECT @users::bigint[])) c (id) WHERE `+viewerParameter(viewer).suggestible()+`)`, []any{args}, &ids)
	return db.IDs(ids), err
}

// MostFollowed returns the users to suggest who have the most followers.
func (s *Store) MostFollowed(ctx context.Context, viewer social.Caller, limit int) ([]social.ID, error) {
	args := viewerArgs(viewer)
	args["size"] = limit
	var ids []int64
	err := s.db.One(ctx, `SELECT ARRAY(
		SELECT id FROM search_entries c WHERE kind = 'user' AND `+viewerParameter(viewer).suggestible()+`
		ORDER BY followers DESC, id LIMIT (SELECT @size::int))`, []any{args}, &ids)
	return db.IDs(ids), err
}

// FollowedBy is which of the viewer's followees follow a user.
type FollowedBy struct {
	Count int
	Some  []social.ID // up to a page
}

// FollowedBy returns that for each of some users. It walks a user's followers, or asks each of the
// viewer's followees, whichever is cheaper.
func (s *Store) FollowedBy(ctx context.Context, viewer social.Caller, users []social.ID) (map[social.ID]FollowedBy, error) {
	v, args := viewerParameter(viewer), viewerArgs(viewer)
	args["users"], args["vouchers"], args["some"] = db.Int64s(users), maxVouchers, social.MaxPageSize
	found := make(map[social.ID]FollowedBy, len(users))
	var user social.ID
	var count int
	var some []int64
	err := s.db.Each(ctx, `
		WITH followees AS MATERIALIZED (SELECT id FROM (`+newestFollowees(v.id, `(SELECT @vouchers::int)`)+`) f (id) WHERE `+v.mayName("f.id")+`)
		SELECT c.id, cardinality(ids), ids[:@some::int] FROM unnest((SELECT @users::bigint[])) c (id), LATERAL (
			SELECT CASE WHEN (SELECT follower_count FROM users WHERE id = c.id) < (SELECT 14 * count(*) FROM followees)
				THEN ARRAY(SELECT follower_id FROM follows WHERE target_id = c.id AND (follower_id IN (SELECT id FROM followees)) IS TRUE ORDER BY 1)
				ELSE ARRAY(SELECT id FROM followees f WHERE EXISTS (SELECT FROM follows WHERE follower_id = f.id AND target_id = c.id OFFSET 0) ORDER BY 1)
			END OFFSET 0
		) vouchers (ids)`, []any{args}, []any{&user, &count, &some}, func() { found[user] = FollowedBy{Count: count, Some: db.IDs(some)} })
	return found, err
}
