package e2e

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestWebhooksWaitAsLongAsRetryAfterAsks(t *testing.T) {
	t.Parallel()
	answers := []struct {
		status int
		header string
	}{
		{http.StatusTooManyRequests, "600"},
		{http.StatusServiceUnavailable, time.Now().Add(20 * time.Minute).UTC().Format(http.TimeFormat)},
		{http.StatusTooManyRequests, "31536000"},
	}
	var attempts atomic.Int32
	r := newReceiver(t)
	r.listen(func(w http.ResponseWriter, _ *http.Request) bool {
		answer := answers[int(attempts.Add(1)-1)%len(answers)]
		w.Header().Set("Retry-After", answer.header)
		w.WriteHeader(answer.status)
		return true
	})
	s := apptest.Start(t, r.flags("--webhook-kinds=USER_CREATED")...)
	for _, name := range []string{"ada", "bob", "eve"} {
		s.User(name)
	}
	for _, minutes := range []string{"8 AND 10", "18 AND 20", "58 AND 60"} {
		apptest.Eventually(t, "a webhook is due in between "+minutes+" minutes", func() bool {
			return s.Count(t, `river_job WHERE queue = 'webhook' AND extract(epoch FROM scheduled_at - now()) / 60 BETWEEN `+minutes) == 1
		})
	}
	assert.EqualValues(t, len(answers), attempts.Load())
}
