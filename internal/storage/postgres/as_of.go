package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// This file stores asOf: the time of the newest change that a backend has sent for an object or a pair.

// AsOfColumn is where objects keep the asOf of some of their fields.
type AsOfColumn struct{ table, column string }

// The columns.
var (
	ProfileAsOf    = AsOfColumn{"users", "as_of_ms"}
	PrivacyAsOf    = AsOfColumn{"users", "private_as_of_ms"}
	SuspensionAsOf = AsOfColumn{"users", "suspended_as_of_ms"}
	TopicAsOf      = AsOfColumn{"topics", "as_of_ms"}
	GroupAsOf      = AsOfColumn{"groups", "as_of_ms"}
	AudienceAsOf   = AsOfColumn{"posts", "audience_as_of_ms"}
	PinAsOf        = AsOfColumn{"posts", "pinned_as_of_ms"}
	PostAsOf       = AsOfColumn{"posts", "as_of_ms"}
	HidingAsOf     = AsOfColumn{"posts", "hidden_as_of_ms"}
)

// AdvanceAsOf stores the time of a change for each of some locked objects, and reports which of them
// have a later one already. A change whose time is nil is never outdated.
func (t *Tx) AdvanceAsOf(at AsOfColumn, changes map[social.ID]*social.Millis) (outdated map[social.ID]bool, err error) {
	var ids, times []int64
	for id, asOf := range changes {
		if asOf != nil {
			ids, times = append(ids, int64(id)), append(times, int64(*asOf))
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	return t.idSet(fmt.Sprintf(`
		WITH change AS MATERIALIZED (
			SELECT id, as_of, (SELECT %[2]s FROM %[1]s WHERE id = sent.id) AS stored FROM unnest(@ids::bigint[], @times::bigint[]) sent (id, as_of)),
		advanced AS (
			UPDATE %[1]s SET %[2]s = (@times::bigint[])[array_position(@ids::bigint[], id)]
			WHERE id = ANY (ARRAY(SELECT id FROM change WHERE stored IS NULL OR stored < as_of)))
		SELECT id FROM change WHERE stored > as_of`, at.table, at.column), db.Args{"ids": ids, "times": times})
}

// PairDates are the times that are stored for a pair. Each is nil if there is none.
type PairDates struct {
	CreatedAt *social.Millis // of its row
	AsOf      *social.Millis // the later of its row's, and that of the change that last turned it off
}

// PairDates returns the times of some pairs, in order. Their ends must be locked.
func (t *Tx) PairDates(table tables.Pairs, pairs []social.Pair) ([]PairDates, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	return db.Query[PairDates](t.ctx, t.tx, `
		SELECT stored.created_ms,
			greatest(stored.as_of_ms, (SELECT as_of_ms FROM ended_pairs WHERE user_id = a AND object_id = b AND pair_table = '`+table.Table+`'))
		FROM `+pairsSQL+` LEFT JOIN LATERAL (SELECT created_ms, as_of_ms FROM `+table.Row("a", "b")+` OFFSET 0) stored ON true`, pairArgs(pairs))
}

// RedatePairs gives stored pairs a new asOf, and a new time of creation where that is not nil.
func (t *Tx) RedatePairs(table tables.Pairs, pairs []NewPair) error {
	if len(pairs) == 0 {
		return nil
	}
	return t.exec(`
		UPDATE `+table.Table+` stored SET as_of_ms = change.as_of, created_ms = coalesce(change.at, created_ms)
		FROM (SELECT (SELECT ctid FROM `+table.Row("a", "b")+`) AS place, at, as_of FROM `+newPairsSQL+` OFFSET 0) change
		WHERE stored.ctid = change.place`, newPairArgs(pairs))
}

// RememberEndedPairs stores the asOf of changes that turn different pairs off.
func (t *Tx) RememberEndedPairs(table tables.Pairs, pairs []NewPair) error {
	if len(pairs) == 0 {
		return nil
	}
	endedAt := `now_ms()`
	if table.EndsForGood {
		endedAt = rule.EndOfTimeSQL
	}
	return t.exec(`
		INSERT INTO ended_pairs (user_id, object_id, pair_table, as_of_ms, ended_ms) SELECT a, b, '`+table.Table+`', as_of, `+endedAt+` FROM `+newPairsSQL+`
		ON CONFLICT (user_id, object_id, pair_table) DO UPDATE SET as_of_ms = excluded.as_of_ms, ended_ms = excluded.ended_ms`, newPairArgs(pairs))
}

// ForgetEndedPairs deletes some of what RememberEndedPairs stored longer ago than age, and reports whether there may be more.
func (s *Store) ForgetEndedPairs(ctx context.Context, age time.Duration) (more bool, err error) {
	return s.forgetOld(ctx, "ended_pairs", "ended_ms", age)
}

// forgetOld deletes some of a table's rows whose time in a column is longer ago than age, and reports whether there may be more.
func (s *Store) forgetOld(ctx context.Context, table, column string, age time.Duration) (more bool, err error) {
	return db.QueryRow[bool](ctx, s.db.Writes(), fmt.Sprintf(`
		WITH forgotten AS (
			DELETE FROM %[1]s WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM %[1]s WHERE %[2]s < (SELECT now_ms() - @age::bigint) ORDER BY %[2]s LIMIT @size::int FOR UPDATE SKIP LOCKED))
			RETURNING 1)
		SELECT count(*) = @size::int FROM forgotten`, table, column), db.Args{"age": age.Milliseconds(), "size": 2_000})
}

// newPairsSQL is a table of the pairs in newPairArgs.
const newPairsSQL = `unnest(@a::bigint[], @b::bigint[], @times::bigint[], @as_of::bigint[]) pair (a, b, at, as_of)`

func newPairArgs(pairs []NewPair) db.Args {
	args := pairArgs(collect.Map(pairs, func(p NewPair) social.Pair { return p.Pair }))
	args["times"] = collect.Map(pairs, func(p NewPair) *int64 { return (*int64)(p.CreatedAt) })
	args["as_of"] = collect.Map(pairs, func(p NewPair) *int64 { return (*int64)(p.AsOf) })
	return args
}
