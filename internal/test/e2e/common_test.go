package e2e

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

type vars = apptest.Vars

// newestFirst turns ids in the order of publishing into the order of a feed.
func newestFirst(ids []string) []string {
	reversed := slices.Clone(ids)
	slices.Reverse(reversed)
	return reversed
}

// inParallel makes n calls that start together, and gives their replies.
func inParallel(t *testing.T, n int, call func(i int) (apptest.Reply, error)) []apptest.Reply {
	t.Helper()
	replies, start := make([]apptest.Reply, n), make(chan struct{})
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			<-start
			var err error
			replies[i], err = call(i)
			assert.NoError(t, err)
		})
	}
	close(start)
	wg.Wait()
	return replies
}

func requireRefused(t *testing.T, reply apptest.Reply, code, field string) {
	t.Helper()
	require.Equal(t, []string{code, field}, []string{reply.Code(), reply.Field()}, reply.Raw)
}

func requireCheckPasses(t *testing.T, storage *apptest.Storage) {
	t.Helper()
	status, output := storage.Run("check")
	require.Zero(t, status, output)
}

// readerAndAuthor makes two users, of whom the first follows the second.
func readerAndAuthor(s *apptest.Server) (reader, author *apptest.Client) {
	reader, author = s.User("reader"), s.User("author")
	reader.Act("follow", author.ID)
	return reader, author
}

// blogsAt publishes a blog at each time, and gives their ids in that order.
func blogsAt(t *testing.T, s *apptest.Server, author *apptest.Client, times ...int64) []string {
	t.Helper()
	ids := make([]string, len(times))
	for i, at := range times {
		s.SetClock(t, at)
		ids[i] = author.Blog("text")
	}
	return ids
}
