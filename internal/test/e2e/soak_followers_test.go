//go:build soak

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestSoakManyFollowOneLockedUser(t *testing.T) {
	t.Parallel()
	const followers = 400
	s := apptest.Start(t, "--request-timeout=1m", "--sql-timeout=1m")
	star, reader, author := s.User("star"), s.User("reader"), s.User("author")
	reader.Act("follow", author.ID)
	post := author.Blog("before")
	var fans []*apptest.Client
	for i := range followers {
		fans = append(fans, s.User(fmt.Sprint("fan ", i)))
	}

	release := faultHold(t, s.Storage, `SELECT FROM users WHERE id = $1 FOR UPDATE`, apptest.Number(star.ID))
	var replies []<-chan apptest.Reply
	for _, fan := range fans {
		replies = append(replies, faultSend(fan, apptest.ActQuery("follow"), apptest.Vars{"id": star.ID}))
	}
	waiting := func() bool { return s.Metric("feedline_running_mutations") == followers }
	apptest.Eventually(t, "every follow waits", waiting)
	for range 50 {
		require.Equal(t, post, reader.Must(`{ feed { nodes { id } } }`).Get("feed.nodes.0.id").String())
	}
	signIn := s.Anonymous().Do(`mutation { signIn(handle: "nobody", password: "not a password") { token } }`)
	assert.Equal(t, "INVALID_CREDENTIALS", signIn.Code(), "a stranger's mutation runs")
	author.Blog("meanwhile")
	apptest.Eventually(t, "the follows still wait", waiting)

	release()
	for _, reply := range replies {
		assert.True(t, (<-reply).Get("data.follow").IsObject())
	}
	assert.EqualValues(t, followers, star.Must(`{ viewer { followerCount } }`).Get("viewer.followerCount").Int())
}
