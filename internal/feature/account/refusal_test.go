package account

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachReasonIsLoggedOnceAMinute(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	log, now := newRefusalLog(slog.New(slog.NewTextHandler(&out, nil))), time.Now()
	log.now = func() time.Time { return now }
	for range 100 {
		log.note(badToken("has expired"))
		log.note(errors.New("the database is down"))
	}
	log.note(badToken("is malformed"))
	now = now.Add(refusalLogInterval)
	log.note(badToken("has expired"))

	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	require.Len(t, lines, 3)
	assert.Contains(t, lines[1], "is malformed")
	assert.Regexp(t, "has expired.* unlogged=99$", lines[2])
}
