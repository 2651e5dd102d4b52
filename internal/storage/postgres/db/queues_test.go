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
		"a busy row":              {firstQueue, 400, maxLockTimeout},
		"a held row, few writes":  {busyQueue, 10, 100 * time.Millisecond},
		"a held row, many writes": {heldQueue, 400, minLockTimeout},
	} {
		qs := newQueues(10)
		_ = qs.run(t.Context(), c.timeoutIn, func(time.Duration) error { return &pgconn.PgError{Code: CodeLockTimeout} })
		qs.all[firstQueue].writes.Store(c.queued)
		assert.Equal(t, c.want, qs.lockTimeout(&qs.all[firstQueue]), name)
	}
}
