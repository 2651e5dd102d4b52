package postgres

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
)

// Past these sizes a FeedState is cut short, and the feed is cheaper to read from SQL.
const (
	MaxUndelivered = 512
	MaxPulled      = 64
)

// FeedState is what a read must know before it may believe Redis. It is one snapshot.
type FeedState struct {
	Generation    string
	InboxVersion  int64
	ActiveFor     time.Duration // how much longer fan-outs will reach the inbox
	OutboxVersion int64         // of the reader's own posts

	// Undelivered holds everyone's posts that some inbox may not have yet, up to MaxUndelivered+1.
	Undelivered []Undelivered
	// Pulled holds the outboxes of the followed sources that have skipped a fan-out since the inbox
	// version, up to MaxPulled+1.
	Pulled []social.Stamp
}

// Undelivered is a post on its way from one source.
type Undelivered struct {
	Source social.ID
	Entry  social.Entry
}

// FeedState reads a reader's state, in a statement that starts after the call and that concurrent
// readers share.
func (s *Store) FeedState(ctx context.Context, reader social.ID) (FeedState, error) {
	states, err := s.feedStates.Get(ctx, reader)
	return states[reader], err
}

// The first column tells four sorts of row apart.
const feedStateSQL = `
	WITH r AS (SELECT * FROM readers WHERE user_id = ANY ((SELECT $1::bigint[])::bigint[]))
	SELECT 0, 0::bigint, 0::bigint, 0::bigint, 0::bigint, (` + generationSQL + `)
	UNION ALL
	(SELECT 1, source_id, post_id, created_ms, 0, kind::text FROM undelivered LIMIT (SELECT $2::int))
	UNION ALL
	SELECT 2, user_id, inbox_version, (date_part('epoch', greatest(active_until, now()) - now()) * 1000)::bigint,
		coalesce((SELECT version FROM list_versions WHERE owner_id = user_id AND list = 'outbox'), 0), '' FROM r
	UNION ALL
	SELECT 3, user_id, p.source_id, p.outbox_version, 0, '' FROM r, LATERAL (
		SELECT source_id, outbox_version FROM pulled JOIN follows ON target_id = source_id
		WHERE follower_id = user_id AND tick > inbox_version LIMIT (SELECT $3::int)) p
	WHERE active_until > now() AND inbox_version < (SELECT max(tick) FROM pulled)`

func (s *Store) fetchFeedStates(ctx context.Context, readers []social.ID) (map[social.ID]FeedState, error) {
	states := make(map[social.ID]FeedState, len(readers))
	var generation string
	var undelivered []Undelivered
	var sort, id, a, b, c int64
	var text string
	err := s.each(ctx, feedStateSQL, []any{int64s(readers), MaxUndelivered + 1, MaxPulled + 1}, []any{&sort, &id, &a, &b, &c, &text}, func() {
		switch sort {
		case 0:
			generation = text
		case 1:
			at := social.Position{Time: social.Millis(b), ID: social.ID(a)}
			undelivered = append(undelivered, Undelivered{social.ID(id), social.Entry{Position: at, Kind: social.Kind(text)}})
		case 2:
			state := states[social.ID(id)]
			state.InboxVersion, state.ActiveFor, state.OutboxVersion = a, time.Duration(b)*time.Millisecond, c
			states[social.ID(id)] = state
		default:
			state := states[social.ID(id)]
			state.Pulled = append(state.Pulled, social.Stamp{List: social.List{Name: social.Outbox, Owner: social.ID(a)}, Version: b})
			states[social.ID(id)] = state
		}
	})
	for _, reader := range readers {
		state := states[reader]
		state.Generation, state.Undelivered = generation, undelivered
		for i := range state.Pulled {
			state.Pulled[i].Generation = generation
		}
		states[reader] = state
	}
	return states, err
}

// Activate makes a reader active for d, under a new inbox version that it gives. If their version
// is no longer seen, someone else has got there first, and it gives zero.
func (s *Store) Activate(ctx context.Context, reader social.ID, seen int64, d time.Duration) (version int64, err error) {
	err = s.one(ctx, `
		INSERT INTO readers AS r (user_id, active_until)
		SELECT id, now() + $3::bigint * interval '1 millisecond' FROM users WHERE id = $1 AND NOT deleted
		ON CONFLICT (user_id) DO UPDATE SET inbox_version = DEFAULT, active_until = excluded.active_until
		WHERE r.inbox_version = $2 RETURNING inbox_version`, []any{reader, seen, d.Milliseconds()}, &version)
	return version, err
}

// raiseInboxVersion discards a reader's inbox and circle. It inserts even for an inactive reader, so
// that it cannot miss an Activate that has not committed yet.
func (t *Tx) raiseInboxVersion(reader social.ID) error {
	return t.do(`INSERT INTO readers (user_id) VALUES (?) ON CONFLICT (user_id) DO UPDATE SET inbox_version = DEFAULT`, reader)
}

// Circles reads the circles of readers, in no order.
func (s *Store) Circles(ctx context.Context, readers []social.ID) ([]*social.Circle, error) {
	circles := make([]*social.Circle, 0, len(readers))
	var reader social.ID
	var version int64
	var sources, hidden []int64
	err := s.each(ctx, `
		SELECT reader, coalesce((SELECT inbox_version FROM readers WHERE user_id = reader), 0),
			ARRAY(SELECT target_id FROM follows WHERE follower_id = reader ORDER BY 1),
			ARRAY(SELECT hidden_id FROM hidden_users WHERE user_id = reader ORDER BY 1)
		FROM unnest((SELECT $1::bigint[])) AS reader`,
		[]any{int64s(readers)}, []any{&reader, &version, &sources, &hidden}, func() {
			circles = append(circles, &social.Circle{Reader: reader, Version: version, Sources: toIDs(sources), Hidden: toIDs(hidden)})
		})
	return circles, err
}

func toIDs(numbers []int64) []social.ID {
	ids := make([]social.ID, len(numbers))
	for i, n := range numbers {
		ids[i] = social.ID(n)
	}
	return ids
}
