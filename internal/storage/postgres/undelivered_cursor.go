package postgres

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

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
