package db

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
)

func TestOnlyAHeldRowShortensPatience(t *testing.T) {
	for name, c := range map[string]struct {
		timeoutIn int
		queued    int64
		want      time.Duration
	}{
		"a busy row":              {firstLane, 400, maxLockTimeout},
		"a held row, few writes":  {busyLane, 10, 100 * time.Millisecond},
		"a held row, many writes": {heldLane, 400, minLockTimeout},
	} {
		ls := newLanes(10)
		_ = ls.run(t.Context(), c.timeoutIn, func(time.Duration) error { return &pgconn.PgError{Code: CodeLockTimeout} })
		ls.all[firstLane].writes.Store(c.queued)
		assert.Equal(t, c.want, ls.lockTimeout(&ls.all[firstLane]), name)
	}
}
