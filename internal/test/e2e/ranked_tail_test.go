package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// The process keeps the older part of a feed between first pages.
func TestTheRankedFeedFollowsChangesFarBelowItsTop(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--window=5")
	other := s.Start(t)
	reader, author := readerAndAuthor(s)
	stranger, cafe := s.User("stranger"), s.Topic("cafe")
	reader.Act("follow", cafe)
	const start = 1_700_000_000_000
	s.Exec(t, fmt.Sprintf(`
		INSERT INTO posts (kind, author_id, content, created_ms)
		SELECT 'blog', CASE WHEN n %% 10 = 0 THEN %d ELSE %d END, 'text', %d + n * 1000 FROM generate_series(1, 700) n;
		UPDATE generation SET generation = DEFAULT`, apptest.Number(stranger.ID), apptest.Number(author.ID), start))
	requireExact := func() {
		t.Helper()
		require.NoError(t, s.App.Store.SyncChanges(t.Context()))
		want := s.Oracle(t, reader.ID) // With no likes, the best are the newest.
		for range 2 {
			require.Equal(t, want[:min(len(want), 500)], ranked(t, reader, nil))
		}
	}
	requireExact()

	other.Service().Must(apptest.UpsertPostQuery, vars{"post": vars{
		"kind": "BLOG", "externalId": "old", "authorExternalId": "author", "content": "text", "createdAt": apptest.DateTime(start + 400_500),
	}})
	requireExact()
	old := s.Column(t, `SELECT 'blog_' || id FROM posts WHERE created_ms = $1`, start+500_000)[0]
	for _, topics := range [][]string{{cafe}, nil} {
		stranger.On(other.Endpoint).Must(setTopics, vars{"id": old, "topics": topics})
		requireExact()
	}
	author.Blog("new")
	requireExact()
	s.Exec(t, `DELETE FROM posts WHERE created_ms BETWEEN $1 AND $2`, start+600_000, start+680_000)
	requireExact()
	reader.On(other.Endpoint).Act("follow", stranger.ID)
	requireExact()
	for _, suspended := range []bool{true, false} { // Older posts take the places among the 500, and give them back.
		other.Suspend(stranger.ID, suspended)
		requireExact()
	}
}

// It keeps their ranks too. No step is the reader's, so none discards what is kept.
func TestKeptRanksFollowWhatOthersDo(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	other := s.Start(t)
	s.SetClock(t, hour)
	u := community(other, "reader friend tagger asker answerer host muted fan", "reader>friend")
	reader, friend, fan := u["reader"].On(s.Endpoint), u["friend"], u["fan"]
	oldest, middle, newest := friend.Blog("text"), friend.Blog("text"), friend.Blog("text")
	question, hosted := u["asker"].Question("text"), u["host"].Blog("text")
	topics := []string{s.Topic("a"), s.Topic("b"), s.Topic("c"), s.Topic("d")}
	for _, tags := range [][]string{topics[:1], topics[1:]} {
		u["tagger"].Must(setTopics, vars{"id": u["tagger"].Blog("text"), "topics": tags})
	}
	for _, source := range append(topics, question) {
		reader.Act("follow", source)
	}
	u["answerer"].Comment(question, "text")
	friend.Comment(hosted, "text")
	friend.Comment(u["muted"].Blog("text"), "text")
	reader.Act("mute", u["muted"].ID)
	s.AwaitJobs(t)
	s.SetClock(t, 2*hour)

	removeTopics := func(names ...string) {
		for _, name := range names {
			other.Service().Must(apptest.RemoveQuery, vars{"target": vars{"topic": name}})
		}
	}
	feed := `SELECT * FROM posts WHERE kind || '_' || id IN (` + strings.ReplaceAll(apptest.OracleSQL, "$1", fmt.Sprint(apptest.Number(reader.ID))) + `)`
	s.Warm(reader, vars{"first": 1})
	for _, step := range []struct {
		name string
		act  func()
	}{
		{"a like", func() { fan.Act("like", oldest) }},
		{"a comment", func() { fan.Comment(middle, "text") }},
		{"a repost", func() { fan.Act("repost", newest) }},
		{"a hidden post", func() { other.Hide(oldest, true) }},
		{"one shown again", func() { other.Hide(oldest, false) }},
		{"a suspended author", func() { other.Suspend(friend.ID, true) }},
		{"one let back", func() { other.Suspend(friend.ID, false) }},
		{"a private author", func() { u["tagger"].SetPrivate(true) }},
		{"one public again", func() { u["tagger"].SetPrivate(false) }},
		{"a hidden subject", func() { other.Hide(hosted, true) }},
		{"a subject shown again", func() { other.Hide(hosted, false) }},
		{"a subject's private author", func() { u["host"].SetPrivate(true) }},
		{"one who is public again", func() { u["host"].SetPrivate(false) }},
		{"a subject's muted author deleted", func() { u["muted"].Act("deleteAccount", u["muted"].ID) }},
		{"a post's one topic removed", func() { removeTopics("a") }},
		{"a post's three topics removed", func() { removeTopics("b", "c", "d") }},
		{"a followed question deleted", func() { u["asker"].Act("deletePost", question) }},
		{"a deleted post", func() { friend.Act("deletePost", middle) }},
		{"a deleted author", func() { friend.Act("deleteAccount", friend.ID) }},
	} {
		// Ranks that were kept from before a post was taken out would be right again once it is back.
		reader.Act("mute", fan.ID)
		reader.Act("unmute", fan.ID)
		before := ranked(t, reader, nil)

		step.act()
		require.NoError(t, s.App.Store.SyncChanges(t.Context()))
		want := rankOracle(t, s, feed, 6*hour)
		require.NotEqual(t, before, want, "%s must change the feed", step.name)
		require.Equal(t, want, ranked(t, reader, nil), step.name)
	}
}

func TestAFirstRankedPageLoadsOnlyItsOwnPostsTheSecondTime(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--cache-mb=1")
	reader, author := readerAndAuthor(s)
	s.Exec(t, fmt.Sprintf(`
		INSERT INTO posts (kind, author_id, content, created_ms) -- more than the cache holds
		SELECT 'blog', %d, (SELECT string_agg(md5(n || ' ' || m), '') FROM generate_series(1, 150) m), n FROM generate_series(1, 600) n;
		UPDATE generation SET generation = DEFAULT`, apptest.Number(author.ID)))
	require.NoError(t, s.App.Store.SyncChanges(t.Context()))
	s.Warm(reader, nil)
	cost := func() int {
		return s.Buffers(t, func() { assert.Len(t, reader.Must(rankedFeed, vars{"first": 5}).Get("rankedFeed.nodes").Array(), 5) })
	}
	first := cost()
	assert.Less(t, cost(), first/5)
}
