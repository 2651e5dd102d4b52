package feed

import (
	"context"

	"github.com/feedline/feedline/internal/base/tracing"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// The attributes of a feed's span, which say where its entries came from and why.
const (
	sourceKey = "feedline.feed.source"
	reasonKey = "feedline.feed.reason"
)

// The reasons. docs/traces.md explains each.
const (
	reasonInboxCurrent   = "inbox_current"
	reasonPastWindow     = "past_window"
	reasonRedisDown      = "redis_down"
	reasonInboxMissing   = "inbox_missing"
	reasonInboxExpired   = "inbox_expired"
	reasonOutboxMissing  = "outbox_missing"
	reasonFollowsChanged = "follows_changed"
	reasonTooManyPulled  = "too_many_pulled"
	reasonFanoutBehind   = "fanout_behind"
	reasonEmptyRange     = "empty_range"
	reasonCatchUp        = "catch_up"
)

// startSpan starts the span of one read of a feed. Until more is known, it says that the read goes to SQL for this reason.
func startSpan(ctx context.Context, reason string) (context.Context, tracing.Span) {
	ctx, span := tracing.Start(ctx, "feed")
	span.SetString(sourceKey, "sql")
	span.SetString(reasonKey, reason)
	return ctx, span
}

// noteReason says on the current span why Redis may not give the whole page.
func noteReason(ctx context.Context, reason string) { tracing.From(ctx).SetString(reasonKey, reason) }

// noteEmptyRange says on a span that nothing has to be read.
func noteEmptyRange(span tracing.Span) {
	span.SetString(sourceKey, "none")
	span.SetString(reasonKey, reasonEmptyRange)
}

// noteRedisPart says on a span how much of a page Redis has given.
func noteRedisPart(span tracing.Span, page *collector) {
	switch {
	case page.Done():
		span.SetString(sourceKey, "redis")
		span.SetString(reasonKey, reasonInboxCurrent)
	case len(page.Items) > 0:
		span.SetString(sourceKey, "redis+sql")
	}
}

// whyNotInbox returns the reason for which a read has passed over the reader's inbox.
func whyNotInbox(state postgres.FeedState, health inboxHealth, overtaken bool) string {
	switch {
	case len(state.Pulled) > postgres.MaxPulled:
		return reasonTooManyPulled
	case health != healthy:
		return reasonInboxExpired
	case overtaken:
		return reasonFollowsChanged
	}
	return reasonFanoutBehind
}
