package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/test/apptest"
)

const groupQuery = `query($id: ID!) { group(id: $id) {
	name followerCount viewerIsFollowing viewerHasRequestedFollow viewerIsAdmin viewerCanPost
	followers { nodes { id } } admins { nodes { id } } bannedUsers { nodes { id } } posts { nodes { id } } pinnedPosts { id } } }`

func groupAs(viewer *apptest.Client, group string) gjson.Result {
	return viewer.Must(groupQuery, vars{"id": group}).Get("group")
}

func groupList(viewer *apptest.Client, group, list string) []string {
	return apptest.Strings(groupAs(viewer, group).Get(list + ".nodes.#.id"))
}

func TestAGroupsPostsReachItsMembersOnceEach(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"push", "pull"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			s := apptest.Start(t, "--no-workers", "--fanout", mode)
			admin, member, fan := s.User("admin"), s.User("member"), s.User("fan")
			group := admin.Group("club", false, member, fan)
			fan.Act("follow", admin.ID)
			s.Warm(member, nil)
			since := member.Feed(nil).StartCursor
			posts := newestFirst([]string{admin.Publish(vars{"groupId": group}), admin.Publish(vars{"groupId": group})})
			for range 2 { // before and after the fan-out
				assert.Equal(t, posts, member.Scroll("cursor", 1))
				assert.Equal(t, posts, fan.Scroll("after", 1))
				assert.Equal(t, posts, groupList(s.Anonymous(), group, "posts"))
				s.Work()
			}
			news, _ := member.CatchUp(since, 10)
			assert.ElementsMatch(t, posts, news)
			assert.Equal(t, group, member.Must(`{ feed { nodes { ... on Blog { group { id } } } } }`).Get("feed.nodes.0.group.id").String())

			member.Act("unfollow", group)
			assert.Empty(t, member.Feed(nil).IDs)
			requireCheckPasses(t, s.Storage)
		})
	}
}

