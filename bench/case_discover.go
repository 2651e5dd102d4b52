package main

import (
	"context"
	"fmt"
	"log"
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
func (s *site) setUpRankings(ctx context.Context) bool {
	if !s.hasTable(ctx, "rankings") {
		return false
	}
	execAll(ctx, s.db,
		`INSERT INTO rankings VALUES ('hot', '(likes + 2 * comments) / (ageHours + 2) ** 1.5')`,
		`UPDATE likes SET created_ms = created_ms + now_ms() - newest
			FROM (SELECT max(created_ms) FROM likes) last (newest) WHERE created_ms > newest - 3 * 86400000`,
		`TRUNCATE changes`, `VACUUM ANALYZE likes`)
	return true
}

// prepareRanking times formulas and FOR_YOU against the built-in rank, and for a reader with many followees
// against one with few.
func prepareRanking(ctx context.Context, s *site) {
	hasRankings := s.setUpRankings(ctx)
	few, many := s.users-2, s.users-1
	s.setFollowees(ctx, few, many)
	s.startWarmFeedline(ctx)
	warm := s.enterWarmPage(ctx, "Warm page")
	var entrants []*entrant
	for i, d := range slices.Concat(discoveries[:2], rankings) {
		if i == 2 && !hasRankings { // Such a build can still be compared on the built-in rank.
			return
		}
		entrants = append(entrants, s.enterDiscovery(ctx, d.name, d))
	}
	following, everyone := entrants[0], entrants[1]
	s.showTimeRatio("The built-in rank, following, time against the warm page", following, warm)
	s.showTimeRatio("Formula, following, time against the built-in rank", entrants[2], following)
	s.showTimeRatio("Formula, everyone, time against the built-in rank", entrants[3], everyone)
	s.showTimeRatio("For you, time against the built-in rank of following", entrants[4], following)

	for _, d := range []discovery{rankings[0], rankings[2]} {
		withFew := s.enterRequests(ctx, d.name+", 200 followees", s.request(few, d.query, d.variables))
		withMany := s.enterRequests(ctx, d.name+", 20,000 followees", s.request(many, d.query, d.variables))
		s.showTimeRatio(d.name+", time with 20,000 followees against 200", withMany, withFew)
	}
}

// setFollowees has one user follow the first 200 users, and another the first 20,000. It adds users if there are too few.
func (s *site) setFollowees(ctx context.Context, few, many int64) {
	execAll(ctx, s.db,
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
func prepareDiscover(ctx context.Context, s *site) {
	s.startWarmFeedline(ctx)
	warm := s.enterWarmPage(ctx, "Warm page")
	for _, d := range discoveries {
		e := s.enterDiscovery(ctx, d.name, d)
		s.showTimeRatio(d.name+", time against the warm page", e, warm)
	}
}

// enterDiscovery checks that the readers' replies are not empty, and enters their requests.
func (s *site) enterDiscovery(ctx context.Context, name string, d discovery) *entrant {
	client := must(load.Dial(s.feedline.addr))
	defer client.Close()
	var requests []load.Request
	mayBeEmpty := len(s.readers)/100 + 1 // A reader may have muted the user whom they search for.
	for _, reader := range s.readers {
		variables := maps.Clone(d.variables)
		if d.rareName {
			// These numbers are so high that no other user's number starts with one of them.
			variables = map[string]any{"text": "user " + strconv.FormatInt(s.users-reader, 10)}
		}
		body, _ := send(client, s.request(reader, d.query, variables))
		if !gjson.GetBytes(body, "data.found.0").Exists() && !gjson.GetBytes(body, "data.rankedFeed.nodes.0").Exists() {
			if mayBeEmpty--; mayBeEmpty < 0 {
				failf("%s: too many readers got nothing, the last %d: %s", name, reader, body)
			}
		}
		if d.secondPage {
			variables["after"] = gjson.GetBytes(body, "data.rankedFeed.pageInfo.endCursor").String()
		}
		requests = append(requests, s.request(reader, d.query, variables))
	}
	return s.enterRequests(ctx, name, requests...)
}

// prepareSearch times searches of common words that no name has together, against a search of one
// word that the most followed users have.
func prepareSearch(ctx context.Context, s *site) {
	users := int(500_000 * s.Scale)
	log.Printf("adding and indexing %d names", users)
	must(s.db.Exec(ctx, `
		INSERT INTO users (handle, handle_key, name)
		SELECT 'named' || n, 'named' || n, (ARRAY['Maria Garcia', 'James Li', 'Mark Jameson'])[1 + n % 3] FROM generate_series(1, $1::int) n`,
		users))
	// One who follows nobody adds nothing to the cost of the search itself.
	searcher := s.addAuthor(ctx, `SELECT 0::bigint WHERE false`)
	// This indexes the names, which takes longer than the benchmark waits for a server to start.
	s.migrate(ctx)
	execAll(ctx, s.db, `VACUUM ANALYZE users`, `CHECKPOINT`)
	s.startFeedline(ctx)

	enter := func(text string) *entrant {
		return s.enterRequests(ctx, "Search for "+text, s.request(searcher, searchQuery, map[string]any{"text": text}))
	}
	oneWord := enter("generated")
	for _, text := range []string{"maria james", "garcia l", "mark maria jameson"} {
		e := enter(text)
		s.showTimeRatio(fmt.Sprintf("%q among %s names, time against one word", text, number(users)), e, oneWord)
	}
}
