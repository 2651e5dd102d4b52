package main

import (
	"context"
	"fmt"
	"maps"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
)

const (
	userFields  = `id handle name avatarUrl`
	rankedQuery = `query ($scope: RankScope, $after: String) {
		rankedFeed(scope: $scope, first: 20, after: $after) { pageInfo { endCursor } nodes { ` + postFields + ` } } }`
	searchQuery     = `query ($text: String!) { found: searchUsers(text: $text) { ` + userFields + ` } }`
	suggestQuery    = `{ found: suggestedUsers { user { ` + userFields + ` } } }`
	followedByQuery = `{ found: suggestedUsers { user { ` + userFields + ` } followedByCount followedBy { name } } }`
)

// discovery is one kind of request for the ranked feed, suggestions or search.
type discovery struct {
	name, query string
	variables   map[string]any
	rareName    bool // each reader searches for another name
	secondPage  bool
}

var discoveries = []discovery{
	{name: "Ranked, following", query: rankedQuery, variables: map[string]any{"scope": "FOLLOWING"}},
	{name: "Ranked, everyone", query: rankedQuery, variables: map[string]any{"scope": "EVERYONE"}},
	{name: "Ranked, second page", query: rankedQuery, variables: map[string]any{"scope": "EVERYONE"}, secondPage: true},
	{name: "Suggestions", query: suggestQuery},
	{name: "Suggestions with followedBy", query: followedByQuery},
	{name: "Search, one letter", query: searchQuery, variables: map[string]any{"text": "g"}},
	{name: "Search, a rare name", query: searchQuery, rareName: true},
}

// prepareDiscover times each kind of discovery against the warm page.
func prepareDiscover(ctx context.Context, s *site) error {
	if err := s.startWarmFeedline(ctx); err != nil {
		return err
	}
	warm, err := s.enterWarmPage(ctx, "Warm page")
	if err != nil {
		return err
	}
	for _, d := range discoveries {
		e, err := s.enterDiscovery(ctx, d.name, d)
		if err != nil {
			return err
		}
		s.showTimeRatio(d.name+", time against the warm page", e, warm)
	}
	return nil
}

// enterDiscovery checks that the readers' replies are not empty, and enters their requests.
func (s *site) enterDiscovery(ctx context.Context, name string, d discovery) (*entrant, error) {
	client, err := load.Dial(s.feedline.addr)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	var requests []load.Request
	mayBeEmpty := len(s.readers)/100 + 1 // A reader may have muted the user whom they search for.
	for _, reader := range s.readers {
		variables := maps.Clone(d.variables)
		if d.rareName {
			// These numbers are so high that no other user's number starts with one of them.
			variables = map[string]any{"text": "user " + strconv.FormatInt(s.users-reader, 10)}
		}
		body, _, err := client.Do(s.request(reader, d.query, variables))
		if err != nil {
			return nil, err
		}
		if !gjson.GetBytes(body, "data.found.0").Exists() && !gjson.GetBytes(body, "data.rankedFeed.nodes.0").Exists() {
			if mayBeEmpty--; mayBeEmpty < 0 {
				return nil, fmt.Errorf("%s: too many readers got nothing, the last %d: %s", name, reader, body)
			}
		}
		if d.secondPage {
			variables["after"] = gjson.GetBytes(body, "data.rankedFeed.pageInfo.endCursor").String()
		}
		requests = append(requests, s.request(reader, d.query, variables))
	}
	return s.enterRequests(ctx, name, requests...)
}
