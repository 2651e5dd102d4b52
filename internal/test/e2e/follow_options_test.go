package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// optionsOf returns posts, comments, reposts and notify, or nothing if the client does not follow the source.
func optionsOf(c *apptest.Client, source string) string {
	return c.Must(`query($id: ID!) { node(id: $id) { ... on Followable { viewerFollowOptions { posts comments reposts notify } } } }`,
		vars{"id": source}).Get("node.viewerFollowOptions.[posts,comments,reposts,notify]").Raw
}

// postedTo returns the subject, the latest post and the message of each of the client's notifications.
func postedTo(c *apptest.Client) (found []string) {
	for _, n := range c.Must(`{ notifications { nodes { kind subject { id } post { id } message } } }`).Get("notifications.nodes").Array() {
		found = append(found, fmt.Sprint(n.Get("kind"), " ", n.Get("subject.id"), " ", n.Get("post.id"), " ", n.Get("message")))
	}
	return found
}

func TestOptionsBelongToAFollowAndEndWithIt(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--service-only=follows")
	reader, author := s.User("reader"), s.User("author")
	follow := func(on bool, more ...vars) []string {
		return syncAll(s, relationChange("FOLLOW", "reader", vars{"user": "author"}, on, more...))
	}
	requireRefused(t, reader.Do(apptest.FollowOptionsQuery, vars{"id": author.ID, "input": vars{"posts": false}}), "CONFLICT", "targetId")
	assert.Equal(t, "[]", optionsOf(reader, author.ID))

	follow(true)
	assert.Equal(t, "[true,true,true,false]", optionsOf(reader, author.ID))
	assert.True(t, reader.SetFollowOptions(author.ID, vars{"reposts": false}))
	assert.True(t, reader.SetFollowOptions(author.ID, vars{"notify": true, "posts": nil}))
	assert.False(t, reader.SetFollowOptions(author.ID, vars{"notify": true}))
	assert.Equal(t, []string{"false"}, follow(true, vars{"asOf": day(1)}))
	assert.Equal(t, "[true,true,false,true]", optionsOf(reader, author.ID), "a backend that gives no options keeps the user's")

	assert.Equal(t, []string{"true"}, follow(true, vars{"asOf": day(3), "options": vars{"comments": false}}))
	assert.Equal(t, []string{"false"}, follow(true, vars{"asOf": day(2), "options": vars{}}))
	assert.Equal(t, "[true,false,true,false]", optionsOf(reader, author.ID))
	assert.Equal(t, []string{"BAD_USER_INPUT options"}, syncAll(s, relationChange("MUTE", "reader", vars{"user": "author"}, true, vars{"options": vars{}})))

	follow(false)
	follow(true)
	assert.Equal(t, "[true,true,true,false]", optionsOf(reader, author.ID))
}

func TestAMemberWhoTurnsOffAPrivateGroupStillGetsItsPostsByFollowees(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, author := readerAndAuthor(s)
	other := s.User("other")
	group := author.Group("club", true, reader, other)
	byFollowee := author.Publish(vars{"groupId": group})
	other.Publish(vars{"groupId": group})
	reader.SetFollowOptions(group, vars{"posts": false})
	assert.Equal(t, []string{byFollowee}, reader.Feed(nil).IDs)
	assert.Equal(t, []string{byFollowee}, reader.Feed(vars{"kinds": []string{"BLOG"}}).IDs)
}

func TestALiveRepostIsNoRepeatOfOneThatIsTurnedOff(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	u := community(s, "reader off on author", "reader>off reader>on")
	u["reader"].SetFollowOptions(u["off"].ID, vars{"reposts": false})
	events := u["reader"].Subscribe(`subscription { feedEntryAdded(includeReposts: true) { edge { repost { by { id } } } } }`, nil)
	post := u["author"].Blog("text")
	u["off"].Act("repost", post)
	u["on"].Act("repost", post)
	assert.Equal(t, u["on"].ID, events.Next().Get("data.feedEntryAdded.edge.repost.by.id").String())
}