func TestAPrivateGroupIsForItsMembers(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	admin, author, member, asker, fan := namedUser(s, "Admin"), s.User("author"), s.User("member"), namedUser(s, "Asker"), s.User("fan")
	group := admin.Group("Night owls", true, author, member)
	fan.Act("follow", author.ID)
	author.SetPrivate(true)
	blog := author.Publish(vars{"groupId": group})
	comment := member.Comment(blog, "text")
	admin.Switch("setPinned", blog, true)
	s.Work()
	admin.Must(`mutation { markNotificationsRead { viewer { id } } }`)
	viewers := map[string]*apptest.Client{"admin": admin, "author": author, "member": member, "asker": asker, "fan": fan, "nobody": s.Anonymous()}
	groupsOf := func(viewer *apptest.Client) []string {
		return apptest.Strings(viewer.Must(`query($id: ID!) { user(id: $id) { followees(kind: GROUP) { nodes { id } } } }`, vars{"id": member.ID}).Get("user.followees.nodes.#.id"))
	}

	assert.True(t, asker.Must(`mutation($id: ID!) { follow(targetId: $id) { requested } }`, vars{"id": group}).Get("follow.requested").Bool())
	assert.JSONEq(t, `{"name": "Night owls", "followerCount": 3, "viewerIsFollowing": false, "viewerHasRequestedFollow": true, "viewerIsAdmin": false, "viewerCanPost": false,
		"followers": {"nodes": []}, "admins": {"nodes": []}, "bannedUsers": null, "posts": {"nodes": []}, "pinnedPosts": []}`, groupAs(asker, group).Raw)
	assert.Equal(t, []string{"admin", "author", "member"}, whoSees(blog, viewers))
	assert.Equal(t, []string{"admin", "author", "member"}, whoSees(comment, viewers))
	assert.Empty(t, fan.Feed(nil).IDs)
	assert.Empty(t, groupsOf(asker))
	assert.Equal(t, group, asker.Must(`{ searchGroups(text: "owl") { id } }`).Get("searchGroups.0.id").String())
	requireRefused(t, asker.Do(apptest.PublishQuery, vars{"input": vars{"content": "text", "groupId": group}}), "FORBIDDEN", "")

	const requests = `query($id: ID) { followRequests(groupId: $id) { totalCount nodes { id } } }`
	requireRefused(t, member.Do(requests, vars{"id": group}), "FORBIDDEN", "")
	requireRefused(t, member.Do(apptest.ManageQuery("acceptFollowRequest"), vars{"group": group, "user": asker.ID}), "FORBIDDEN", "")
	assert.JSONEq(t, `{"totalCount": 1, "nodes": [{"id": "`+asker.ID+`"}]}`, admin.Must(requests, vars{"id": group}).Get("followRequests").Raw)
	s.Work()
	assert.Equal(t, []string{"Asker asked to join your group."}, unreadMessages(t, admin))
	assert.Equal(t, group, admin.Must(`{ notifications(unreadOnly: true) { nodes { subject { id } } } }`).Get("notifications.nodes.0.subject.id").String())

	assert.True(t, admin.Manage("acceptFollowRequest", group, asker.ID))
	s.Work()
	assert.Empty(t, unreadMessages(t, admin))
	assert.Equal(t, []string{"Admin accepted your request to join."}, unreadMessages(t, asker))
	assert.Equal(t, []string{blog}, asker.Feed(nil).IDs)
	assert.Equal(t, []string{group}, groupsOf(asker))
	assert.Len(t, groupList(asker, group, "followers"), 4)

	assert.True(t, s.Service().Manage("removeFollower", group, asker.ID))
	author.Act("unfollow", group)
	assert.Equal(t, []string{"admin", "author", "member"}, whoSees(blog, viewers), "a post stays when its author leaves")
	assert.Equal(t, []string{"admin", "author", "member"}, whoSees(comment, viewers))
	assert.Equal(t, []string{blog}, author.Feed(vars{"includeOwn": true}).IDs)
	assert.Empty(t, asker.Feed(nil).IDs)
	requireCheckPasses(t, s.Storage)
}

func TestABanEndsAMembershipAndKeepsTheUserOut(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	admin, second, pest := s.User("admin"), s.User("second"), s.User("pest")
	group := admin.Group("club", false, second, pest)
	blog, theirs := admin.Publish(vars{"groupId": group}), pest.Publish(vars{"groupId": group, "audience": "FOLLOWERS"})
	admin.Manage("promote", group, pest.ID)
	pest.Act("block", admin.ID)
	assert.Equal(t, []bool{true, false}, []bool{admin.Sees(theirs), second.Sees(theirs)}, "neither an audience nor a block hides a post from an admin")
	pest.Act("unblock", admin.ID)

	requireRefused(t, second.Do(apptest.ManageQuery("ban"), vars{"group": group, "user": pest.ID}), "FORBIDDEN", "")
	requireRefused(t, admin.Do(apptest.ManageQuery("ban"), vars{"group": group, "user": admin.ID}), "BAD_USER_INPUT", "userId")
	assert.Equal(t, []bool{true, false}, []bool{admin.Manage("ban", group, pest.ID), admin.Manage("ban", group, pest.ID)})
	assert.Equal(t, []string{second.ID, admin.ID}, groupList(admin, group, "followers"))
	assert.Equal(t, []string{admin.ID}, groupList(admin, group, "admins"))
	assert.Equal(t, []string{pest.ID}, groupList(admin, group, "bannedUsers"))
	assert.Equal(t, "null", groupAs(second, group).Get("bannedUsers").Raw)
	requireRefused(t, pest.Do(apptest.ActQuery("follow"), vars{"id": group}), "FORBIDDEN", "")
	requireRefused(t, pest.Do(apptest.ReplyQuery, vars{"on": blog}), "FORBIDDEN", "")
	assert.Equal(t, []string{"FORBIDDEN"}, syncAll(s, relationChange("FOLLOW", "pest", vars{"id": group}, true)))

	admin.Act("deletePost", theirs)
	assert.True(t, admin.Manage("unban", group, pest.ID))
	pest.Act("follow", group)
	assert.True(t, groupAs(pest, group).Get("viewerIsFollowing").Bool())
	requireCheckPasses(t, s.Storage)
}

