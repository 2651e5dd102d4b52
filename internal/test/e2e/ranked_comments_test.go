package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestOwnHiddenAndSuspendedUsersCommentsAddNothingToARank(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	guest := s.User("guest")
	ids := blogsAt(t, s, author, 1_000, 1_000)
	liked, discussed := ids[0], ids[1]
	reader.Act("like", liked)
	requireBest := func(on *apptest.Server, want string) {
		t.Helper()
		on.Work()
		require.Equal(t, want, ranked(t, on.Anonymous(), vars{"scope": "EVERYONE"})[0])
		blogs := slices.DeleteFunc(ranked(t, reader.On(on.Endpoint), nil), func(id string) bool { return !slices.Contains(ids, id) })
		require.Equal(t, want, blogs[0])
		requireCheckPasses(t, on.Storage)
	}

	var own string
	for range 16 {
		own = author.Comment(discussed, "text")
	}
	requireBest(s, liked)
	assert.EqualValues(t, 16, reader.Must(`{ node(id: "`+discussed+`") { ... on Blog { commentCount } } }`).Get("node.commentCount").Int())

	comment := guest.Comment(discussed, "text")
	requireBest(s, discussed)
	s.Hide(comment, true)
	requireBest(s, liked)
	s.Suspend(guest.ID, true)
	s.Hide(comment, false)
	requireBest(s, liked)

	dir := filepath.Join(t.TempDir(), "export")
	runTransfer(t, s.Storage, "export", dir)
	restored := apptest.Start(t, "--no-workers")
	runTransfer(t, restored.Storage, "import", "all", dir)
	requireBest(restored, liked)

	s.Suspend(guest.ID, false)
	requireBest(s, discussed)
	author.Act("deletePost", own)
	requireBest(s, discussed)
	s.Suspend(guest.ID, true)
	s.Service().Must(apptest.RemoveQuery, vars{"target": vars{"id": guest.ID}})
	requireBest(s, liked)
	assert.Equal(t, 15, s.Count(t, "unranked_comments"))
}

func TestASuspensionReachesRanksInBoundedSteps(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author, guest := s.User("author"), s.User("guest")
	const comments = 1_200
	s.Exec(t, fmt.Sprintf(`
		INSERT INTO posts (kind, author_id, content, comment_count) SELECT 'blog', %[1]d, 'text', 1 FROM generate_series(1, %[3]d);
		INSERT INTO posts (kind, author_id, content, subject_id, created_ms) SELECT 'comment', %[2]d, 'text', id, 1 FROM posts;
		UPDATE users SET comment_count = %[3]d WHERE id = %[2]d`, apptest.Number(author.ID), apptest.Number(guest.ID), comments))

	s.Suspend(guest.ID, true)
	assert.Equal(t, comments, s.Count(t, "post_tiers"), "the request itself changes no post")
	requireCheckPasses(t, s.Storage)
	s.RunJobs(s.TakeJobs()...)
	assert.Equal(t, comments-500, s.Count(t, "post_tiers"))

	// The suspension ends, and begins again, while its first job is under way.
	s.Suspend(guest.ID, false)
	s.Work()
	assert.Equal(t, comments, s.Count(t, "post_tiers"))
	s.Suspend(guest.ID, true)
	s.Work()
	assert.Zero(t, s.Count(t, "post_tiers"))
	requireCheckPasses(t, s.Storage)
}

func TestCheckMendsUnrankedComments(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author := s.User("author")
	blog := author.Blog("text")
	own, guests := author.Comment(blog, "text"), s.User("guest").Comment(blog, "text")
	s.Exec(t, `UPDATE unranked_comments SET id = $1`, apptest.Number(guests))
	s.Exec(t, `UPDATE posts SET unranked_comment_count = 2 WHERE id = $1`, apptest.Number(blog))

	status, output := s.Run("check")
	require.Equal(t, 1, status)
	assert.Contains(t, output, "unranked_comment_count of "+blog+" is 2, but should be 1")
	for _, comment := range []string{own, guests} {
		assert.Contains(t, output, fmt.Sprintf("the unranked comment index is wrong about id %d\n", apptest.Number(comment)))
	}
	status, output = s.Run("check", "--repair")
	require.Zero(t, status, output)
	requireCheckPasses(t, s.Storage)
	assert.Equal(t, 1, s.Count(t, "post_tiers WHERE tier = 3"))
}
