package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/test/apptest"
)

// This file has the secrets that are no objects: who is in a private group, and what a user keeps for themselves.

func isLeakMember(viewer string) bool {
	return viewer == "service" || slices.Contains(strings.Fields(leakMembers), viewer)
}

// checkLists goes through a decoded reply, and fails for each list in it that is not for the viewer.
func (s *leakScene) checkLists(t *testing.T, viewer string, value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			s.checkLists(t, viewer, element)
		}
	case map[string]any:
		var closed []string
		switch {
		case viewer == "service":
		case (value["__typename"] == "User" || value["__typename"] == "FeedUser") && value["id"] != s.viewers[viewer].ID:
			closed = []string{"bookmarks", "likedPosts", "mutedNotificationKinds"}
		case value["id"] == s.group && !isLeakMember(viewer):
			closed = []string{"followers", "admins", "posts", "pinnedPosts", "bannedUsers"}
		case value["id"] == s.group && viewer != "owner":
			closed = []string{"bannedUsers"}
		}
		for _, field := range closed {
			assert.Empty(t, leakNodes(value[field]), "%s of %s as %s", field, value["id"], viewer)
		}
		for _, followee := range leakNodes(value["followees"]) {
			assert.True(t, followee.(map[string]any)["id"] != s.group || isLeakMember(viewer), "the groups of %s as %s", value["id"], viewer)
		}
		for _, field := range value {
			s.checkLists(t, viewer, field)
		}
	}
}

// leakNodes returns the elements of a list, or the nodes of a connection and of its edges.
func leakNodes(value any) []any {
	connection, isConnection := value.(map[string]any)
	if !isConnection {
		list, _ := value.([]any)
		return list
	}
	nodes := slices.Clone(leakNodes(connection["nodes"]))
	for _, edge := range leakNodes(connection["edges"]) {
		nodes = append(nodes, edge.(map[string]any)["node"])
	}
	return nodes
}

// checkListsAreShown is the other half of checkLists: each of those lists has entries for exactly those whom it is for.
func (s *leakScene) checkListsAreShown(t *testing.T, client *apptest.Client, viewer string) {
	reply := client.Do(`query($group: ID, $user: ID) {
		group(id: $group) { followers { nodes { id } } admins { nodes { id } } posts { nodes { id } } pinnedPosts { id } bannedUsers { nodes { id } } }
		user(id: $user) { followees(kind: GROUP) { nodes { id } } bookmarks { nodes { id } } mutedNotificationKinds }
		followRequests(groupId: $group) { nodes { id } } }`, vars{"group": s.group, "user": s.viewers["talker"].ID})
	isMember, isAdmin, isTalker := isLeakMember(viewer), viewer == "owner" || viewer == "service", viewer == "talker" || viewer == "service"
	for _, list := range []struct {
		path, entry string
		shown       bool
	}{
		{"group.followers.nodes.#.id", s.viewers["talker"].ID, isMember}, {"group.admins.nodes.#.id", s.viewers["owner"].ID, isMember},
		{"group.posts.nodes.#.id", s.pinned, isMember}, {"group.pinnedPosts.#.id", s.pinned, isMember},
		{"group.bannedUsers.nodes.#.id", s.viewers["blocked"].ID, isAdmin}, {"followRequests.nodes.#.id", s.viewers["requester"].ID, isAdmin},
		{"user.followees.nodes.#.id", s.group, isMember},
		{"user.bookmarks.nodes.#.id", s.pinned, isTalker}, {"user.mutedNotificationKinds", "REPOST", isTalker},
	} {
		if entries := apptest.Strings(reply.Get("data." + list.path)); list.shown {
			assert.Contains(t, entries, list.entry, "%s as %s", list.path, viewer)
		} else {
			assert.Empty(t, entries, "%s as %s", list.path, viewer)
		}
	}
}