func TestAGroupKeepsAnAdmin(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	founder, oldest, newest, outsider := s.User("founder"), s.User("oldest"), s.User("newest"), s.User("outsider")
	group := founder.Group("club", false, oldest, newest)
	requireRefused(t, founder.Do(apptest.ActQuery("unfollow"), vars{"id": group}), "FORBIDDEN", "")
	requireRefused(t, founder.Do(apptest.ManageQuery("demote"), vars{"group": group, "user": founder.ID}), "FORBIDDEN", "")
	requireRefused(t, founder.Do(apptest.ManageQuery("promote"), vars{"group": group, "user": outsider.ID}), "BAD_USER_INPUT", "userId")

	for range 10 { // Of two admins who leave at once, one stays.
		admins := []*apptest.Client{founder, newest}
		for _, admin := range admins {
			admin.Act("follow", group)
			s.Service().Manage("promote", group, admin.ID)
		}
		inParallel(t, 2, func(i int) (apptest.Reply, error) {
			return admins[i].Try(apptest.ActQuery("unfollow"), vars{"id": group})
		})
		require.Len(t, groupList(oldest, group, "admins"), 1)
	}

	s.Service().Act("deleteAccount", groupList(oldest, group, "admins")[0])
	s.Work()
	assert.Equal(t, []string{oldest.ID}, groupList(oldest, group, "admins"))
	oldest.Act("unfollow", group)                                                                // The last member may leave.
	syncAll(s, relationChange("ADMIN", "oldest", vars{"id": group}, true, vars{"asOf": day(1)})) // An older change does not bring the office back.
	assert.Zero(t, s.Count(t, "group_admins"))
	requireCheckPasses(t, s.Storage)
}

func TestOfAdminsWhoLeaveInOneBatchOneStays(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, append(faultNoTimeouts, "--no-workers")...)
	member, admins := s.User("member"), crowdOf(s, 8)
	group := admins[0].Group("club", false, append([]*apptest.Client{member}, admins[1:]...)...)
	var acts []crowdAct
	for _, admin := range admins {
		s.Service().Manage("promote", group, admin.ID)
		acts = append(acts, crowdAct{by: admin, mutation: "unfollow", id: group})
	}
	codes := map[string]int{}
	for _, reply := range sendTogether(t, s, acts) {
		codes[(<-reply).Code()]++
	}
	assert.Equal(t, map[string]int{"": len(admins) - 1, "FORBIDDEN": 1}, codes)
	assert.Len(t, groupList(member, group, "admins"), 1)
}

