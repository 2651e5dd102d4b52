package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const syncQuery = `mutation($changes: [Change!]!) { sync(changes: $changes) { changed error { code field } } }`

// syncAll sends changes, and returns for each "true", "false", or its error's code and field.
func syncAll(s *apptest.Server, changes ...vars) (results []string) {
	for _, result := range s.Service().Must(syncQuery, vars{"changes": changes}).Get("sync").Array() {
		if code := result.Get("error.code").String(); code != "" {
			results = append(results, strings.TrimSpace(code+" "+result.Get("error.field").String()))
		} else {
			results = append(results, result.Get("changed").Raw)
		}
	}
	return results
}

func merged(base vars, more []vars) vars {
	for _, fields := range more {
		maps.Copy(base, fields)
	}
	return base
}

func userChange(id string, input vars, more ...vars) vars {
	return vars{"user": merged(vars{"externalId": id, "input": input}, more)}
}

func blogChange(id, author string, more ...vars) vars {
	return vars{"post": merged(vars{"kind": "BLOG", "externalId": id, "authorExternalId": author, "content": "text"}, more)}
}

func relationChange(kind, user string, target vars, on bool, more ...vars) vars {
	return vars{"relation": merged(vars{"kind": kind, "userExternalId": user, "target": target, "on": on}, more)}
}

// day returns a time in January 2020.
func day(n int) string { return fmt.Sprintf("2020-01-%02dT00:00:00Z", n) }

