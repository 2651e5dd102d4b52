package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// endings are the two ways in which a post in a group comes to count as deleted while its row is still there.
func endings(t *testing.T, s *apptest.Server) map[string]func(group, post string) {
	return map[string]func(group, post string){
		"expired":       func(_, post string) { expirePosts(t, s, post) },
		"group deleted": func(group, _ string) { s.Service().Act("deleteGroup", group) },
	}
}

func TestAnEndedPostTakesItsNotificationsAtOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	for how, end := range endings(t, s) {
		author, fan := s.User("author "+how), s.User("fan "+how)
		group := author.Group("club", false)
		post := author.Publish(vars{"groupId": group})
		fan.Act("like", post)
		fan.Comment(post, "text")
		s.Work()
		require.Len(t, unreadMessages(t, author), 2)
		end(group, post)
		assert.Empty(t, unreadMessages(t, author), how)
	}
}

func TestAnEndedPostFreesItsIdempotencyKeyAtOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author := s.User("author")
	for how, end := range endings(t, s) {
		group := author.Group("club", false)
		post := author.Publish(vars{"groupId": group, "idempotencyKey": how})
		end(group, post)
		reply := author.Do(apptest.PublishQuery, vars{"input": vars{"content": "text", "idempotencyKey": how}})
		assert.NotContains(t, []string{"", post}, reply.Get("data.it.post.id").String(), "%s: %s", how, reply.Raw)
	}
}

func TestGoingPublicDoesNotRevealTheCommentsOnAnEndedPost(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author := s.User("author")
	for how, end := range endings(t, s) {
		commenter := s.User("commenter " + how)
		commenter.Act("follow", author.ID)
		author.SetPrivate(true)
		group := author.Group("club", false)
		post := author.Publish(vars{"groupId": group})
		comment := commenter.Comment(post, "for the author's followers")
		end(group, post)
		author.SetPrivate(false)
		assert.False(t, s.Anonymous().Sees(comment), "%s, before the job", how)
		removeExpiredPosts(t, s)
		s.Work()
		assert.False(t, s.Anonymous().Sees(comment), "%s, after the job", how)
	}
}
