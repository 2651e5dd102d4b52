package main

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
)

// benchCase answers one question that a user of Feedline has, with one table in the report.
//
// To add a case, write its prepare function and list it below. The function gets a fresh copy of the data
// set. It changes the data if it needs to, starts Feedline, enters what is to be timed, and says which
// figures to show. The benchmark then runs the turns. This is a large case against its small case:
//
//	small := s.enterRequests(ctx, "Small thread", s.request(reader, threadQuery, smallThread))
//	large := s.enterRequests(ctx, "Large thread", s.request(reader, threadQuery, largeThread))
//	s.showTimeRatio("A thread of 100,000 comments, time against one of 10", large, small)
//
// Use site.enter for work that is more than repeating some requests. With --against, prepare is called once
// for each build, and entrants with the same name are compared.
type benchCase struct {
	name     string // for --cases
	question string // the heading of its table
	prepare  func(context.Context, *site)
}

var cases = []benchCase{
	{"warm", "How many feed pages does it serve?", prepareWarm},
	{"home", "What does a real app's home page cost?", prepareHome},
	{"cold", "How long does a reader's first page take?", prepareCold},
	{"publish", "Does publishing slow down with many followers?", preparePublish},
	{"fanout", "How fast do posts reach inboxes?", prepareFanout},
	{"likes", "How many likes does it take?", prepareLikes},
	{"reactions", "What do reactions cost?", prepareReactions},
	{"follows", "How many follows does it take?", prepareFollows},
	{"publishers", "How many posts can users publish?", preparePublishers},
	{"sync", "How fast can a backend send posts?", prepareSync},
	{"sync-follows", "How fast can a backend send follows?", prepareSyncFollows},
	{"sync-likes", "How fast can a backend send likes?", prepareSyncLikes},
	{"live", "What do live updates cost?", prepareLive},
	{"discover", "What do ranking, suggestions and search cost?", prepareDiscover},
	{"ranking", "What do formulas and the feed for you cost?", prepareRanking},
	{"search", "What does a search of common words cost?", prepareSearch},
	{"filters", "What do filters and the search of posts cost?", prepareFilters},
	{"posted", "What does notifying a million followers of a post cost?", preparePosted},
	{"flood", "What do posts that are out of sight cost?", prepareFlood},
	{"viral", "Does a viral repost slow the feed?", prepareViral},
	{"notifications", "Do comments that are out of sight slow notifications?", prepareNotifications},
	{"delete", "What does deleting a popular post or account cost?", prepareDelete},
	{"audiences", "What do groups and audiences cost a reader?", prepareAudiences},
	{"groups", "Does a group slow down with many members?", prepareGroups},
	{"digest", "What does a digest cost other readers?", prepareDigest},
	{"traces", "What do traces cost?", prepareTraces},
	{"standbys", "How much do standbys take off the primary?", prepareStandbys},
	{"large", "What changes with ten times the data?", prepareLarge},
}

func caseNames() []string {
	return collect.Map(cases, func(c benchCase) string { return c.name })
}
