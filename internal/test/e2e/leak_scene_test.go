package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// leakSecret is a post or a user that only some may see.
type leakSecret struct {
	id, marker string
	seenBy     string // the names of those viewers, apart from the service
}

// leakEnded stands in seenBy for a post that counts as deleted, which not even the service sees.
const leakEnded = "ended"

// leakScene has every viewer as close as they can come to every secret: they followed, liked and
// bookmarked all of it, and were notified of it, while they could see it. It has no workers, so what has been
// deleted or has expired keeps its rows until a test calls finishJobs.
type leakScene struct {
	*apptest.Server
	viewers       map[string]*apptest.Client
	secrets       []leakSecret
	topic, public string
	group, pinned string // the private group, and its pinned post
}

// leakViewers are in an order in which no one's mutations let a later one see more.
var leakViewers = []string{"nobody", "stranger", "blocked", "requester", "removed", "follower", "talker", "blocker", "open", "owner", "service"}

// leakMembers are in the private group, whose admin is the owner. Of the others, the requester has left and asked
// to join again, the removed user is an ex-member, the blocked user is banned, and the stranger was never in it.
const leakMembers = "owner follower talker blocker"

// leakNotified are notified of each post in the secrets' topic. The secrets mention others.
var leakNotified = []string{"requester", "blocked", "open"}

// leakUsers are the viewers who have an account.
var leakUsers = leakViewers[1 : len(leakViewers)-1]

func newLeakScene(t *testing.T, flags ...string) *leakScene {
	s := &leakScene{Server: apptest.Start(t, append(flags, "--no-workers")...), viewers: map[string]*apptest.Client{}}
	for _, name := range leakUsers {
		s.viewers[name] = s.User(name)
	}
	s.viewers["nobody"], s.viewers["service"], s.topic = s.Anonymous(), s.Service(), s.Topic("topic")
	owner, open, talker, banned := s.viewers["owner"], s.viewers["open"], s.viewers["talker"], s.User("SECRET-banned")
	banned.Must(`mutation { updateProfile(input: {handle: "SECRET-banned"}) { user { id } } }`)
	syncAll(s.Server, userChange("SECRET-banned", vars{"metadata": vars{"text": "SECRET-banned"}}))
	s.secrets = append(s.secrets, leakSecret{id: banned.ID, marker: "SECRET-banned"})

	for _, name := range leakNotified {
		syncAll(s.Server, relationChange("FOLLOW", name, vars{"id": s.topic}, true, vars{"options": vars{"notify": true}}))
	}

	const followers = "owner follower talker"
	var hidden []string
	for _, kind := range []string{"BLOG", "QUESTION"} {
		s.plant("talker", "COMMENT", s.plant("owner", kind, "", followers), followers)
		s.plant("talker", "COMMENT", s.plant("SECRET-banned", kind, "", ""), "talker")
		hidden = append(hidden, s.plant("open", kind, "", "open"))
		s.plant("talker", "COMMENT", hidden[len(hidden)-1], "talker")
	}
	strangers := s.viewers["stranger"].Blog("public")
	s.public = strangers
	allButBlocked := strings.Replace(strings.Join(leakViewers, " "), "blocked", "", 1)
	s.plant("talker", "COMMENT", s.plant("blocker", "QUESTION", "", allButBlocked), allButBlocked)
	s.plant("blocker", "COMMENT", strangers, allButBlocked)
	deletions := s.plantUnderDeletions(banned)
	for _, parent := range []string{s.plant("SECRET-banned", "COMMENT", strangers, ""), s.plant("talker", "COMMENT", strangers, "talker")} {
		open.Reply(strangers, parent, banned.ID)
	}
	hidden = append(hidden, s.secrets[len(s.secrets)-1].id)
	narrow := s.plantAudiences(t)
	// Only this reposter brings some posts into feeds, where they would otherwise repeat themselves.
	for _, secret := range s.secrets[1:] {
		s.viewers["stranger"].Act("repost", secret.id)
	}
	banned.Act("repost", strangers)

	closeGroups := s.plantInGroups()
	for _, name := range append(slices.Clone(leakUsers), "SECRET-banned") {
		var changes []vars
		relate := func(kind, id string) { changes = append(changes, relationChange(kind, name, vars{"id": id}, true)) }
		for _, secret := range s.secrets[1:] {
			relate("LIKE", secret.id)
			if relate("BOOKMARK", secret.id); strings.HasPrefix(secret.id, "question") {
				relate("FOLLOW", secret.id)
			}
		}
		for _, target := range []string{open.ID, talker.ID, banned.ID, s.topic, s.viewers["stranger"].ID} {
			if target != cmp.Or(s.viewers[name], banned).ID && (target != s.topic || !slices.Contains(leakNotified, name)) {
				relate("FOLLOW", target)
			}
		}
		for batch := range slices.Chunk(changes, 100) {
			require.Equal(t, slices.Repeat([]string{"true"}, len(batch)), syncAll(s.Server, batch...))
		}
	}
	banned.Act("like", strangers)
	for _, name := range []string{"removed", "follower", "talker"} {
		s.viewers[name].Act("follow", owner.ID)
		s.viewers[name].Act("follow", s.viewers["blocker"].ID)
	}
	s.viewers["removed"].Act("mute", banned.ID)
	s.viewers["requester"].Act("block", banned.ID)
	const report = `mutation($id: ID!) { report(targetId: $id, reason: "spam") { changed } }`
	s.viewers["stranger"].Must(report, vars{"id": hidden[0]})
	s.Service().Must(report, vars{"id": hidden[0]})
	for _, secret := range s.secrets {
		if secret.seenBy == leakEnded {
			s.viewers["follower"].Must(report, vars{"id": secret.id})
		}
	}
	s.Work()
	require.Equal(t, len(leakNotified), s.Count(t, `notifications WHERE kind = 'posted'`))
	talker.Must(`mutation { setNotificationKindMuted(kind: REPOST, on: true) { user { id } } }`)
	t.Cleanup(func() { assert.NotContains(t, s.Log(), "level=ERROR") })

	s.restrict(hidden, banned)
	deletions()
	narrow()
	closeGroups()
	s.IndexPosts()
	return s
}

