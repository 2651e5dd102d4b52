package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Past these sizes a FeedState is cut short, and the feed is cheaper to read from SQL.
const (
	MaxUndelivered = 512
	MaxPulled      = 64
)

// FeedState is what a read must know before it may believe Redis. It is one snapshot.
type FeedState struct {
	Inbox     social.ListVersion
	Outbox    social.ListVersion // of the reader's own posts
	ActiveFor time.Duration      // how much longer fan-outs will reach the inbox
	// NewestArrival is the number up to which this snapshot, and so every later read, sees all news.
	NewestArrival social.Arrival

	// Undelivered holds everyone's posts that some inbox may not have yet, up to MaxUndelivered+1.
	Undelivered []Undelivered
	// Pulled holds the outboxes of the followed sources that have skipped a fan-out since the inbox
	// version, up to MaxPulled+1.
	Pulled []social.ListVersion
}

// Undelivered is a post on its way from one source.
type Undelivered struct {
	Source social.ID
	Entry  social.Entry
}

// FeedState reads a reader's state, in a statement that starts after the call and that concurrent
// readers share.
func (s *Store) FeedState(ctx context.Context, reader social.ID) (FeedState, error) {
	states, err := s.feedStates(ctx, reader)
	return states[reader], err
}

// feedStateSQL returns one row. Its lists are arrays of records, whose fields are those of the structs below.
const feedStateSQL = `
	SELECT (` + generationSQL + `), pg_current_snapshot()::text, (` + newestArrivalSQL + `),
		ARRAY(SELECT (source_id, post_id, created_ms, kind::text, queued_by) FROM undelivered_since(@earlier, @first_later, @max_undelivered)),
		ARRAY(
			SELECT (user_id, inbox_version, (date_part('epoch', greatest(active_until, now()) - now()) * 1000)::bigint,
				coalesce((SELECT version FROM list_versions WHERE owner_id = user_id AND list = 'outbox'), 0),
				CASE WHEN active_until > now() AND inbox_version < (SELECT tick FROM pulled ORDER BY tick DESC LIMIT 1)
					THEN pulled_since(user_id, inbox_version, @max_pulled) END)
			FROM readers WHERE user_id = ANY ((SELECT @readers::bigint[])::bigint[]))`

type (
	undeliveredRecord struct {
		Source, Post, Time int64
		Kind               string
		QueuedBy           int64
	}
	readerRecord struct {
		Reader, InboxVersion, ActiveForMillis, OutboxVersion int64
		Pulled                                               []int64 // each source, followed by its outbox's version
	}
)

// feedStateRow is what feedStateSQL returns.
type feedStateRow struct {
	Generation  string
	Snapshot    string
	Arrival     social.Arrival
	Undelivered []undeliveredRecord
	Readers     []readerRecord
}

// readFeedStates runs feedStateSQL from a cursor, and keeps the next one.
func (s *Store) readFeedStates(ctx context.Context, readers []social.ID, from undeliveredCursor) (row feedStateRow, err error) {
	if row, err = db.QueryRow[feedStateRow](ctx, s.db.Primary(), feedStateSQL, db.Args{
		"readers": readers, "max_undelivered": MaxUndelivered + 1, "max_pulled": MaxPulled + 1, "earlier": from.earlier, "first_later": from.firstLater,
	}); err != nil {
		return row, err
	}
	seen, err := parseSnapshot(row.Snapshot)
	if err != nil {
		return row, err
	}
	if !from.heldFor(row.Generation, seen) {
		return s.readFeedStates(ctx, readers, undeliveredCursor{})
	}
	s.undelivered.Store(new(cursorAfter(row.Generation, seen, row.Undelivered)))
	return row, nil
}

func (s *Store) fetchFeedStates(ctx context.Context, readers []social.ID) (map[social.ID]FeedState, error) {
	var from undeliveredCursor
	if last := s.undelivered.Load(); last != nil {
		from = *last
	}
	found, err := s.readFeedStates(ctx, readers, from)
	if err != nil {
		return nil, err
	}
	version := func(name social.ListName, owner social.ID, n int64) social.ListVersion {
		return social.ListVersion{List: social.List{Name: name, Owner: owner}, Generation: found.Generation, Version: n}
	}

	onTheirWay := collect.Map(found.Undelivered, func(u undeliveredRecord) Undelivered {
		at := social.Position{Time: social.Millis(u.Time), ID: social.ID(u.Post)}
		return Undelivered{Source: social.ID(u.Source), Entry: social.Entry{Position: at, Kind: social.Kind(u.Kind)}}
	})
	states := make(map[social.ID]FeedState, len(readers))
	for _, reader := range readers {
		states[reader] = FeedState{
			Inbox: version(social.Inbox, reader, 0), Outbox: version(social.Outbox, reader, 0), Undelivered: onTheirWay, NewestArrival: found.Arrival,
		}
	}
	for _, r := range found.Readers {
		state := states[social.ID(r.Reader)]
		state.Inbox.Version, state.Outbox.Version, state.ActiveFor = r.InboxVersion, r.OutboxVersion, time.Duration(r.ActiveForMillis)*time.Millisecond
		for pulled := range slices.Chunk(r.Pulled, 2) {
			state.Pulled = append(state.Pulled, version(social.Outbox, social.ID(pulled[0]), pulled[1]))
		}
		states[social.ID(r.Reader)] = state
	}
	return states, nil
}

// undeliveredCursor names the transactions that may still have rows in undelivered: those that had some
// at the last read, and those that it could not see yet. Asking for just these passes over the rows
// that have been deleted, which PostgreSQL keeps for as long as any snapshot is open, as during a dump.
//
// A cursor stays right for every later read of its generation. The zero cursor names all transactions.
type undeliveredCursor struct {
	generation string
	earlier    []int64 // each below firstLater
	firstLater int64   // this transaction, and all after it
}

// snapshot says which transactions a statement could not see.
type snapshot struct {
	running    []int64
	firstLater int64
}

// parseSnapshot reads the text of a pg_snapshot, such as "10:20:10,14".
func parseSnapshot(text string) (snapshot, error) {
	var ids []int64
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ':' || r == ',' }) {
		id, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return snapshot{}, fmt.Errorf("unexpected snapshot %q: %w", text, err)
		}
		ids = append(ids, id)
	}
	if len(ids) < 2 {
		return snapshot{}, fmt.Errorf("unexpected snapshot %q", text)
	}
	return snapshot{firstLater: ids[1], running: ids[2:]}, nil
}

// heldFor reports whether the cursor was right for a read. After a failover or a restore, the ids of
// transactions may have gone back.
func (c undeliveredCursor) heldFor(generation string, read snapshot) bool {
	return c.firstLater == 0 || (c.generation == generation && c.firstLater <= read.firstLater)
}

// cursorAfter returns the cursor that follows a read, which found rows in the order of their transactions.
func cursorAfter(generation string, read snapshot, rows []undeliveredRecord) undeliveredCursor {
	next := undeliveredCursor{generation: generation, earlier: slices.Clone(read.running), firstLater: read.firstLater}
	if len(rows) > MaxUndelivered { // The read was cut short.
		next.firstLater = min(next.firstLater, rows[len(rows)-1].QueuedBy)
	}
	for _, row := range rows {
		next.earlier = append(next.earlier, row.QueuedBy)
	}
	next.earlier = slices.DeleteFunc(next.earlier, func(id int64) bool { return id >= next.firstLater })
	return next
}
