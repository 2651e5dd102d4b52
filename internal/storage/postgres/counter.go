package postgres

import (
	"context"
	"fmt"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// countChanges has what to add to each owner's counts.
type countChanges map[tables.Counter]map[social.ID]int

// add changes the count of an owner, who may be zero for none.
func (changes countChanges) add(counter tables.Counter, owner social.ID, delta int) {
	if owner == 0 {
		return
	}
	if changes[counter] == nil {
		changes[counter] = map[social.ID]int{}
	}
	changes[counter][owner] += delta
}

// addPair changes the counts at both ends of a pair, whose object is of one of some kinds.
func (changes countChanges) addPair(table tables.Pairs, pair social.Pair, delta int, kinds ...social.Kind) {
	for _, counter := range table.UserCounters(kinds...) {
		changes.add(counter, pair.User, delta)
	}
	for _, counter := range table.ObjectCounters(kinds...) {
		changes.add(counter, pair.Object, delta)
	}
}

// changeCounts runs one statement for each counter. The owners must be locked.
func (t *Tx) changeCounts(changes countChanges) error {
	for counter, byOwner := range changes {
		var owners, deltas []int64
		for owner, delta := range byOwner {
			owners, deltas = append(owners, int64(owner)), append(deltas, int64(delta))
		}
		if err := t.exec(fmt.Sprintf(`
			UPDATE %[1]s SET %[2]s = %[2]s + (@deltas::bigint[])[array_position(@owners::bigint[], id)] WHERE id = ANY (@owners::bigint[])`,
			counter.Table, counter.Column), db.Args{"owners": owners, "deltas": deltas}); err != nil {
			return err
		}
	}
	return nil
}

// countPair changes the counts of one pair that the caller has stored or deleted.
func (t *Tx) countPair(table tables.Pairs, pair social.Pair, delta int) error {
	counts := countChanges{}
	counts.addPair(table, pair, delta, table.ObjectKinds...)
	return t.changeCounts(counts)
}

// PostCounts returns how many blogs and questions each of some users and topics has.
func (s *Store) PostCounts(ctx context.Context, owners []social.ID) (map[social.ID]int, error) {
	type row struct {
		Owner social.ID
		Posts int
	}
	counts := map[social.ID]int{}
	return counts, db.ForEach(ctx, s.db.Reads(), `SELECT owner_id, posts FROM post_counts WHERE owner_id = ANY ((SELECT @ids::bigint[])::bigint[])`,
		db.Args{"ids": owners}, func(r row) { counts[r.Owner] = r.Posts })
}