func TestOnlyAdminsEditAGroupAndPostWhereItSaysSo(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	admin, member := s.User("admin"), s.User("member")
	group := admin.Group("club", false, member)
	const edit = `mutation($id: ID!, $input: GroupInput!) { editGroup(id: $id, input: $input) { changed group { name description } } }`
	requireRefused(t, member.Do(edit, vars{"id": group, "input": vars{"name": "mine"}}), "FORBIDDEN", "")
	requireRefused(t, member.Do(apptest.ActQuery("deleteGroup"), vars{"id": group}), "FORBIDDEN", "")
	requireRefused(t, admin.Do(edit, vars{"id": group, "input": vars{"name": nil}}), "BAD_USER_INPUT", "name")
	requireRefused(t, admin.Do(apptest.CreateGroupQuery, vars{"private": false, "input": vars{"name": " "}}), "BAD_USER_INPUT", "name")
	requireRefused(t, s.Anonymous().Do(apptest.CreateGroupQuery, vars{"private": false, "input": vars{"name": "a"}}), "UNAUTHENTICATED", "")

	for _, only := range []bool{false, true} {
		assert.Equal(t, only, admin.Must(edit, vars{"id": group, "input": vars{"onlyAdminsPost": only}}).Get("editGroup.changed").Bool())
		for _, user := range []*apptest.Client{admin, member} {
			can := groupAs(user, group).Get("viewerCanPost").Bool()
			assert.Equal(t, user == admin || !only, can)
			assert.Equal(t, can, user.Do(apptest.PublishQuery, vars{"input": vars{"content": "text", "groupId": group}}).Code() == "")
		}
	}

	s.Exec(t, `UPDATE users SET admin_group_count = 100 WHERE id = $1`, apptest.Number(member.ID))
	requireRefused(t, member.Do(apptest.CreateGroupQuery, vars{"private": false, "input": vars{"name": "a"}}), "BAD_USER_INPUT", "input")
	requireRefused(t, admin.Do(apptest.ManageQuery("promote"), vars{"group": group, "user": member.ID}), "BAD_USER_INPUT", "userId")
	assert.Equal(t, 1, s.Count(t, "groups"))

	closed := s.Start(t, "--no-workers", "--service-only", "posts")
	requireRefused(t, admin.On(closed.Endpoint).Do(edit, vars{"id": group, "input": vars{"name": "new"}}), "FORBIDDEN", "")
	assert.False(t, groupAs(admin.On(closed.Endpoint), group).Get("viewerCanPost").Bool())
}

func TestDeletingAGroupTakesItsPostsAndRevealsNothing(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	admin, author, commenter := s.User("admin"), s.User("author"), s.User("commenter")
	viewers := map[string]*apptest.Client{"admin": admin, "author": author, "commenter": commenter, "nobody": s.Anonymous(), "service": s.Service()}
	for private, seenBy := range map[bool][]string{true: {"commenter", "service"}, false: {"admin", "author", "commenter", "nobody", "service"}} {
		group := admin.Group("club", private, author, commenter)
		blog := author.Publish(vars{"groupId": group})
		comment := commenter.Comment(blog, "text")
		commenter.Act("like", blog)
		commenter.Must(`mutation($id: ID!) { report(targetId: $id, reason: "spam") { changed } }`, vars{"id": group})
		assert.Contains(t, apptest.Strings(openReports(s).Get("#.target.id")), group)
		s.Work()

		admin.Act("deleteGroup", group)
		for range 2 { // before and after the job
			assert.Empty(t, whoSees(group, viewers))
			assert.Empty(t, whoSees(blog, viewers))
			assert.Equal(t, seenBy, whoSees(comment, viewers))
			assert.Empty(t, commenter.Feed(nil).IDs)
			assert.Zero(t, commenter.Must(`{ viewer { followeeCount(kind: GROUP) } }`).Get("viewer.followeeCount").Int())
			requireCheckPasses(t, s.Storage)
			s.Work()
		}
	}
	for _, rows := range []string{"posts WHERE kind = 'blog'", "follows", "likes", "group_admins", "uncleared", "topic_posts WHERE topic_id <> 0", "notifications"} {
		assert.Zero(t, s.Count(t, rows), rows)
	}
	assert.Equal(t, []string{"GROUP_CREATED", "GROUP_DELETED", "GROUP_CREATED", "GROUP_DELETED"}, eventsOf(s, "kind", "GROUP_CREATED", "GROUP_DELETED", "POST_DELETED"))
}

func groupChange(id string, private bool, more ...vars) vars {
	return vars{"group": merged(vars{"externalId": id, "isPrivate": private, "input": vars{}}, more)}
}

