package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/test/apptest"
)

// leakSecret is a post or a user that only some may see.
type leakSecret struct {
	id, marker string
	seenBy     string // the names of those viewers, apart from the service
}

// leakScene has every viewer as close as they can come to every secret: they followed, liked and
// were notified of all of it while it was public.
type leakScene struct {
	*apptest.Server
	viewers       map[string]*apptest.Client
	secrets       []leakSecret
	topic, public string
}

// leakViewers are in an order in which no one's mutations let a later one see more.
var leakViewers = []string{"nobody", "stranger", "blocked", "requester", "removed", "follower", "talker", "blocker", "open", "owner", "service"}

// leakUsers are the viewers who have an account.
var leakUsers = leakViewers[1 : len(leakViewers)-1]

func newLeakScene(t *testing.T, flags ...string) *leakScene {
	s := &leakScene{Server: apptest.Start(t, flags...), viewers: map[string]*apptest.Client{}}
	var users []*apptest.Client
	for _, name := range leakUsers {
		s.viewers[name] = s.User(name)
		users = append(users, s.viewers[name])
	}
	s.viewers["nobody"], s.viewers["service"], s.topic = s.Anonymous(), s.Service(), s.Topic("topic")
	owner, open, talker, banned := s.viewers["owner"], s.viewers["open"], s.viewers["talker"], s.User("SECRET-banned")
	banned.Must(`mutation { updateProfile(input: {handle: "SECRET-banned"}) { user { id } } }`)
	s.secrets = append(s.secrets, leakSecret{id: banned.ID, marker: "SECRET-banned"})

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
	// Only this reposter brings some posts into feeds, where they would otherwise repeat themselves.
	for _, secret := range s.secrets[1:] {
		s.viewers["stranger"].Act("repost", secret.id)
	}
	banned.Act("repost", strangers)

	for _, user := range append(users, banned) {
		targets := []string{open.ID, talker.ID, banned.ID, s.topic, s.viewers["stranger"].ID}
		for _, secret := range s.secrets[1:] {
			user.Act("like", secret.id)
			if strings.HasPrefix(secret.id, "question") {
				targets = append(targets, secret.id)
			}
		}
		for _, target := range slices.DeleteFunc(targets, func(id string) bool { return id == user.ID }) {
			user.Act("follow", target)
		}
	}
	banned.Act("like", strangers)
	for _, name := range []string{"removed", "follower", "talker"} {
		s.viewers[name].Act("follow", owner.ID)
	}
	s.viewers["removed"].Act("mute", banned.ID)
	s.viewers["requester"].Act("block", banned.ID)
	s.viewers["stranger"].Must(`mutation($id: ID!) { report(targetId: $id, reason: "spam") { changed } }`, vars{"id": hidden[0]})
	s.AwaitJobs(t)
	t.Cleanup(func() { assert.NotContains(t, s.Log(), "level=ERROR") })

	s.restrict(hidden, banned)
	deletions()
	return s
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
func (s *leakScene) plant(author, kind, subject, seenBy string) string {
	marker := fmt.Sprintf("SECRET-%02d", len(s.secrets))
	post := vars{"kind": kind, "externalId": marker, "authorExternalId": author, "content": marker, "metadata": vars{"text": marker},
		"mentionExternalIds": []string{"stranger", "removed", "follower"}}
	if kind == "COMMENT" {
		post["subject"] = vars{"id": subject}
	} else {
		post["title"], post["topicExternalIds"] = marker, []string{"topic"}
	}
	id := s.Service().Must(apptest.UpsertPostQuery, vars{"post": post}).Get("it.node.id").String()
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
	return viewer == "service" || slices.Contains(strings.Fields(secret.seenBy), viewer)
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
