package main

import (
	"context"
)

// prepareHome times the example app's home page against the warm page.
func prepareHome(ctx context.Context, s *site) error {
	if err := s.startWarmFeedline(ctx); err != nil {
		return err
	}
	// The home page has the reader's own posts too, which come from their outbox.
	if err := s.buildWindows(ctx, `{ feed(first: 0, includeOwn: true) { offset } }`); err != nil {
		return err
	}
	warm, err := s.enterWarmPage(ctx, "Warm page")
	if err != nil {
		return err
	}
	home, _, err := s.enterPage(ctx, "Home page", s.feedline, asApollo(homeQuery), s.checkHomePage)
	if err != nil {
		return err
	}
	s.showRateRatio("The example app's home page, rate against the warm page", home, warm)
	return nil
}
