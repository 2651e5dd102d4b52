package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const everythingDiscovered = `{
	viewer { unseenFeedCount feedSeenCursor }
	following: rankedFeed { nodes { id } }
	everyone: rankedFeed(scope: EVERYONE) { nodes { id } }
	forYou: rankedFeed(scope: FOR_YOU, ranking: "oldest") { nodes { id } }
	suggestedUsers { user { id } followedByCount }
	searchUsers(text: "zoe") { id }
	searchTopics(text: "caf") { id }
}`

func TestDiscoveryIsTheSameAfterARestore(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	u := community(s, "me a b c", "me>a a>b a>c")
	me := u["me"]
	userWithName(s, "z", "Zoë")
	me.Act("like", publishAbout(u["a"], s.Topic("café")))
	me.Must(markSeen, vars{"cursor": me.Must(`{ feed { pageInfo { endCursor } } }`).Get("feed.pageInfo.endCursor").String()})
	u["a"].Blog("unseen")
	me.Must(dismiss, vars{"id": u["b"].ID})
	me.Act("dismissPost", u["c"].Blog("dismissed"))
	setRanking(s, "oldest", "ageHours")
	want := me.Must(everythingDiscovered).Raw
	require.NotContains(t, want, "[]")

	dir := filepath.Join(t.TempDir(), "export")
	runTransfer(t, s.Storage, "export", dir)
	restored := apptest.Start(t, "--no-workers")
	setRanking(restored, "oldest", "1")
	setRanking(restored, "kept", "1")
	runTransfer(t, restored.Storage, "import", "all", dir)
	require.NoError(t, restored.App.Store.SyncChanges(t.Context()))
	assert.Equal(t, []string{"kept 1", "oldest ageHours"}, restored.Column(t, `SELECT name || ' ' || formula FROM rankings ORDER BY 1`))
	assert.JSONEq(t, want, me.On(restored.Endpoint).Must(everythingDiscovered).Raw)
	assert.Equal(t, 2, restored.Count(t, "post_tiers"))
	assert.Zero(t, restored.Count(t, "search_entries WHERE unindexed IS NOT NULL"))
}

func TestDiscoveryWorksAtOnceAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	storage := apptest.EmptyStorage(t)
	upgradeRestore(t, storage, upgradeRead(t, filepath.Join(upgradeReleases, "initial", "database.sql")))
	s := storage.Start(t, "--no-workers")
	assert.Zero(t, s.Count(t, "search_entries WHERE unindexed IS NOT NULL"))
	assert.Equal(t, []string{"ada"}, handlesFound(s.Anonymous(), "AD", 10))
	assert.Len(t, suggested(s.Anonymous(), 100), s.Count(t, "users WHERE NOT deleted"))

	const subjects = `posts WHERE kind IN ('blog', 'question')`
	require.Positive(t, s.Count(t, "post_tiers"))
	assert.Equal(t, s.Count(t, subjects+` AND like_count + comment_count > unranked_comment_count`), s.Count(t, "post_tiers"))
	assert.Equal(t, rankOracle(t, s, `SELECT * FROM `+subjects+` AND author_id NOT IN (SELECT id FROM deleted_users)`, 6*hour),
		ranked(t, s.Anonymous(), vars{"scope": "EVERYONE"}))
}