func TestPostedNotifiesOnceThoseWhoHaveThePostInTheirFeed(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	u := community(s, "author both topical mentioned hiding muting deaf plain", "both>author mentioned>author hiding>author muting>author deaf>author plain>author")
	author, topic := u["author"], s.Topic("topic")
	author.Must(`mutation { updateProfile(input: {name: "Author"}) { user { id } } }`)
	for _, name := range []string{"both", "topical", "author"} {
		u[name].Act("follow", topic)
		u[name].SetFollowOptions(topic, vars{"notify": true})
	}
	for _, name := range []string{"both", "mentioned", "hiding", "muting", "deaf"} {
		u[name].SetFollowOptions(author.ID, vars{"notify": true, "posts": name != "hiding"})
	}
	u["muting"].Act("mute", author.ID)
	u["deaf"].Must(`mutation { setNotificationKindMuted(kind: POSTED, on: true) { user { id } } }`)
	s.TakeJobs()

	first := author.Publish(vars{"topicIds": []string{topic}, "mentionIds": []string{u["mentioned"].ID}})
	author.Comment(first, "a comment notifies nobody")
	author.Publish(vars{"audience": "AUTHOR"})
	syncAll(s, blogChange("quiet", "author", vars{"quiet": true}))
	assert.Empty(t, postedTo(u["both"]), "it is no part of the publish")
	jobs := s.TakeJobs()
	s.RunJobs(jobs...)
	u["topical"].Must(`mutation { markNotificationsRead { viewer { id } } }`)
	s.RunJobs(jobs...)
	assert.Equal(t, []string{"POSTED " + author.ID + " " + first + " Author posted."}, postedTo(u["both"]))
	assert.Equal(t, []string{"POSTED " + topic + " " + first + " Author posted in a topic that you follow."}, postedTo(u["topical"]))
	assert.Equal(t, []string{"MENTION " + first + "  Author mentioned you in a blog."}, postedTo(u["mentioned"]))
	assert.Equal(t, 3, s.Count(t, "notification_acts"))
	notices := s.Service().Must(`{ events(first: 100) { nodes { notice { kind post { id } } } } }`).Get(`events.nodes.#(notice.kind=="POSTED")#.notice.post.id`)
	assert.Equal(t, []string{first, first}, apptest.Strings(notices))

	// Later posts join the unread notification, which falls back to an earlier one that is still in sight.
	second := author.Question("second")
	s.Work()
	assert.Equal(t, []string{"POSTED " + author.ID + " " + second + " Author posted."}, postedTo(u["both"]))
	author.Edit(second, vars{"audience": "AUTHOR"})
	assert.Equal(t, []string{"POSTED " + author.ID + " " + first + " Author posted."}, postedTo(u["both"]))
	author.Act("deletePost", first)
	assert.Empty(t, postedTo(u["both"]))
	assert.Equal(t, "0", u["both"].Must(`{ viewer { unreadNotificationCount } }`).Get("viewer.unreadNotificationCount").Raw)

	s.Service().Must(apptest.RemoveQuery, vars{"target": vars{"id": topic}})
	author.Must(deleteMyAccount)
	s.Work()
	assert.Zero(t, s.Count(t, "notifications")+s.Count(t, "follow_options")+s.Count(t, "posts_to_notify_of"))
	requireCheckPasses(t, s.Storage)
}

func TestManyFollowersAreNotifiedInStepsAndSurviveAMove(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	const fans = 450
	rows := "follower,followee,show_reposts,notify\n"
	for i := range fans {
		rows += fmt.Sprintf("fan-%d,star,no,yes\n", i)
	}
	runTransfer(t, s.Storage, "import", "follows", importFile(t, rows+"plain,star,,\n"))
	runTransfer(t, s.Storage, "import", "blogs", importFile(t, "id,author,content,labels\nold,star,Imported words,run;lang:de\n"))
	star := s.User("star")
	post := star.Blog("text")
	require.Equal(t, []string{"bulk"}, s.Column(t, `SELECT queue FROM river_job WHERE kind = 'notify_followers'`))

	dir := filepath.Join(t.TempDir(), "export")
	runTransfer(t, s.Storage, "export", dir)
	moved := apptest.Start(t, "--no-workers")
	runTransfer(t, moved.Storage, "import", "all", dir)
	moved.Work()
	moved.IndexPosts()
	fan := moved.User("fan-0")
	assert.Equal(t, "[true,true,false,true]", optionsOf(fan, star.ID))
	assert.Equal(t, `["run","lang:de"]`, fan.Must(`{ searchPosts(text: "imported", filter: {labels: ["run"]}) { nodes { labels } } }`).Get("searchPosts.nodes.0.labels").Raw)
	assert.Equal(t, fans, moved.Count(t, "notification_acts"))
	assert.Len(t, postedTo(fan), 1)

	star.On(moved.Endpoint).Act("deletePost", post)
	assert.Positive(t, moved.Count(t, "notification_acts"), "a job clears most of them")
	assert.Empty(t, postedTo(moved.User(fmt.Sprint("fan-", fans-1))))
	moved.Work()
	assert.Zero(t, moved.Count(t, "notification_acts"))
	requireCheckPasses(t, moved.Storage)
}
