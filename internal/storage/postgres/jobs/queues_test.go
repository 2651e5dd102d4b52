package jobs

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWebhookRetriesStartSoonAndLastADay(t *testing.T) {
	webhook := policyOf(Webhook)
	var total time.Duration
	for attempt := 1; attempt < webhook.maxAttempts; attempt++ {
		total += webhook.retryAfter(attempt)
	}
	assert.Less(t, webhook.retryAfter(1)+webhook.FetchPollInterval, 10*time.Second)
	assert.Greater(t, total, 24*time.Hour)
	assert.Less(t, total, 25*time.Hour)
}
