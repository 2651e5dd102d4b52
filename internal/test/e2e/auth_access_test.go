package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/test/apptest"
)

// What a caller gets: something, nothing (null, false or an empty list), or an error.
const (
	accessGranted   = "granted"
	accessNothing   = "nothing"
	accessSignIn    = "UNAUTHENTICATED"
	accessForbidden = "FORBIDDEN"
)

// accessRule is one operation, and what it gives to nobody, a stranger, the owner and a service.
// Its text may name the owner's $user, $handle, $externalId, $post and $notification, a $peer, and that one's $comment.
type accessRule struct {
	field, text string
	path        string // to the value that counts; by default the field itself
	want        [4]string
}

func accessRules() (mutations, reads []accessRule) {
	const granted, nothing, signIn, forbidden = accessGranted, accessNothing, accessSignIn, accessForbidden
	var (
		anyone          = [4]string{granted, granted, granted, granted}
		anyUser         = [4]string{signIn, granted, granted, forbidden}
		anyToken        = [4]string{signIn, granted, granted, granted}
		service         = [4]string{signIn, forbidden, forbidden, granted}
		ownOrAdmin      = [4]string{signIn, forbidden, granted, granted}
		ownList         = [4]string{signIn, nothing, granted, forbidden}
		ownerAlone      = [4]string{nothing, nothing, granted, nothing}
		ownerAndService = [4]string{nothing, nothing, granted, granted}
		anyResponse     = ` { __typename }`
	)
	mutations = []accessRule{
		{"signUp", `(input: {handle: "new-$handle", password: "a password"})` + anyResponse, "", anyone},
		{"signIn", `(handle: "known", password: "a password")` + anyResponse, "", anyone},
		{"signOut", ` { revoked }`, "signOut.revoked", [4]string{signIn, nothing, granted, nothing}},
		{"changePassword", `(current: "a password", new: "another one")` + anyResponse, "", [4]string{signIn, "INVALID_CREDENTIALS", granted, forbidden}},
		{"updateProfile", `(input: {bio: "b"})` + anyResponse, "", anyUser},
		{"upsertUser", `(externalId: "$externalId", input: {bio: "b"})` + anyResponse, "", service},
		{"deleteAccount", `(userId: "$user")` + anyResponse, "", ownOrAdmin},
		{"deleteAccount", anyResponse, "", [4]string{signIn, granted, granted, "BAD_USER_INPUT"}},
		{"follow", `(targetId: "$peer")` + anyResponse, "", anyUser},
		{"unfollow", `(targetId: "$peer")` + anyResponse, "", anyUser},
		{"setFollowOptions", `(targetId: "$peer", input: {notify: true})` + anyResponse, "", [4]string{signIn, "CONFLICT", "CONFLICT", forbidden}},
		{"mute", `(userId: "$peer")` + anyResponse, "", anyUser},
		{"unmute", `(userId: "$peer")` + anyResponse, "", anyUser},
		{"block", `(userId: "$peer")` + anyResponse, "", anyUser},
		{"unblock", `(userId: "$peer")` + anyResponse, "", anyUser},
		{"publishBlog", `(input: {title: "t", content: "c"})` + anyResponse, "", anyUser},
		{"askQuestion", `(input: {title: "t"})` + anyResponse, "", anyUser},
		{"addComment", `(input: {subjectId: "$post", content: "c"})` + anyResponse, "", anyUser},
		{"editPost", `(input: {id: "$post", title: "new"})` + anyResponse, "", [4]string{signIn, forbidden, granted, forbidden}},
		{"deletePost", `(id: "$post")` + anyResponse, "", ownOrAdmin},
		{"like", `(postId: "$post")` + anyResponse, "", anyUser},
		{"unlike", `(postId: "$post")` + anyResponse, "", anyUser},
		{"upsertTopic", `(externalId: "t", input: {})` + anyResponse, "", service},
		{"upsertPost", `(input: {kind: BLOG, externalId: "$externalId", authorExternalId: "$externalId", content: "c"})` + anyResponse, "", service},
		{"setFollow", `(userExternalId: "$externalId", target: {id: "$peer"}, on: true)` + anyResponse, "", service},
		{"setLike", `(userExternalId: "$externalId", post: {id: "$post"}, on: true)` + anyResponse, "", service},
		{"remove", `(target: {id: "$post"})` + anyResponse, "", service},
		{"sync", `(changes: [{remove: {id: "$post"}}])` + anyResponse, "", service},
		{"acceptFollowRequest", `(userId: "$peer")` + anyResponse, "", anyUser},
		{"rejectFollowRequest", `(userId: "$peer")` + anyResponse, "", anyUser},
		{"removeFollower", `(userId: "$peer")` + anyResponse, "", anyUser},
		{"removeComment", `(id: "$comment")` + anyResponse, "", [4]string{signIn, forbidden, granted, forbidden}},
		{"report", `(targetId: "$peer", reason: "r")` + anyResponse, "", anyToken},
		{"closeReport", `(id: "report_1")` + anyResponse, "", service},
		{"setPostHidden", `(id: "$post", hidden: true)` + anyResponse, "", service},
		{"setUserSuspended", `(id: "$user", suspended: true)` + anyResponse, "", service},
		{"markFeedSeen", `(cursor: "AQAAAAAAAAABAAAAAAAAAAE")` + anyResponse, "", anyUser},
		{"dismissSuggestion", `(userId: "$peer")` + anyResponse, "", anyUser},
		{"dismissPost", `(postId: "$post")` + anyResponse, "", anyUser},
		{"setRanking", `(name: "best", formula: "likes")` + anyResponse, "", service},
		{"repost", `(postId: "$post")` + anyResponse, "", anyUser},
		{"unrepost", `(postId: "$post")` + anyResponse, "", anyUser},
		{"setBookmark", `(postId: "$post", on: true)` + anyResponse, "", anyUser},
		{"setThreadMuted", `(postId: "$post", on: true)` + anyResponse, "", anyUser},
		{"setNotificationKindMuted", `(kind: LIKE, on: true)` + anyResponse, "", anyUser},
		{"setPinned", `(postId: "$post", on: true)` + anyResponse, "", ownOrAdmin},
		{"createGroup", `(isPrivate: true, input: {name: "g"})` + anyResponse, "", anyToken},
		{"editGroup", `(id: "$group", input: {name: "new"})` + anyResponse, "", ownOrAdmin},
		{"deleteGroup", `(id: "$group")` + anyResponse, "", ownOrAdmin},
		{"setGroupAdmin", `(groupId: "$group", userId: "$peer", on: true)` + anyResponse, "", ownOrAdmin},
		{"setGroupBan", `(groupId: "$group", userId: "$peer", on: true)` + anyResponse, "", ownOrAdmin},
		{"acceptFollowRequest", `(groupId: "$group", userId: "$peer")` + anyResponse, "", ownOrAdmin},
		{"rejectFollowRequest", `(groupId: "$group", userId: "$peer")` + anyResponse, "", ownOrAdmin},
		{"removeFollower", `(groupId: "$group", userId: "$peer")` + anyResponse, "", ownOrAdmin},
		{"markNotificationsRead", `(ids: ["$notification"]) { notifications { id } }`, "markNotificationsRead.notifications", ownList},
	}
	reads = []accessRule{
		{"viewer", ` { id }`, "", [4]string{nothing, granted, granted, nothing}},
		{"feed", `(includeOwn: true) { nodes { id } }`, "feed.nodes", ownList},
		{"notifications", ` { nodes { id } }`, "notifications.nodes", ownList},
		{"mutedUsers", ` { nodes { id } }`, "mutedUsers.nodes", ownList},
		{"blockedUsers", ` { nodes { id } }`, "blockedUsers.nodes", ownList},
		{"followRequests", ` { totalCount }`, "", anyUser},
		{"followRequests", `(groupId: "$group") { totalCount }`, "", ownOrAdmin},
		{"group", `(id: "$group") { bannedUsers { __typename } }`, "group.bannedUsers", ownerAndService},
		{"user", `(id: "$user") { bookmarks { __typename } }`, "user.bookmarks", ownerAndService},
		{"reports", ` { __typename }`, "", service},
		{"rankings", ` { name } __typename`, "__typename", service},
		{"explainRanking", `(user: {id: "$user"}, scope: EVERYONE, formula: "1")` + anyResponse, "", service},
		{"hiddenPosts", ` { __typename }`, "", service},
		{"suspendedUsers", ` { __typename }`, "", service},
		{"lookup", `(references: [{user: "$externalId"}]) { id }`, "", service},
		{"lookup", `(references: [{id: "$notification"}]) { id }`, "lookup.0", ownerAndService},
		{"user", `(id: "$user") { likedPosts { __typename } }`, "user.likedPosts", [4]string{nothing, nothing, granted, granted}},
		{"events", ` { nextCursor }`, "", service},
		{"node", `(id: "$notification") { id }`, "", ownerAndService},
		{"user", `(externalId: "$externalId") { id }`, "", service},
		{"user", `(id: "$user") { externalId }`, "user.externalId", [4]string{nothing, nothing, granted, granted}},
		{"user", `(id: "$user") { unreadNotificationCount }`, "user.unreadNotificationCount", ownerAlone},
		{"user", `(id: "$peer") { viewerHasMuted }`, "user.viewerHasMuted", ownerAlone},
		{"user", `(id: "$peer") { viewerHasBlocked }`, "user.viewerHasBlocked", ownerAlone},
	}
	return mutations, reads
}

