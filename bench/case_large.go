package main

import (
	"context"
	"slices"

	"github.com/feedline/feedline/bench/stats"
)

// prepareLarge times the warm page and discovery on ten times the data, against the usual data.
func prepareLarge(ctx context.Context, usual *site) {
	large := usual.openSite(ctx, 10*usual.Scale)
	large.readers = usual.readers
	requests := discoveries
	for _, s := range []*site{usual, large} {
		if s.setUpRankings(ctx) {
			requests = slices.Concat(discoveries, rankings)
		}
		s.startWarmFeedline(ctx)
	}
	onUsual := usual.enterWarmPage(ctx, "Warm page")
	onLarge := large.enterWarmPage(ctx, "Warm page, large")
	usual.showRateRatio("Warm page, rate against the usual data", onLarge, onUsual)
	usual.show("The server's peak resident memory", " MB", func() stats.Rounds {
		_, peak := large.feedline.resident()
		return stats.Rounds{peak / 1e6}
	})

	for _, d := range requests {
		onUsual := usual.enterDiscovery(ctx, d.name, d)
		onLarge := large.enterDiscovery(ctx, d.name+", large", d)
		usual.showTimeRatio(d.name+", time against the usual data", onLarge, onUsual)
	}
}
