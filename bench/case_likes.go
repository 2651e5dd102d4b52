package main

import "context"

// writers is the number of clients that like or follow at once.
const writers = 64

func prepareLikes(ctx context.Context, s *site) error   { return s.prepareActs(ctx, liking()) }
func prepareFollows(ctx context.Context, s *site) error { return s.prepareActs(ctx, following()) }

// prepareActs times likes or follows that are spread over many targets, that all go to one target, and
// that are sent to PostgreSQL as bare transactions.
func (s *site) prepareActs(ctx context.Context, kind actKind) error {
	if err := s.startFeedline(ctx, "FEEDLINE_EVENTS_FOR=168h"); err != nil {
		return err
	}
	acts, err := s.newActs(ctx, kind)
	if err != nil {
		return err
	}
	s.afterTurns(acts.checkStored)
	spread, err := acts.enterFeedline(ctx, "Spread out", acts.spread)
	if err != nil {
		return err
	}
	crowded, err := acts.enterFeedline(ctx, "On one "+kind.target, acts.crowded)
	if err != nil || s.build.isOther {
		return err
	}
	bare, err := acts.enterBare(ctx)
	if err != nil {
		return err
	}
	s.showRate(kind.name+"s a second", spread)
	s.showRateRatio("Rate on one "+kind.target+" against spread out", crowded, spread)
	s.showRateRatio("Rate against a bare transaction", spread, bare)
	return nil
}
