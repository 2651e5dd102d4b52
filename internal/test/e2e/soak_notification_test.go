//go:build soak

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestSoakAHugeNotificationIsReadManyTimesAtOnce(t *testing.T) {
	t.Parallel()
	const actors, readers, rounds = 100_000, 40, 10
	s := apptest.Start(t, "--no-workers")
	star, reader := s.User("star"), s.User("reader")
	reader.Act("follow", star.ID)
	blog := star.Blog("text")
	s.Work()
	reader.Act("like", blog)
	s.Work()
	addActors(t, s, blog, actors)

	buffers := s.Buffers(t, func() {
		for range rounds {
			var replies []<-chan apptest.Reply
			for range readers {
				replies = append(replies, faultSend(star, latestNotification, nil))
			}
			require.Equal(t, []string{blog}, reader.Feed(nil).IDs)
			ready, err := reader.HTTP.Get(s.URL + "/readyz")
			require.NoError(t, err)
			require.NoError(t, ready.Body.Close())
			require.Equal(t, 200, ready.StatusCode)
			for _, reply := range replies {
				require.Equal(t, "Fan and 100000 others liked your blog.", (<-reply).Get("data.notifications.nodes.0.message").String())
			}
		}
	})
	assert.Less(t, buffers/(readers*rounds), 100)
}