// finishJobs removes the rows of all that has been deleted or has expired.
func (s *leakScene) finishJobs(t *testing.T) {
	removeExpiredPosts(t, s.Server)
	s.Work()
}

// plantAudiences plants public posts, and returns the step that makes one for followers and one a draft, and has two expire.
func (s *leakScene) plantAudiences(t *testing.T) func() {
	const followers = "blocker follower talker"
	blocker, open := s.viewers["blocker"], s.viewers["open"]
	forFollowers, draft := s.plant("blocker", "QUESTION", "", followers), s.plant("open", "BLOG", "", "open")
	expired, expiredForFollowers := s.plant("open", "BLOG", "", leakEnded), s.plant("blocker", "QUESTION", "", leakEnded)
	s.plant("talker", "COMMENT", forFollowers, followers)
	s.plant("talker", "COMMENT", draft, "open talker")
	s.plant("talker", "COMMENT", expiredForFollowers, "talker")
	blocker.Switch("setPinned", forFollowers, true)
	open.Switch("setPinned", draft, true)
	open.Switch("setPinned", expired, true)
	return func() {
		blocker.Edit(forFollowers, vars{"audience": "FOLLOWERS"})
		blocker.Edit(expiredForFollowers, vars{"audience": "FOLLOWERS"})
		blocker.Act("removeFollower", s.viewers["removed"].ID)
		open.Edit(draft, vars{"audience": "AUTHOR"})
		expirePosts(t, s.Server, expired, expiredForFollowers)
	}
}

// plantInGroups plants posts in two private groups. It returns the step that leaves only leakMembers in one, and deletes the other.
func (s *leakScene) plantInGroups() func() {
	changes := []vars{groupChange("club", true), groupChange("doomed", true)}
	for _, group := range []vars{{"group": "club"}, {"group": "doomed"}} {
		for _, name := range strings.Fields(leakMembers + " requester removed blocked SECRET-banned") {
			changes = append(changes, relationChange("FOLLOW", name, group, true))
		}
		changes = append(changes, relationChange("ADMIN", "owner", group, true))
	}
	syncAll(s.Server, changes...)
	owner, inClub := s.viewers["owner"], vars{"groupExternalId": "club"}
	groups := apptest.Strings(owner.Must(`{ lookup(references: [{group: "club"}, {group: "doomed"}]) { id } }`).Get("lookup.#.id"))
	// The owner's account will be private, and the blocker does not follow it.
	s.group, s.pinned = groups[0], s.plant("owner", "QUESTION", "", leakMembers, inClub)
	owner.Switch("setPinned", s.pinned, true)
	s.plant("talker", "COMMENT", s.pinned, leakMembers)
	s.plant("removed", "BLOG", "", leakMembers+" removed", inClub)
	s.plant("talker", "COMMENT", s.plant("follower", "QUESTION", "", leakEnded, vars{"groupExternalId": "doomed"}), "talker")
	return func() {
		s.viewers["requester"].Act("unfollow", s.group)
		s.viewers["requester"].Act("follow", s.group)
		owner.Manage("removeFollower", s.group, s.viewers["removed"].ID)
		owner.Manage("ban", s.group, s.viewers["blocked"].ID)
		owner.Act("deleteGroup", groups[1])
	}
}