// accessWorld makes an owner with what the rule needs, and gives the four callers and the rule's text.
func accessWorld(t *testing.T, s *apptest.Server, name string, rule accessRule, isRead bool) ([4]*apptest.Client, string) {
	owner, peer := s.User(name), s.User("peer")
	if rule.field == "signOut" || rule.field == "changePassword" {
		owner = signUpWith(s.Endpoint, name, "a password")
	}
	var post, comment, group, notification string
	if strings.Contains(rule.text, "$group") {
		group = owner.Group("mine", false, peer)
	}
	if strings.Contains(rule.text, "$comment") {
		comment = peer.Comment(owner.Blog("mine"), "theirs")
	}
	if isRead || strings.Contains(rule.text, "$post") {
		post = owner.Blog("mine")
	}
	if isRead {
		owner.Act("mute", peer.ID)
		owner.Act("block", peer.ID)
	}
	if strings.Contains(strings.ToLower(rule.field+rule.text), "notification") {
		s.User("fan").Act("follow", owner.ID)
		apptest.Eventually(t, "the owner is notified", func() bool {
			notification = owner.Must(`{ notifications { nodes { id } } }`).Get("notifications.nodes.0.id").String()
			return notification != ""
		})
	}
	text := strings.NewReplacer("$user", owner.ID, "$handle", name, "$externalId", name, "$post", post, "$comment", comment,
		"$notification", notification, "$peer", peer.ID, "$group", group).
		Replace(rule.field + rule.text)
	return [4]*apptest.Client{s.Anonymous(), s.User("stranger-" + name), owner, s.Service()}, text
}