func TestSyncNeverMakesAGroupByNamingItNorMovesAPost(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	ada, g := s.User("ada"), vars{"group": "g"}
	var changes []vars
	var want []string
	for _, step := range []struct {
		change vars
		result string
	}{
		{blogChange("b", "ada", vars{"groupExternalId": "g"}), "NOT_FOUND"},
		{relationChange("FOLLOW", "ada", g, true), "NOT_FOUND"},
		{groupChange("g", true), "true"},
		{groupChange("g", true), "false"},
		{groupChange("g", false), "CONFLICT isPrivate"},
		{groupChange("h", false), "true"},
		{blogChange("b", "ada", vars{"groupExternalId": "g"}), "true"},
		{blogChange("b", "ada"), "false"},
		{blogChange("b", "ada", vars{"groupExternalId": "h"}), "CONFLICT groupExternalId"},
		{blogChange("c", "ada", vars{"kind": "COMMENT", "subject": vars{"blog": "b"}, "groupExternalId": "g"}), "BAD_USER_INPUT groupExternalId"},
		{relationChange("ADMIN", "ada", g, true), "true"},
		{relationChange("ADMIN", "ada", vars{"topic": "t"}, true), "BAD_USER_INPUT target"},
		{vars{"remove": vars{"group": "h"}}, "true"},
		{groupChange("h", false), "false"},
		{blogChange("late", "ada", vars{"groupExternalId": "h"}), "false"},
		{relationChange("LIKE", "ada", vars{"blog": "late"}, true), "false"},
		{groupChange("h", true, vars{"restore": true}), "true"},
	} {
		changes, want = append(changes, step.change), append(want, step.result)
	}
	assert.Equal(t, want, syncAll(s, changes...))
	assert.JSONEq(t, `{"name": "g", "viewerIsFollowing": true, "viewerIsAdmin": true, "posts": {"nodes": [{"externalId": "b"}]}}`,
		ada.Must(`{ group(externalId: "g") { name viewerIsFollowing viewerIsAdmin posts { nodes { externalId } } } }`).Get("group").Raw)
	assert.Equal(t, "null", s.Anonymous().Must(`{ lookup(references: [{blog: "b"}]) { id } }`).Get("lookup.0").Raw)
	assert.Equal(t, []string{"g", "h", "h"}, eventsOf(s, "subject.externalId", "GROUP_CREATED"))
}

func TestAnyShuffleOfAMembersHistoryEndsInTheSameStanding(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	syncAll(s, groupChange("g", true))
	random, target := rand.New(rand.NewPCG(1, 2)), vars{"group": "g"}
	for round := range 30 {
		// A history has only changes that were possible at their time.
		var member, admin, banned bool
		var history []func(user string) vars
		for len(history) < 6 {
			kind, on := []string{"FOLLOW", "ADMIN", "BAN"}[random.IntN(3)], random.IntN(3) > 0
			switch {
			case on && banned && kind != "BAN":
				continue
			case kind == "FOLLOW":
				member, admin = on, admin && on
			case kind == "ADMIN":
				member, admin = member || on, on
			default:
				banned, member, admin = on, member && !on, admin && !on
			}
			asOf := vars{"asOf": day(len(history) + 1)}
			history = append(history, func(user string) vars { return relationChange(kind, user, target, on, asOf) })
		}
		user := fmt.Sprint("user", round)
		changes := collect.Map(history, func(change func(string) vars) vars { return change(user) })
		random.Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
		id := apptest.Number(s.User(user).ID)
		syncAll(s, slices.Concat(changes, changes)...) // The repeat brings what a ban has refused meanwhile.
		holds := func(table, column string) bool { return s.Count(t, table+` WHERE `+column+` = $1`, id) == 1 }
		require.Equal(t, []bool{member, admin, banned}, []bool{holds("follows", "follower_id"), holds("group_admins", "user_id"), holds("group_bans", "user_id")}, changes)
	}
	requireCheckPasses(t, s.Storage)
}
