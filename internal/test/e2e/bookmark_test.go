package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/test/apptest"
)

func bookmarksOf(viewer, owner *apptest.Client) gjson.Result {
	return viewer.Must(`query($id: ID!) { user(id: $id) { bookmarks { nodes { id viewerHasBookmarked } } } }`, vars{"id": owner.ID}).Get("user.bookmarks")
}

func TestBookmarksArePrivateAndFollowTheirPostsOutOfSight(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := s.User("reader"), s.User("author")
	older, newer := author.Blog("older"), author.Question("newer")
	comment := author.Comment(newer, "text")
	s.Work()
	events := len(eventsOf(s, "kind"))
	listed := func() []string { return apptest.Strings(bookmarksOf(reader, reader).Get("nodes.#.id")) }

	for i, post := range []string{comment, newer, older} {
		s.SetClock(t, int64(1000+i))
		assert.True(t, reader.Switch("setBookmark", post, true))
	}
	assert.False(t, reader.Switch("setBookmark", comment, true))
	assert.Equal(t, []string{older, newer, comment}, listed())
	assert.Equal(t, "[true,true,true]", bookmarksOf(reader, reader).Get("nodes.#.viewerHasBookmarked").Raw)
	assert.Len(t, bookmarksOf(s.Service(), reader).Get("nodes").Array(), 3)
	assert.Equal(t, "null", bookmarksOf(author, reader).Raw)
	assert.Equal(t, "null", bookmarksOf(s.Anonymous(), reader).Raw)
	assert.Empty(t, s.TakeJobs())
	assert.Len(t, eventsOf(s, "kind"), events)

	author.SetPrivate(true)
	assert.Empty(t, listed())
	requireRefused(t, reader.Do(apptest.SwitchQuery("setBookmark"), vars{"id": older, "on": true}), "NOT_FOUND", "")
	assert.False(t, reader.Switch("setBookmark", newer, false), "the reply is that for a post that never existed")
	author.SetPrivate(false)
	assert.Equal(t, []string{older, comment}, listed())

	assert.Equal(t, []string{"true", "false", "true"}, syncAll(s,
		relationChange("BOOKMARK", "reader", vars{"id": comment}, false, vars{"asOf": apptest.DateTime(900)}),
		relationChange("BOOKMARK", "reader", vars{"id": comment}, true, vars{"asOf": apptest.DateTime(800)}),
		relationChange("BOOKMARK", "author", vars{"id": comment}, true)))
	author.Act("deletePost", older)
	assert.Empty(t, listed())
	s.Service().Act("deleteAccount", author.ID)
	s.Work()
	assert.Zero(t, s.Count(t, "bookmarks"))
}