func TestAuthAccessTable(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	mutations, reads := accessRules()
	for _, field := range apptest.Strings(s.Anonymous().Must(`{ __schema { mutationType { fields { name } } } }`).Get("__schema.mutationType.fields.#.name")) {
		assert.True(t, slices.ContainsFunc(mutations, func(r accessRule) bool { return r.field == field }), "the table lacks the mutation %s", field)
	}

	signUpWith(s.Endpoint, "known", "a password")
	for i, rule := range slices.Concat(mutations, reads) {
		isRead, operation := i >= len(mutations), "mutation"
		if isRead {
			operation = "query"
		}
		var callers [4]*apptest.Client
		var text string
		fresh := true
		for role, caller := range []string{"nobody", "a stranger", "the owner", "a service"} {
			if fresh {
				callers, text = accessWorld(t, s, fmt.Sprintf("owner-%d-%d", i, role), rule, isRead)
			}
			reply := callers[role].Do(operation + "{" + text + "}")
			got := accessGranted
			if value := reply.Get("data." + cmp.Or(rule.path, rule.field)).Raw; slices.Contains([]string{"", "null", "false", "[]"}, value) {
				got = cmp.Or(reply.Code(), accessNothing)
			}
			assert.Equal(t, rule.want[role], got, "%s as %s gave %s", text, caller, reply.Raw)
			// After a refusal the world stays, so that the owner's turn shows that it was left whole.
			fresh = !isRead && got == accessGranted
		}
	}
}
