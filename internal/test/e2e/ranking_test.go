package e2e

import (
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const (
	setRankingQuery = `mutation($name: String!, $formula: String) { setRanking(name: $name, formula: $formula) { name formula } }`
	explainQuery    = `query($user: Reference!, $scope: RankScope!, $formula: String!, $params: JSON, $topic: ID, $filter: PostFilter) {
		explainRanking(user: $user, scope: $scope, formula: $formula, params: $params, topicId: $topic, filter: $filter) {
			post { id } score error variables } }`
)

func setRanking(s *apptest.Server, name string, formula any) {
	s.Service().Must(setRankingQuery, vars{"name": name, "formula": formula})
}

func TestARankingIsSetChangedAndDeletedOnEveryProcess(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	other := s.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	ids := blogsAt(t, s, author, hour, 2*hour, 3*hour, 4*hour)
	elsewhere, byAge := reader.On(other.Endpoint), vars{"ranking": "age"}
	requireRefused(t, elsewhere.Do(rankedFeed, byAge), "NOT_FOUND", "")

	setRanking(s, "age", "ageHours")
	setRanking(s, "Equal", "1")
	assert.Equal(t, ids, ranked(t, reader, byAge))
	assert.Equal(t, newestFirst(ids), ranked(t, reader, vars{"ranking": "Equal"}), "a tie goes to the newer")
	assert.JSONEq(t, `[{"name": "Equal", "formula": "1"}, {"name": "age", "formula": "ageHours"}]`, s.Service().Must(`{ rankings { name formula } }`).Get("rankings").Raw)
	apptest.Eventually(t, "the ranking on the other process", func() bool { return elsewhere.Do(rankedFeed, byAge).Code() == "" })

	assert.Equal(t, ids, rankedScroll(t, byAge, 1, func(page int) *apptest.Client {
		switch page {
		case 1:
			setRanking(s, "age", "-ageHours")
			apptest.Eventually(t, "the change on the other process", func() bool { return ranked(t, elsewhere, byAge)[0] == ids[3] })
		case 2:
			assert.Equal(t, "null", s.Service().Must(setRankingQuery, vars{"name": "age"}).Get("setRanking").Raw)
			requireRefused(t, reader.Do(rankedFeed, byAge), "NOT_FOUND", "")
		}
		return elsewhere
	}), "a scroll that has begun goes on as it was")

	cursor := reader.Must(rankedFeed, vars{"first": 1}).Get("rankedFeed.pageInfo.endCursor").String()
	requireRefused(t, reader.Do(rankedFeed, vars{"ranking": "Equal", "after": cursor}), "BAD_USER_INPUT", "after")
	for _, params := range []any{vars{"text": strings.Repeat("x", 4096)}, 1} {
		reply := reader.Do(rankedFeed, vars{"ranking": "Equal", "params": params})
		requireRefused(t, reply, "BAD_USER_INPUT", "params")
		assert.Contains(t, reply.Get("errors.0.message").String(), "params")
	}
	for _, bad := range []string{"", "likse", "sum(1..1e9)", "1" + strings.Repeat(" ", 2000), "1 // \x00"} {
		requireRefused(t, s.Service().Do(setRankingQuery, vars{"name": "Equal", "formula": bad}), "BAD_USER_INPUT", "formula")
	}
	for _, bad := range []string{"", " ", "a\x00", strings.Repeat("x", 51)} {
		requireRefused(t, s.Service().Do(setRankingQuery, vars{"name": bad, "formula": "1"}), "BAD_USER_INPUT", "name")
	}
	assert.Equal(t, []string{"Equal 1"}, s.Column(t, `SELECT name || ' ' || formula FROM rankings`))
	s.Exec(t, `INSERT INTO rankings SELECT n, n FROM generate_series(2, 100) n`)
	requireRefused(t, s.Service().Do(setRankingQuery, vars{"name": "one more", "formula": "1"}), "BAD_USER_INPUT", "name")
	setRanking(s, "Equal", "2")
}

func TestExplainRankingShowsVariablesScoresAndFailures(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	u := community(s, "me friend stranger", "me>friend")
	me, service, cafe := u["me"], s.Service(), s.Topic("cafe")
	service.Must(`mutation { upsertTopic(externalId: "cafe", input: {metadata: {stars: 4}}) { __typename }
		upsertUser(externalId: "friend", input: {metadata: {verified: true}}) { __typename } }`)
	s.SetClock(t, time.Now().UnixMilli()-2*hour)
	paris := u["friend"].Publish(vars{"metadata": vars{"lat": 48.8566, "lon": 2.3522}, "topicIds": []string{cafe}, "imageUrls": []string{"https://example.com/a.png"},
		"labels": []string{"trip"}, "content": strings.Repeat("long ", 1000)})
	berlin, nowhere := u["stranger"].Publish(vars{"metadata": vars{"lat": 52.52, "lon": 13.405}}), u["stranger"].Question("text")
	me.Act("like", paris)
	me.Comment(paris, "text")
	u["friend"].Act("repost", paris)

	const near = `-distanceKm(metadata.lat, metadata.lon, params.lat, params.lon)`
	arguments := vars{"user": vars{"user": "me"}, "scope": "EVERYONE", "formula": near, "params": vars{"lat": 52.52, "lon": 13.405}}
	rows := service.Must(explainQuery, arguments).Get("explainRanking")
	require.Equal(t, []string{berlin, paris, nowhere}, apptest.Strings(rows.Get("#.post.id")))
	assert.InDelta(t, -877.46, rows.Get("1.score").Float(), 0.01)
	assert.InDelta(t, 2, rows.Get("1.variables.ageHours").Float(), 0.1)
	assert.JSONEq(t, `{"likes": 1, "comments": 1, "reposts": 1, "ageHours": `+rows.Get("1.variables.ageHours").Raw+`, "kind": "BLOG", "labels": ["trip"], "hasImages": true,
		"metadata": {"lat": 48.8566, "lon": 2.3522}, "topics": [{"externalId": "cafe", "metadata": {"stars": 4}}], "authorMetadata": {"verified": true},
		"authorFollowers": 1, "following": true, "affinity": 2, "endorsements": 1, "params": {"lat": 52.52, "lon": 13.405}}`, rows.Get("1.variables").Raw)
	assert.Equal(t, []string{"", "", "line 1, column 2: invalid operation: float(<nil>)"}, apptest.Strings(rows.Get("#.error")))
	assert.Equal(t, -math.MaxFloat64, rows.Get("2.score").Float())
	assert.Zero(t, s.Count(t, "readers WHERE active_until > now()"), "it makes nobody active")

	setRanking(s, "near", near)
	page := me.Must(`query($lon: Float!) { rankedFeed(scope: EVERYONE, ranking: "near", params: {lat: 48.8, lon: $lon}) { nodes { id } } }`, vars{"lon": 2.3})
	assert.Equal(t, []string{paris, berlin, nowhere}, apptest.Strings(page.Get("rankedFeed.nodes.#.id")))
	assert.Equal(t, "1", fmt.Sprint(s.Metric("feedline_ranking_failures_total", "near")))

	arguments["formula"] = "likse"
	reply := service.Do(explainQuery, arguments)
	requireRefused(t, reply, "BAD_USER_INPUT", "formula")
	assert.Contains(t, reply.Get("errors.0.message").String(), `line 1, column 1: there is no variable "likse"; the variables are likes,`)
	arguments["formula"], arguments["user"] = "1", vars{"user": "nobody"}
	requireRefused(t, service.Do(explainQuery, arguments), "NOT_FOUND", "")
	arguments["user"] = vars{"topic": "cafe"}
	requireRefused(t, service.Do(explainQuery, arguments), "BAD_USER_INPUT", "user")
}

func TestRankingsThatAreSetAtOnceKeepToTheLimit(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	s.Exec(t, `INSERT INTO rankings SELECT n, n FROM generate_series(1, 99) n`)
	var writers sync.WaitGroup
	for _, name := range strings.Fields("a b c d e f g h") {
		writers.Go(func() { s.Service().Do(setRankingQuery, vars{"name": name, "formula": "1"}) })
	}
	writers.Wait()
	assert.Equal(t, 100, s.Count(t, `rankings`))
}
