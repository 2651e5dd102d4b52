package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/test/apptest"
)

const (
	upgradeCentury = 100 * 365 * 24 * time.Hour

	upgradeKeyedBlog = `mutation { publishBlog(input: {title: "Über 世界", content: "two\nlines, 'quoted'", idempotencyKey: "once",
		imageUrls: ["https://example.com/a.png"], metadata: {z: 1, a: [true, null]}}) { blog { id } } }`
)

// upgradeScene is the generated community that is stored for a release. It has every kind of row and job.
type upgradeScene struct {
	t      *testing.T
	server *apptest.Server

	service, ada, bo, muted, blocked, private, deleted *apptest.Client

	blog, question string   // Ada's and Bo's
	restricted     []string // posts that some users cannot see
}

func newUpgradeScene(t *testing.T, server *apptest.Server) *upgradeScene {
	s := &upgradeScene{t: t, server: server}
	s.addUsers()
	s.addPostsAndFollows()
	s.addTopics()
	s.addThreadsAndReposts()
	s.addPrivateAccounts()
	s.addModeration()
	server.Work()
	s.addPendingJobs()
	return s
}

// lastingToken returns a token that is still valid when a much later release is tested. No subject makes it a service's.
func (s *upgradeScene) lastingToken(subject string) string {
	token, err := account.IssueToken(apptest.Secret, subject, upgradeCentury)
	require.NoError(s.t, err)
	return token
}

func (s *upgradeScene) user(externalID string) *apptest.Client {
	c := s.server.User(externalID)
	c.Token = s.lastingToken(externalID)
	return c
}

func (s *upgradeScene) addUsers() {
	signedUp := s.server.Anonymous().Must(`mutation { signUp(input: {handle: "ada", password: "a generated password"}) { token user { id } } }`)
	s.ada = s.server.WithToken(signedUp.Get("signUp.token").String())
	s.ada.ID = signedUp.Get("signUp.user.id").String()
	s.server.Exec(s.t, `UPDATE sessions SET expires_ms = expires_ms + $1`, upgradeCentury.Milliseconds())
	s.ada.Must(`mutation { updateProfile(input: {name: "Ada", bio: "Generated", avatarUrl: "https://example.com/ada.png"}) { user { id } } }`)
	s.bo, s.muted, s.blocked, s.private, s.deleted = s.user("bo"), s.user("muted"), s.user("blocked"), s.user("private"), s.user("deleted")
	s.service = s.server.WithToken(s.lastingToken(""))
}

func (s *upgradeScene) addPostsAndFollows() {
	file := filepath.Join(s.t.TempDir(), "blogs.csv")
	require.NoError(s.t, os.WriteFile(file, []byte("id,author,title,content,created_at\n1,bo,Imported,Text,2020-01-02T03:04:05Z\n"), 0o600))
	status, output := s.server.Run("import", "blogs", file)
	require.Zero(s.t, status, output)

	s.blog, s.question = s.ada.Must(upgradeKeyedBlog).Get("publishBlog.blog.id").String(), s.bo.Question("Why?")
	for _, target := range []string{s.bo.ID, s.muted.ID, s.deleted.ID, s.question} {
		s.ada.Act("follow", target)
	}
	s.bo.Act("follow", s.ada.ID)
	s.bo.Act("like", s.blog)
	s.server.Work()
	s.ada.Must(`mutation { markNotificationsRead { viewer { id } } }`)
	s.ada.Must(`mutation($cursor: String!) { markFeedSeen(cursor: $cursor) { user { id } } }`, vars{"cursor": s.ada.Feed(nil).Cursors[0]})
	s.ada.Act("mute", s.muted.ID)
	s.ada.Act("block", s.blocked.ID)
	s.muted.Blog("muted")
	s.deleted.Blog("deleted")
	s.deleted.Act("follow", s.ada.ID)
	s.deleted.Act("like", s.question)

	// Ada follows Bo, so she would be offered both of these.
	dismissed, suggested := s.user("dismissed"), s.user("suggested")
	s.bo.Act("follow", dismissed.ID)
	s.bo.Act("follow", suggested.ID)
	s.ada.Must(`mutation($id: ID!) { dismissSuggestion(userId: $id) { changed } }`, vars{"id": dismissed.ID})
}

