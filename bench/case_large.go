package main

import (
	"context"
	"fmt"

	"github.com/feedline/feedline/bench/stats"
)

// large is the warm page on ten times the data, against the usual data.
func (b *bench) large(ctx context.Context, usual *site) error {
	seed, err := b.seed(ctx, 10*b.Scale)
	if err != nil {
		return err
	}
	return b.withSite(ctx, seed, func(large *site) error {
		large.readers = usual.readers
		var entrants []entrant
		for i, s := range []*site{usual, large} {
			feedline, err := s.warmFeedline(ctx)
			if err != nil {
				return err
			}
			e, _, err := s.enterPage(ctx, fmt.Sprintf("Data × %d", []int{1, 10}[i]), feedline, pageQuery)
			if err != nil {
				return err
			}
			entrants = append(entrants, e)
		}
		series, err := b.compete(ctx, "Large", entrants...)
		if err != nil {
			return err
		}
		b.report.AtLeast("Ten times the data, rate against the warm page", series[1].Rate.Over(series[0].Rate), 0.75, " ×")
		if _, peak, ok := large.own.resident(); ok {
			b.report.AtMost("Ten times the data, the server's peak RSS", stats.Rounds{peak / 1e6}, 512, " MB")
		}
		data, err := large.describeData(ctx)
		b.report.Note("Large", "As many readers, on %s.", data)
		return err
	})
}
