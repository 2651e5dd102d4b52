package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestReports(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	service, spammer, ada, bob := s.Service(), s.User("spammer"), s.User("ada"), s.User("bob")
	blog := spammer.Blog("buy")
	const report = `mutation($id: ID!, $why: String!) { report(targetId: $id, reason: $why) { changed } }`
	reports := func(after string) (string, string, string) {
		page := service.Must(`query($after: String) { reports(first: 1, after: $after) { pageInfo { endCursor }
			nodes { id target { id } reporterCount complaints { reason reporter { id } } none: complaints(first: 0) { reason } } } }`, vars{"after": after}).Get("reports")
		return page.Get("nodes.0.[target.id,reporterCount,complaints.#.reason,complaints.#.reporter.id,none.#]").Raw,
			page.Get("nodes.0.id").String(), page.Get("pageInfo.endCursor").String()
	}

	for i, c := range []struct {
		by      *apptest.Client
		id, why string
		changed bool
	}{{ada, blog, "it's spam?", true}, {ada, blog, "again", false}, {ada, spammer.ID, "a bot", true}, {bob, blog, "spam", true}} {
		s.SetClock(t, int64(i+1))
		assert.Equal(t, c.changed, c.by.Must(report, vars{"id": c.id, "why": c.why}).Get("report.changed").Bool())
	}
	first, id, cursor := reports("")
	assert.JSONEq(t, `["`+blog+`", 2, ["spam", "it's spam?"], ["`+bob.ID+`", "`+ada.ID+`"], 0]`, first)
	second, _, _ := reports(cursor)
	assert.JSONEq(t, `["`+spammer.ID+`", 1, ["a bot"], ["`+ada.ID+`"], 0]`, second)

	requireRefused(t, ada.Do(report, vars{"id": blog, "why": " "}), "BAD_USER_INPUT", "reason")
	requireRefused(t, ada.Do(report, vars{"id": blog, "why": strings.Repeat("x", 1001)}), "BAD_USER_INPUT", "reason")
	requireRefused(t, ada.Do(report, vars{"id": id, "why": "a report is no target"}), "NOT_FOUND", "")
	requireRefused(t, ada.Do(`{ reports { nodes { id } } }`), "FORBIDDEN", "")
	const closeReport = `mutation($id: ID!) { closeReport(id: $id) { changed } }`
	requireRefused(t, ada.Do(closeReport, vars{"id": id}), "FORBIDDEN", "")
	requireRefused(t, service.Do(closeReport, vars{"id": "report_999"}), "NOT_FOUND", "")

	bob.Must(deleteMyAccount)
	s.Work()
	first, _, _ = reports("")
	assert.JSONEq(t, `["`+blog+`", 1, ["it's spam?"], ["`+ada.ID+`"], 0]`, first)
	for _, changed := range []bool{true, false} {
		assert.Equal(t, changed, service.Must(closeReport, vars{"id": id}).Get("closeReport.changed").Bool())
	}
	assert.True(t, ada.Must(report, vars{"id": blog, "why": "still"}).Get("report.changed").Bool())
	requireCheckPasses(t, s.Storage)

	spammer.Must(deleteMyAccount)
	_, id, _ = reports("")
	assert.Empty(t, id)
	s.Work()
	assert.Zero(t, s.Count(t, "reports")+s.Count(t, "complaints"))
}

func TestASuspendedUser(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, withJWT := readerAndAuthor(s)
	blog := withJWT.Blog("text")
	const signIn = `mutation { it: signIn(handle: "ada", password: "a password") { token user { id } } }`
	signedUp := s.Anonymous().Must(`mutation { it: signUp(input: {handle: "ada", password: "a password"}) { token user { id } } }`)
	withSession := s.WithToken(signedUp.Get("it.token").String())
	withSession.ID = signedUp.Get("it.user.id").String()

	const subscription = `subscription { feedEntryAdded { edge { cursor } } }`
	for _, user := range []*apptest.Client{withJWT, withSession} {
		events := user.Subscribe(subscription, nil)
		s.Suspend(user.ID, true)
		events.AwaitEnd()
		assert.Equal(t, "FORBIDDEN", user.Subscribe(subscription, nil).Next().Code())
		requireRefused(t, user.Do(apptest.BlogQuery, vars{"text": "text"}), "FORBIDDEN", "")
		requireRefused(t, user.Do(`{ posts { nodes { id } } }`), "FORBIDDEN", "")
		reply := user.Do(`{ viewer { isSuspended } feed { minTime } }`)
		assert.JSONEq(t, `{"viewer": {"isSuspended": true}, "feed": null}`, reply.Get("data").Raw)
	}
	assert.Empty(t, reader.Feed(nil).IDs)
	assert.JSONEq(t, `{"followeeCount": 1, "followees": {"nodes": []}}`, reader.Must(`{ viewer { followeeCount followees { nodes { id } } } }`).Get("viewer").Raw)
	requireSync(t, s.Service().Do(apptest.SetFollowQuery, vars{"user": "late", "target": vars{"id": withJWT.ID}}), true, true)

	s.Suspend(withJWT.ID, false)
	assert.Equal(t, []string{blog}, reader.Feed(nil).IDs)
	withJWT.Blog("back")
	withSession.Must(`mutation { signOut { revoked } }`)
	s.WithToken(s.Anonymous().Must(signIn).Get("it.token").String()).Must(deleteMyAccount)
}

func TestRemoveCommentAndWithoutMuted(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	owner, rude, polite := s.User("owner"), s.User("rude"), s.User("polite")
	blog := owner.Blog("text")
	bad, good := rude.Comment(blog, "text"), polite.Comment(blog, "text")
	polite.Act("block", rude.ID)
	lists := polite.Must(`query($id: ID!) { posts(kinds: [COMMENT], withoutMuted: true) { nodes { id } }
		blog(id: $id) { all: comments { nodes { id } } comments(withoutMuted: true) { nodes { id } } } }`, vars{"id": blog})
	assert.Equal(t, []string{good}, apptest.Strings(lists.Get("posts.nodes.#.id")))
	assert.Equal(t, []string{good}, apptest.Strings(lists.Get("blog.comments.nodes.#.id")))
	assert.Equal(t, []string{good, bad}, apptest.Strings(lists.Get("blog.all.nodes.#.id")))

	requireRefused(t, polite.Do(apptest.ActQuery("removeComment"), vars{"id": bad}), "FORBIDDEN", "")
	requireRefused(t, owner.Do(apptest.ActQuery("removeComment"), vars{"id": blog}), "NOT_FOUND", "")
	require.JSONEq(t, `{"deletedId": "`+bad+`", "subject": {"commentCount": 1}}`,
		owner.Must(`mutation($id: ID!) { removeComment(id: $id) { deletedId subject { commentCount } } }`, vars{"id": bad}).Get("removeComment").Raw)
	requireCheckPasses(t, s.Storage)
}