func (s *upgradeScene) addTopics() {
	s.ada.Act("follow", s.server.Topic("kept"))
	s.bo.Act("follow", s.server.Topic("removed"))
	for _, id := range []string{"synced", "unsynced"} {
		s.service.Must(apptest.UpsertPostQuery, vars{"post": vars{
			"kind": "BLOG", "externalId": id, "authorExternalId": "suggested", "content": id, "topicExternalIds": []string{"kept", "removed"},
		}})
	}
	s.service.Must(apptest.RemoveQuery, vars{"target": vars{"blog": "unsynced"}})
}

func (s *upgradeScene) addThreadsAndReposts() {
	comment := s.bo.Must(apptest.ReplyQuery, vars{"on": s.blog, "mentions": []string{s.muted.ID}}).Get("it.post.id").String()
	s.bo.Must(`mutation($id: ID!) { editPost(input: {id: $id, content: "edited", mentionIds: []}) { post { id } } }`, vars{"id": comment})
	s.ada.Reply(s.blog, comment, s.private.ID)
	s.bo.Act("repost", s.user("suggested").Blog("reposted"))
}

func (s *upgradeScene) addPrivateAccounts() {
	gone := s.user("private and deleted")
	for _, author := range []*apptest.Client{s.private, gone} {
		author.SetPrivate(true)
		s.bo.Act("follow", author.ID)
		s.server.Work()
		author.Act("acceptFollowRequest", s.bo.ID)
		blog := author.Blog("for followers")
		s.restricted = append(s.restricted, blog, s.bo.Comment(blog, "under a private post"))
	}
	s.ada.Act("follow", s.private.ID) // This request stays open.
	gone.Must(`mutation { deleteAccount { deletedId } }`)
}

func (s *upgradeScene) addModeration() {
	hidden, suspended := s.bo.Blog("hidden"), s.user("suspended")
	s.ada.Act("follow", suspended.ID)
	s.restricted = append(s.restricted, hidden, s.muted.Comment(hidden, "under a hidden post"), suspended.Blog("by a suspended user"))
	for _, target := range []string{hidden, suspended.ID} {
		s.ada.Must(`mutation($id: ID!) { report(targetId: $id, reason: "Generated") { changed } }`, vars{"id": target})
	}
	s.server.Work()
	s.server.Hide(hidden, true)
	s.server.Suspend(suspended.ID, true)
	s.muted.Must(`mutation($id: ID!) { report(targetId: $id, reason: "Still open") { changed } }`, vars{"id": s.question})
}

// addPendingJobs leaves a job of each kind in the queue.
func (s *upgradeScene) addPendingJobs() {
	// The question only claims to have too many followers for its deletion to remove them at once.
	popular := s.bo.Question("Popular?")
	s.ada.Act("follow", popular)
	s.server.Work()
	s.server.Exec(s.t, `UPDATE posts SET follower_count = $1 WHERE id = $2`, 10_001, apptest.Number(popular))

	// This job becomes the rest of a large fan-out.
	s.bo.Blog("half delivered")
	s.server.Exec(s.t, `UPDATE river_job SET queue = 'bulk', args = args || jsonb_build_object('resume', $1::jsonb)`, social.Top())
	s.queueWebhooks()

	s.bo.Act("deletePost", popular)
	s.ada.Reply(s.question, s.private.Comment(s.question, "undelivered"), s.muted.ID)
	s.muted.Act("follow", s.private.ID)
	s.private.Act("acceptFollowRequest", s.muted.ID)
	s.ada.Act("like", s.question)
	s.ada.Act("repost", s.question)
	s.muted.Act("follow", s.bo.ID)
	s.service.Must(apptest.RemoveQuery, vars{"target": vars{"topic": "removed"}})
	s.deleted.Must(`mutation { deleteAccount { deletedId } }`)
}

// queueWebhooks numbers the events so far and queues their webhooks, as a worker would.
func (s *upgradeScene) queueWebhooks() {
	ctx, stop := context.WithCancel(s.t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		s.server.App.EventLog.Run(ctx)
	}()
	apptest.Eventually(s.t, "webhooks are queued", func() bool { return s.server.Count(s.t, `river_job WHERE kind = 'webhook'`) > 0 })
	stop()
	<-stopped
}

// sightQuery asks for each of the restricted posts.
func (s *upgradeScene) sightQuery() string {
	var fields strings.Builder
	for _, id := range s.restricted {
		fmt.Fprintf(&fields, `%s: node(id: %q) { ... on Post { content isHidden author { id isPrivate isSuspended } } } `, id, id)
	}
	return "{ " + fields.String() + "}"
}
