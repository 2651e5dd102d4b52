package main

import (
	"context"
	"slices"

	"github.com/feedline/feedline/bench/stats"
)

// prepareLarge times the warm page and discovery on ten times the data, against the usual data.
func prepareLarge(ctx context.Context, usual *site) error {
	large, err := usual.openSite(ctx, 10*usual.Scale)
	if err != nil {
		return err
	}
	large.readers = usual.readers
	requests := discoveries
	for _, s := range []*site{usual, large} {
		if has, err := s.setUpRankings(ctx); err != nil {
			return err
		} else if has {
			requests = slices.Concat(discoveries, rankings)
		}
		if err := s.startWarmFeedline(ctx); err != nil {
			return err
		}
	}
	onUsual, err := usual.enterWarmPage(ctx, "Warm page")
	if err != nil {
		return err
	}
	onLarge, err := large.enterWarmPage(ctx, "Warm page, large")
	if err != nil {
		return err
	}
	usual.showRateRatio("Warm page, rate against the usual data", onLarge, onUsual)
	usual.show("The server's peak resident memory", " MB", func() stats.Rounds {
		_, peak := large.feedline.resident()
		return stats.Rounds{peak / 1e6}
	})

	for _, d := range requests {
		onUsual, err := usual.enterDiscovery(ctx, d.name, d)
		if err != nil {
			return err
		}
		onLarge, err := large.enterDiscovery(ctx, d.name+", large", d)
		if err != nil {
			return err
		}
		usual.showTimeRatio(d.name+", time against the usual data", onLarge, onUsual)
	}
	return nil
}