func TestSyncAppliesChangesInOrderAndGivesEachItsResult(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	ada, b1 := vars{"user": "ada"}, vars{"blog": "b1"}
	var changes []vars
	var want []string
	for _, step := range []struct {
		change vars
		want   string
	}{
		{blogChange("b1", "ada"), "NOT_FOUND"},
		{userChange("ada", vars{"handle": "ada"}), "true"},
		{userChange("copycat", vars{"handle": "ADA"}), "CONFLICT handle"},
		{userChange("bob", vars{"isPrivate": true}), "true"},
		{userChange("bob", vars{"handle": "ada"}), "CONFLICT handle"},
		{userChange("cy", vars{"avatarUrl": "none"}), "BAD_USER_INPUT avatarUrl"},
		{relationChange("LIKE", "bob", b1, true), "NOT_FOUND"},
		{blogChange("b1", "ada", vars{"topicExternalIds": []string{"shop"}, "imageUrls": []string{`https://example.com/"a",{b}\`}}), "true"},
		{blogChange("b2", "ada", vars{"mentionExternalIds": []string{"cy"}}), "NOT_FOUND"},
		{blogChange("b1", "bob"), "CONFLICT authorExternalId"},
		{blogChange("c1", "bob", vars{"kind": "COMMENT", "subject": b1}), "true"},
		{blogChange("c2", "ada", vars{"kind": "COMMENT", "subject": b1, "replyTo": vars{"comment": "c1"}}), "true"},
		{relationChange("LIKE", "bob", b1, true), "true"},
		{relationChange("LIKE", "bob", b1, true), "false"},
		{relationChange("LIKE", "bob", b1, false), "true"},
		{relationChange("LIKE", "bob", ada, true), "BAD_USER_INPUT target"},
		{relationChange("FOLLOW", "cy", ada, true), "NOT_FOUND"},
		{relationChange("FOLLOW", "ada", ada, true), "BAD_USER_INPUT target"},
		{relationChange("FOLLOW_REQUEST", "ada", vars{"user": "bob"}, true), "true"},
		{relationChange("FOLLOW", "ada", vars{"user": "bob"}, true), "true"},
		{relationChange("FOLLOW_REQUEST", "ada", vars{"user": "bob"}, true), "false"},
		{relationChange("REPOST", "bob", b1, true), "true"},
		{relationChange("MUTE", "bob", ada, true), "true"},
		{relationChange("BLOCK", "bob", ada, true), "true"},
		{relationChange("FOLLOW", "ada", vars{"user": "bob"}, true), "FORBIDDEN"},
		{vars{"hide": vars{"target": vars{"comment": "c2"}, "on": true}}, "true"},
		{relationChange("REPOST", "ada", vars{"comment": "c2"}, true), "FORBIDDEN"},
		{vars{"hide": vars{"target": vars{"topic": "shop"}, "on": true}}, "BAD_USER_INPUT target"},
		{vars{}, "BAD_USER_INPUT changes"},
		{vars{"remove": ada, "hide": vars{"target": ada, "on": true}}, "BAD_USER_INPUT changes"},
		{vars{"remove": vars{"user": "gone"}}, "true"},
		{userChange("gone", vars{}), "false"},
		{blogChange("orphan", "gone"), "false"},
		{blogChange("c3", "ada", vars{"kind": "COMMENT", "subject": vars{"blog": "orphan"}}), "false"},
		{relationChange("LIKE", "ada", vars{"comment": "c3"}, true), "false"},
		{userChange("gone", vars{}, vars{"restore": true}), "true"},
		{blogChange("orphan", "gone"), "false"},
		{vars{"remove": vars{"topic": "shop"}}, "true"},
		{vars{"topic": vars{"externalId": "shop", "input": vars{}}}, "false"},
	} {
		changes, want = append(changes, step.change), append(want, step.want)
	}
	assert.Equal(t, want, syncAll(s, changes...))
	assert.Equal(t, []string{`https://example.com/"a",{b}\`}, s.Column(t, `SELECT unnest(image_urls) FROM posts`))
	assert.Equal(t, strings.Fields(`USER_CREATED USER_CREATED POST_CREATED POST_CREATED POST_CREATED LIKED UNLIKED FOLLOW_REQUESTED FOLLOWED
		REPOSTED BLOCKED UNFOLLOWED POST_EDITED USER_CREATED`), s.Column(t, `SELECT kind FROM unnumbered_events WHERE by_service ORDER BY position`))

	// A comment outlives its subject, and can still be edited.
	assert.Equal(t, []string{"true", "true"}, syncAll(s, vars{"remove": b1}, blogChange("c1", "bob", vars{"kind": "COMMENT", "subject": b1, "content": "new"})))
	requireRefused(t, s.User("ada").Do(syncQuery, vars{"changes": changes}), "FORBIDDEN", "")
	requireRefused(t, s.Service().Do(syncQuery, vars{"changes": slices.Repeat(changes[:1], 1001)}), "BAD_USER_INPUT", "changes")
	s.Work()
	requireCheckPasses(t, s.Storage)
}

func TestAMixedSyncTakesFewStatements(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, append(faultNoTimeouts, "--no-workers")...)
	reader := s.User("reader")
	syncAll(s, relationChange("FOLLOW", "reader", vars{"topic": "shop"}, true))
	s.Warm(reader, nil)
	var changes []vars
	for i := range 250 {
		id, dated := fmt.Sprint(i), vars{"asOf": day(1)}
		changes = append(changes, userChange(id, vars{"name": id}, dated), blogChange(id, id, dated, vars{"topicExternalIds": []string{"shop"}}),
			relationChange("LIKE", "reader", vars{"blog": id}, true, dated), relationChange("FOLLOW", id, vars{"user": "reader"}, true, dated))
	}
	statements := s.Statements(func() { require.Equal(t, slices.Repeat([]string{"true"}, len(changes)), syncAll(s, changes...)) })
	assert.Less(t, len(statements), 60)
	assert.Equal(t, 3, s.Count(t, "river_job"))
	s.Work()
	assert.Zero(t, s.Count(t, "undelivered"))
	assert.Equal(t, s.Oracle(t, reader.ID), reader.Scroll("cursor", 100))
	requireCheckPasses(t, s.Storage)
}

func TestOrderDoesNotMatterBetweenASyncAndAnImport(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	load := func(kind, text string) string { return runTransfer(t, s.Storage, "import", kind, importFile(t, text)) }
	like := func(blog string, on bool, asOf int) vars {
		return relationChange("LIKE", "ada", vars{"blog": blog}, on, vars{"asOf": day(asOf)})
	}
	syncAll(s, userChange("ada", vars{"name": "New"}, vars{"asOf": day(5)}), vars{"remove": vars{"user": "gone"}},
		vars{"topic": vars{"externalId": "shop", "input": vars{"name": "New"}, "asOf": day(5)}})
	load("users", "id,name,is_private\nada,Old,true\n")
	load("topics", "id,name\nshop,Old\n")
	assert.Equal(t, []string{"New t", "New"}, s.Column(t, `SELECT concat_ws(' ', name, is_private) FROM users UNION ALL SELECT name FROM topics`))

	load("blogs", "id,author,content,created_at,edited_at\n1,ada,Edited,2020-01-01,2020-01-05\n2,ada,Two,,\n3,ada,Three,,\n4,ada,Four,,\norphan,gone,Text,,\n")
	assert.Contains(t, load("comments", "id,author,subject,content\nc,ada,orphan,Text\n"), "1 row naming something deleted")
	assert.Equal(t, []string{"false", "false"}, syncAll(s, blogChange("1", "ada", vars{"asOf": day(4)}), relationChange("LIKE", "ada", vars{"comment": "c"}, true)))

	syncAll(s, like("1", false, 5), like("2", false, 5))
	assert.Contains(t, load("likes", "user,blog_id,created_at\nada,1,2020-01-04\nada,2,2020-01-06\nada,3,2020-01-06\n"), "1 like that had been ended since")
	assert.Contains(t, load("likes", "user,blog_id\nada,1\nada,4\n"), "1 like that had been ended since")
	assert.Equal(t, []string{"false", "true"}, syncAll(s, like("3", false, 5), like("4", false, 5)))
	assert.Equal(t, []string{"id:2", "id:3"}, s.Column(t, `SELECT import_key FROM posts WHERE like_count = 1 ORDER BY 1`))
	requireCheckPasses(t, s.Storage)
}

func TestAnEndedRelationIsRememberedForThirtyDays(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	follow := func(target string, on bool, asOf int) apptest.Reply {
		return s.Service().Do(`mutation($target: String, $on: Boolean!, $asOf: DateTime) {
			it: setFollow(userExternalId: "ada", target: {user: $target}, on: $on, asOf: $asOf) { changed node { id } } }`,
			vars{"target": target, "on": on, "asOf": day(asOf)})
	}
	const aDay = 24 * time.Hour
	for target, age := range map[string]time.Duration{"old": 31 * aDay, "recent": 29 * aDay, "leaver": 0} {
		s.SetClock(t, time.Now().Add(-age).UnixMilli())
		requireSync(t, follow(target, false, 2), false, true)
		requireSync(t, follow(target, true, 1), false, true)
	}
	s.SetClock(t, time.Now().UnixMilli())
	syncAll(s, vars{"remove": vars{"user": "leaver"}})
	s.Start(t)
	apptest.Eventually(t, "the old one and the leaver's are forgotten", func() bool { return s.Count(t, "ended_pairs") == 1 })
	requireSync(t, follow("old", true, 1), true, true)
	requireSync(t, follow("recent", true, 1), false, true)
}

func TestAnOlderChangeDoesNotOpenAnAccountThatItsUserClosed(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	s.User("ada").SetPrivate(true)
	syncAll(s, userChange("ada", vars{"name": "Ada", "isPrivate": false}, vars{"asOf": day(1)}))
	assert.Equal(t, 1, s.Count(t, `users WHERE is_private AND name = 'Ada'`))
}

func TestPublishesShareTransactionsAndEachGetsItsOwnOutcome(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, append(faultNoTimeouts, "--no-workers")...)
	reader, fans := s.User("reader"), crowdOf(s, 20)
	post := reader.Blog("text")
	fans[0].Act("block", reader.ID)
	s.Work()
	var acts []crowdAct
	const comment = `mutation($id: ID!) { addComment(input: {subjectId: $id, content: "text", idempotencyKey: "key"}) { comment { id } } }`
	for _, fan := range append(fans, fans[1]) {
		acts = append(acts, crowdAct{by: fan, mutation: comment, id: post})
	}
	var ids []string
	statements := s.Statements(func() {
		for _, replies := range sendTogether(t, s, acts) {
			reply := <-replies
			ids = append(ids, reply.Code()+reply.Get("data.addComment.comment.id").String())
		}
	})
	assert.Equal(t, []string{"FORBIDDEN", ids[1]}, []string{ids[0], ids[len(fans)]})
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), len(fans))
	assert.Less(t, countContaining(statements, "INSERT INTO posts"), 4)
	s.Work()
	assert.Equal(t, len(fans)-1, s.Count(t, "notification_acts"))
	requireCheckPasses(t, s.Storage)
}

func TestTheLatestSuspensionHoldsWhereverTheDeletionFalls(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	for _, last := range []bool{true, false} {
		for _, order := range []string{"012", "021", "102", "120", "201", "210"} {
			name := fmt.Sprint(last, order)
			user := vars{"user": name}
			restore := vars{"user": vars{"externalId": name, "input": vars{}, "restore": true}}
			older := vars{"hide": vars{"target": user, "on": !last, "asOf": apptest.DateTime(1000)}}
			steps := []vars{older, {"hide": vars{"target": user, "on": last, "asOf": apptest.DateTime(2000)}}, {"remove": user}}
			syncAll(s, restore)
			for _, step := range order {
				syncAll(s, steps[step-'0'])
			}
			assert.Equal(t, []string{"true", "false"}, syncAll(s, restore, older), name)
			assert.Equal(t, last, s.Service().Must(`query($user: Reference!) { lookup(references: [$user]) { ... on User { isSuspended } } }`,
				vars{"user": user}).Get("lookup.0.isSuspended").Bool(), name)
		}
	}
}

func TestASyncedLikeWithAsOfAndNoReactionHasTheFirstInAnyOrder(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--reactions=like,love")
	s.User("fan")
	for _, order := range []string{"01", "10"} {
		blog := vars{"blog": order}
		steps := []vars{
			relationChange("LIKE", "fan", blog, true, vars{"reaction": "love", "asOf": apptest.DateTime(1000)}),
			relationChange("LIKE", "fan", blog, true, vars{"asOf": apptest.DateTime(2000)}),
		}
		syncAll(s, blogChange(order, "fan"), steps[order[0]-'0'], steps[order[1]-'0'])
		assert.JSONEq(t, `[{"reaction": "like", "count": 1}]`, s.Anonymous().Must(
			`query($blog: Reference!) { lookup(references: [$blog]) { ... on Blog { reactions { reaction count } } } }`, vars{"blog": blog}).Get("lookup.0.reactions").Raw)
	}
}

func TestALargeSyncOfLikesWaitsForNoOtherWriteToItsUsersAndNotifiesOfEach(t *testing.T) {
	t.Parallel()
	const blogs, fans = 4, 30
	s := apptest.Start(t)
	s.AwaitListeners(t, 1)
	owner := s.User("owner")
	var objects, likes []vars
	for fan := range fans {
		objects = append(objects, userChange(fmt.Sprint("fan", fan), vars{}))
	}
	for blog := range blogs {
		objects = append(objects, blogChange(fmt.Sprint(blog), "owner"))
		for fan := range fans {
			likes = append(likes, relationChange("LIKE", fmt.Sprint("fan", fan), vars{"blog": fmt.Sprint(blog)}, true))
		}
	}
	syncAll(s, objects...)
	events := owner.Subscribe(`subscription { notificationReceived { edge { node { id } } } }`, nil)

	defer faultHold(t, s.Storage, `SELECT FROM users FOR NO KEY UPDATE`)()
	require.Equal(t, slices.Repeat([]string{"true"}, len(likes)), syncAll(s, likes...))
	for told := map[string]bool{}; len(told) < blogs; {
		told[events.Next().Get("data.notificationReceived.edge.node.id").String()] = true
	}
	s.AwaitJobs(t)
	assert.Equal(t, "[30,30,30,30]", owner.Must(`{ notifications { nodes { actorCount } } }`).Get("notifications.nodes.#.actorCount").Raw)
}