// plantUnderDeletions plants a comment under a post for each way in which that can go out of sight and
// then be deleted. It returns the step that does both.
func (s *leakScene) plantUnderDeletions(banned *apptest.Client) func() {
	commented := func(author *apptest.Client) string {
		post := author.Blog("to be deleted")
		s.plant("talker", "COMMENT", post, "talker")
		return post
	}
	hider, leavers := s.User("hider"), []*apptest.Client{s.User("private leaver"), s.User("suspended leaver"), s.User("blocking leaver")}
	for _, leaver := range leavers {
		commented(leaver)
	}
	hidden, hiddenOfLeaver, private, suspended := commented(s.viewers["open"]), commented(hider), commented(s.viewers["owner"]), commented(banned)
	return func() {
		s.Hide(hidden, true)
		s.Hide(hiddenOfLeaver, true)
		leavers[0].SetPrivate(true)
		s.Suspend(leavers[1].ID, true)
		leavers[2].Act("block", s.viewers["blocked"].ID)
		for _, post := range []string{hidden, private, suspended} {
			s.Service().Act("deletePost", post)
		}
		for _, leaver := range append(leavers, hider) {
			leaver.Must(deleteMyAccount)
		}
	}
}

// plant has a service sync a post whose every text holds its marker.
func (s *leakScene) plant(author, kind, subject, seenBy string, more ...vars) string {
	marker := fmt.Sprintf("SECRET-%02d", len(s.secrets))
	post := vars{"kind": kind, "externalId": marker, "authorExternalId": author, "content": marker, "metadata": vars{"text": marker},
		"labels": []string{"secret", marker}, "mentionExternalIds": []string{"stranger", "removed", "follower"}}
	if kind != "QUESTION" {
		post["imageUrls"] = []string{"https://example.com/" + marker}
	}
	if kind == "COMMENT" {
		post["subject"] = vars{"id": subject}
	} else {
		post["title"], post["topicExternalIds"] = marker, []string{"topic"}
	}
	id := s.Service().Must(apptest.UpsertPostQuery, vars{"post": merged(post, more)}).Get("it.node.id").String()
	s.secrets = append(s.secrets, leakSecret{id: id, marker: marker, seenBy: seenBy})
	return id
}

// restrict closes it all, once the caches and windows hold what was public.
func (s *leakScene) restrict(hidden []string, banned *apptest.Client) {
	owner := s.viewers["owner"]
	for _, name := range leakUsers {
		s.Warm(s.viewers[name], vars{"first": 100})
	}
	owner.SetPrivate(true)
	s.viewers["blocker"].Act("block", s.viewers["blocked"].ID)
	owner.Act("removeFollower", s.viewers["removed"].ID)
	s.viewers["requester"].Act("follow", owner.ID)
	s.Suspend(banned.ID, true)
	for _, post := range hidden {
		s.Hide(post, true)
	}
}

func (secret leakSecret) isFor(viewer string) bool {
	return (viewer == "service" && secret.seenBy != leakEnded) || slices.Contains(strings.Fields(secret.seenBy), viewer)
}

// shown returns the markers of the secrets that a reply gives away, by their text or their id.
func (s *leakScene) shown(reply string) []string {
	markers := map[string]bool{}
	for _, secret := range s.secrets {
		if strings.Contains(reply, secret.marker) || strings.Contains(reply, `"`+secret.id+`"`) {
			markers[secret.marker] = true
		}
	}
	return slices.Sorted(maps.Keys(markers))
}

func (s *leakScene) allowed(viewer string) (markers []string) {
	for _, secret := range s.secrets {
		if secret.isFor(viewer) {
			markers = append(markers, secret.marker)
		}
	}
	return markers
}
