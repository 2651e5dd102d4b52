package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestABanHoldsOnAnOpenStream(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	other := s.Start(t, "--no-workers")
	s.AwaitListeners(t, 2)
	member, admin := readerAndAuthor(s)
	group := admin.Group("club", true, member)
	events := member.On(other.Endpoint).Subscribe(`subscription { feedEntryAdded { edge { node { id } } } }`, nil)
	requireNext := func(post string) {
		s.Work()
		require.Equal(t, post, events.Next().Get("data.feedEntryAdded.edge.node.id").String())
	}
	earlier := admin.Publish(vars{"groupId": group})
	requireNext(earlier)

	admin.Manage("ban", group, member.ID)
	admin.Publish(vars{"groupId": group})
	admin.Comment(earlier, "text")
	requireNext(admin.Blog("public"))
}
