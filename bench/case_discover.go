package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
)

const (
	userFields  = `id handle name avatarUrl`
	rankedQuery = `query ($scope: RankScope, $after: String) {
		rankedFeed(scope: $scope, first: 20, after: $after) { pageInfo { endCursor } nodes { ` + postFields + ` } } }`
	formulaQuery = `query ($scope: RankScope, $ranking: String) {
		rankedFeed(scope: $scope, ranking: $ranking, first: 20) { pageInfo { endCursor } nodes { ` + postFields + ` } } }`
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

// rankings are the requests that need setUpRankings.
var rankings = []discovery{
	{name: "Formula, following", query: formulaQuery, variables: map[string]any{"scope": "FOLLOWING", "ranking": "hot"}},
	{name: "Formula, everyone", query: formulaQuery, variables: map[string]any{"scope": "EVERYONE", "ranking": "hot"}},
	{name: "For you", query: formulaQuery, variables: map[string]any{"scope": "FOR_YOU"}},
}

// setUpRankings stores a formula of likes and age. It also moves the data set's last three days of likes to the
// present, because only such likes bring posts into FOR_YOU. It reports false if the build has no rankings.
func (s *site) setUpRankings(ctx context.Context) (bool, error) {
	if has, err := s.hasTable(ctx, "rankings"); !has {
		return false, err
	}
	return true, execAll(ctx, s.db,
		`INSERT INTO rankings VALUES ('hot', '(likes + 2 * comments) / (ageHours + 2) ** 1.5')`,
		`UPDATE likes SET created_ms = created_ms + now_ms() - newest
			FROM (SELECT max(created_ms) FROM likes) last (newest) WHERE created_ms > newest - 3 * 86400000`,
		`TRUNCATE changes`, `VACUUM ANALYZE likes`)
}

// prepareRanking times formulas and FOR_YOU against the built-in rank, and for a reader with many followees
// against one with few.
func prepareRanking(ctx context.Context, s *site) error {
	hasRankings, err := s.setUpRankings(ctx)
	if err != nil {
		return err
	}
	few, many := s.users-2, s.users-1
	if err := s.setFollowees(ctx, few, many); err != nil {
		return err
	}
	if err := s.startWarmFeedline(ctx); err != nil {
		return err
	}
	warm, err := s.enterWarmPage(ctx, "Warm page")
	if err != nil {
		return err
	}
	var entrants []*entrant
	for i, d := range slices.Concat(discoveries[:2], rankings) {
		if i == 2 && !hasRankings { // Such a build can still be compared on the built-in rank.
			return nil
		}
		e, err := s.enterDiscovery(ctx, d.name, d)
		if err != nil {
			return err
		}
		entrants = append(entrants, e)
	}
	following, everyone := entrants[0], entrants[1]
	s.showTimeRatio("The built-in rank, following, time against the warm page", following, warm)
	s.showTimeRatio("Formula, following, time against the built-in rank", entrants[2], following)
	s.showTimeRatio("Formula, everyone, time against the built-in rank", entrants[3], everyone)
	s.showTimeRatio("For you, time against the built-in rank of following", entrants[4], following)

	for _, d := range []discovery{rankings[0], rankings[2]} {
		withFew, err := s.enterRequests(ctx, d.name+", 200 followees", s.request(few, d.query, d.variables))
		if err != nil {
			return err
		}
		withMany, err := s.enterRequests(ctx, d.name+", 20,000 followees", s.request(many, d.query, d.variables))
		if err != nil {
			return err
		}
		s.showTimeRatio(d.name+", time with 20,000 followees against 200", withMany, withFew)
	}
	return nil
}

// setFollowees has one user follow the first 200 users, and another the first 20,000. It adds users if there are too few.
func (s *site) setFollowees(ctx context.Context, few, many int64) error {
	return execAll(ctx, s.db,
		`INSERT INTO users (handle) SELECT 'quiet' || n FROM generate_series((SELECT count(*) FROM users), 20002) n`,
		fmt.Sprintf(`DELETE FROM follows WHERE follower_id IN (%d, %d)`, few, many),
		fmt.Sprintf(`
			INSERT INTO follows (follower_id, target_id, target_kind, created_ms)
			SELECT reader, id, 'user', -id FROM (VALUES (%[1]d, 200), (%[2]d, 20000)) readers (reader, followees),
				LATERAL (SELECT id FROM users WHERE id NOT IN (%[1]d, %[2]d) ORDER BY id LIMIT followees) followee`, few, many),
		fmt.Sprintf(`
			UPDATE users SET followed_user_count = (SELECT count(*) FROM follows WHERE follower_id = id), followed_question_count = 0, followed_topic_count = 0
			WHERE id IN (%d, %d)`, few, many))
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
