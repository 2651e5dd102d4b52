package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/internal/test/apptest"
)

// leakCase is a way to call a root field. In its arguments, ID stands for the id of each secret in
// turn, and MARKER for its marker, which is also its external id and a user's handle. SUSPENDED is the
// id of the secret user alone. PUBLIC is a public blog with secret comments, TOPIC the secrets' topic, and CLUB the private group.
type leakCase struct{ field, arguments string }

// leakCases must have every root field that can lead to a post or a user. Mutations run in this
// order, so those that destroy come last.
var leakCases = []leakCase{
	{"viewer", ""},
	{"node", `id: "ID"`},
	{"user", `id: "ID"`}, {"user", `handle: "MARKER"`}, {"user", `externalId: "MARKER"`},
	{"blog", `id: "ID"`},
	{"question", `id: "ID"`},
	{"topic", `externalId: "topic"`},
	{"group", `id: "CLUB"`}, {"group", `externalId: "doomed"`}, {"node", `id: "CLUB"`},
	{"searchGroups", `text: "club"`},
	{"followRequests", `groupId: "CLUB"`},
	{"lookup", `references: [{id: "ID"}, {blog: "MARKER"}, {question: "MARKER"}, {comment: "MARKER"}]`},
	{"posts", "first: 100"},
	{"feed", "first: 100, includeOwn: true, includeReposts: true"}, {"feed", "last: 100"}, {"feed", "kinds: [COMMENT]"},
	{"posts", `filter: {from: [{id: "CLUB"}, {id: "TOPIC"}]}, first: 100`}, {"posts", `filter: {labels: ["secret"]}, first: 100`},
	{"searchPosts", `text: "secret", first: 100`},
	{"notifications", "first: 100"},
	{"mutedUsers", ""},
	{"blockedUsers", ""},
	{"followRequests", ""},
	{"reports", ""},
	{"hiddenPosts", ""},
	{"suspendedUsers", ""},
	{"events", "first: 100"},
	{"rankedFeed", "first: 100"}, {"rankedFeed", "scope: EVERYONE, first: 100"}, {"rankedFeed", `scope: EVERYONE, topicId: "TOPIC", first: 100`},
	{"rankedFeed", "scope: FOR_YOU, first: 100"}, {"rankedFeed", "scope: EVERYONE, filter: {hasImages: false}, first: 100"},
	{"explainRanking", `user: {user: "follower"}, scope: FOR_YOU, formula: "affinity + endorsements", first: 100`},
	{"suggestedUsers", "first: 100"},
	{"searchUsers", `text: "MARKER"`}, {"searchUsers", `text: "s", first: 100`},
	{"searchTopics", `text: "topic"`},

	{"feedEntryAdded", `includeReposts: true, after: "AQAAAAAAAAABAAAAAAAAAAE"`},
	{"notificationReceived", ""},

	{"signUp", `input: {handle: "VIEWER-again", password: "a password"}`},
	{"signIn", `handle: "VIEWER-again", password: "a password"`},
	{"changePassword", `current: "none", new: "a password"`},
	{"updateProfile", `input: {bio: "text"}`},
	{"upsertUser", `externalId: "MARKER", input: {}`},
	{"upsertTopic", `externalId: "topic", input: {}`},
	{"upsertPost", `input: {kind: COMMENT, externalId: "on-MARKER", authorExternalId: "open", subject: {id: "ID"}, content: "text"}`},
	{"setFollow", `userExternalId: "open", target: {id: "ID"}, on: true`},
	{"setLike", `userExternalId: "open", post: {id: "ID"}, on: true`},
	{"sync", `changes: [{relation: {kind: LIKE, userExternalId: "open", target: {id: "ID"}, on: true}}, {hide: {target: {id: "ID"}, on: false}}]`},
	{"publishBlog", `input: {content: "text"}`},
	{"askQuestion", `input: {title: "text"}`},
	{"addComment", `input: {subjectId: "ID", content: "text"}`},
	{"addComment", `input: {subjectId: "PUBLIC", replyToId: "ID", content: "text"}`},
	{"publishBlog", `input: {content: "text", mentionIds: ["ID"]}`},
	{"editPost", `input: {id: "ID"}`},
	{"unrepost", `postId: "ID"`}, {"repost", `postId: "ID"`},
	{"unlike", `postId: "ID"`}, {"like", `postId: "ID"`},
	{"setBookmark", `postId: "ID", on: false`}, {"setBookmark", `postId: "ID", on: true`},
	{"setThreadMuted", `postId: "ID", on: true`}, {"setThreadMuted", `postId: "ID", on: false`},
	{"setPinned", `postId: "ID", on: false`}, {"setPinned", `postId: "ID", on: true`},
	{"setNotificationKindMuted", `kind: LIKE, on: true`},
	{"unfollow", `targetId: "ID"`}, {"follow", `targetId: "ID"`},
	{"setFollowOptions", `targetId: "ID", input: {notify: true}`},
	{"createGroup", `isPrivate: true, input: {name: "text"}`},
	{"editGroup", `id: "CLUB", input: {description: "text"}`},
	{"publishBlog", `input: {content: "text", groupId: "CLUB"}`},
	{"follow", `targetId: "CLUB"`},
	{"setGroupAdmin", `groupId: "CLUB", userId: "SUSPENDED", on: true`}, {"setGroupAdmin", `groupId: "CLUB", userId: "SUSPENDED", on: false`},
	{"acceptFollowRequest", `groupId: "CLUB", userId: "SUSPENDED"`}, {"rejectFollowRequest", `groupId: "CLUB", userId: "SUSPENDED"`},
	{"removeFollower", `groupId: "CLUB", userId: "SUSPENDED"`},
	{"setGroupBan", `groupId: "CLUB", userId: "SUSPENDED", on: true`}, {"setGroupBan", `groupId: "CLUB", userId: "SUSPENDED", on: false`},
	{"mute", `userId: "ID"`}, {"unmute", `userId: "ID"`}, {"block", `userId: "ID"`}, {"unblock", `userId: "ID"`},
	{"acceptFollowRequest", `userId: "ID"`}, {"rejectFollowRequest", `userId: "ID"`}, {"removeFollower", `userId: "ID"`},
	{"report", `targetId: "ID", reason: "text"`},
	{"markNotificationsRead", ""},
	{"markFeedSeen", `cursor: "AQAAAAAAAAABAAAAAAAAAAE"`},
	{"dismissSuggestion", `userId: "ID"`}, {"dismissPost", `postId: "ID"`},
	{"setPostHidden", `id: "ID", hidden: true`},
	{"setUserSuspended", `id: "ID", suspended: true`},
	{"removeComment", `id: "ID"`},
	{"deletePost", `id: "ID"`},
	{"unfollow", `targetId: "CLUB"`},
	{"deleteGroup", `id: "CLUB"`},
	{"remove", `target: {id: "ID"}`},
	{"deleteAccount", `userId: "ID"`},
}

func TestLeakCasesCoverTheSchema(t *testing.T) {
	t.Parallel()
	paths := newLeakPaths(t)
	for _, root := range []*ast.Definition{paths.Query, paths.Mutation, paths.Subscription} {
		fields := paths.rootFields(root)
		require.NotEmpty(t, fields)
		for _, field := range fields {
			assert.True(t, slices.ContainsFunc(leakCases, func(c leakCase) bool { return c.field == field.Name }),
				"%s.%s can lead to a post or a user; add it to leakCases", root.Name, field.Name)
		}
	}
}

// leakFlags lift the limits on cost, because these queries ask for everything.
var leakFlags = []string{"--max-cost=1000000000", "--no-workers", subgraphFlag}

// document returns the operation of a case, or "" if it is a field of another root type.
func (c leakCase) document(paths leakPaths, root *ast.Definition, followed string) string {
	field := root.Fields.ForName(c.field)
	if field == nil {
		return ""
	}
	call := c.field
	if c.arguments != "" {
		call += "(" + c.arguments + ")"
	}
	selection := strings.ReplaceAll(paths.rootSelection(field.Type.Name()), "$kind", followed)
	return strings.ToLower(root.Name) + " { " + call + " " + selection + " }"
}

// withLeakVariables replaces what stands for a secret by variables, so that the server parses a large document only once.
func withLeakVariables(document string) string {
	var declared []string
	for _, v := range [][3]string{{`"ID"`, "$id", "ID!"}, {`"SUSPENDED"`, "$suspended", "ID!"}, {`"MARKER"`, "$marker", "String!"}, {`"on-MARKER"`, "$onMarker", "String!"}} {
		if strings.Contains(document, v[0]) {
			document, declared = strings.ReplaceAll(document, v[0], v[1]), append(declared, v[1]+": "+v[2])
		}
	}
	if len(declared) == 0 {
		return document
	}
	return strings.Replace(document, " {", "("+strings.Join(declared, ", ")+") {", 1)
}

// ask runs a document for each secret that it can name, and returns the markers that showed.
func (s *leakScene) ask(t *testing.T, client *apptest.Client, viewer, document string) (shown []string) {
	document = withLeakVariables(strings.NewReplacer("VIEWER", viewer, "PUBLIC", s.public, "CLUB", s.group, `"TOPIC"`, `"`+s.topic+`"`).Replace(document))
	do := func(id, marker string) string {
		reply := client.Do(document, vars{"id": id, "suspended": id, "marker": marker, "onMarker": "on-" + marker})
		require.NotContains(t, []string{"GRAPHQL_VALIDATION_FAILED", "GRAPHQL_PARSE_FAILED", "TOO_COMPLEX", "INTERNAL_SERVER_ERROR"}, reply.Code(), reply.Raw)
		if strings.Contains(reply.Raw, `"followers"`) { // Only users and groups have lists that are secret.
			s.checkLists(t, viewer, reply.Get("data").Value())
		}
		return reply.Get("data").Raw + reply.Get("errors.#.{message,path,extensions.code}").Raw
	}
	secrets, unknown := s.secrets, map[string]string{}
	if !strings.Contains(document, "$") {
		return s.shown(do("", ""))
	} else if strings.Contains(document, "$suspended") {
		secrets = secrets[:1]
	}
	for _, secret := range secrets {
		reply := do(secret.id, secret.marker)
		shown = append(shown, s.shown(reply)...)
		if kind, _, _ := strings.Cut(secret.id, "_"); !secret.isFor(viewer) {
			if unknown[kind] == "" {
				unknown[kind] = do(kind+"_999999", "SECRET-xx")
			}
			assert.Equal(t, unknown[kind], reply, "to %s, %s must be as an unknown id in %.90s", viewer, secret.marker, document)
		}
	}
	return shown
}

// checkSourcesAreAsUnknown names in a filter each user and question that the viewer cannot see, which must match nothing.
func (s *leakScene) checkSourcesAreAsUnknown(t *testing.T, client *apptest.Client, viewer string) {
	unseen := []vars{}
	for _, secret := range s.secrets {
		if kind, _, _ := strings.Cut(secret.id, "_"); (kind == "user" || kind == "question") && !secret.isFor(viewer) {
			unseen = append(unseen, vars{"id": secret.id})
		}
	}
	assert.Empty(t, client.Must(`query($from: [Reference!]) { posts(filter: {from: $from}) { nodes { id } } }`, vars{"from": unseen}).Get("posts.nodes").Array(), viewer)
}

// checkReadingAs has a service run a document as a user, which must show the secrets that it has shown to that user.
func (s *leakScene) checkReadingAs(t *testing.T, viewer, field, document string, shown []string) {
	// Of the fields that take each secret in turn, node stands for all.
	if withLeakVariables(document) == document || field == "node" {
		assert.Equal(t, shown, s.ask(t, s.Service().AsUser(viewer), viewer, document), "%s for a service as %s", field, viewer)
	}
}

// checkEntities asks the subgraph for each secret as each type of entity, by both keys. That must show just what lookup does.
func (s *leakScene) checkEntities(t *testing.T, paths leakPaths, client *apptest.Client, viewer string) {
	var representations []string
	for _, entity := range generated.FederatedSchema().Types["_Entity"].Types {
		representations = append(representations, fmt.Sprintf(`{__typename: "Feed%s", id: "ID"}, {__typename: "Feed%[1]s", externalId: "MARKER"}`, entity))
	}
	selection := strings.NewReplacer("... on ", "... on Feed", "$kind", "USER").Replace(paths.rootSelection("Node"))
	document := "query { _entities(representations: [" + strings.Join(representations, ", ") + "]) { ... on FeedNode " + selection + " } }"
	shown := s.ask(t, client.AtSubgraph(), viewer, document)
	assert.ElementsMatch(t, s.allowed(viewer), slices.Compact(slices.Sorted(slices.Values(shown))), "_entities as %s", viewer)
}

func TestLeakNoQueryShowsMoreOrLessThanTheRule(t *testing.T) {
	t.Parallel()
	paths, s := newLeakPaths(t), newLeakScene(t, leakFlags...)
	other := s.Start(t, leakFlags...)
	// The first server is asked before the jobs have run, and the other afterwards.
	for _, server := range []*apptest.Server{s.Server, other} {
		if server == other {
			s.finishJobs(t)
			require.NoError(t, other.App.Store.SyncChanges(context.Background()))
		}
		for _, viewer := range leakViewers {
			client := s.viewers[viewer].On(server.Endpoint)
			if s.checkListsAreShown(t, client, viewer); client.ID != "" {
				s.checkListsAreShown(t, server.Service().AsUser(viewer), viewer)
			}
			for _, c := range leakCases {
				document := c.document(paths, paths.Query, "USER")
				if document == "" {
					continue
				}
				shown := s.ask(t, client, viewer, document)
				if server == s.Server && client.ID != "" {
					s.checkReadingAs(t, viewer, c.field, document, shown)
				}
				if viewer == "service" && slices.Contains([]string{"reports", "hiddenPosts", "suspendedUsers"}, c.field) {
					assert.NotEmpty(t, shown, c.field)
				}
				if viewer != "service" || (c.field != "events" && c.field != "reports") { // These two outlive the posts that they name.
					assert.Subset(t, s.allowed(viewer), shown, "%s(%s) as %s", c.field, c.arguments, viewer)
				}
				if c.field == "lookup" || (c.field == "node" && c.arguments == `id: "ID"`) {
					assert.ElementsMatch(t, s.allowed(viewer), slices.Compact(slices.Sorted(slices.Values(shown))), "%s as %s", c.field, viewer)
				}
			}
			if server == other {
				s.checkEntities(t, paths, client, viewer)
			}
			// Every field of what is public: each user, with each kind of followee, and each post.
			var public []string
			for _, name := range leakUsers {
				public = append(public, `{id: "`+s.viewers[name].ID+`"}`)
			}
			for _, kind := range paths.Types["FollowableKind"].EnumValues {
				document := leakCase{"lookup", "references: [" + strings.Join(public, ", ") + "]"}.document(paths, paths.Query, kind.Name)
				assert.Subset(t, s.allowed(viewer), s.ask(t, client, viewer, document), "users' lists as %s", viewer)
			}
			all := s.shown(client.Must(`{ posts(first: 100) { nodes { id } } }`).Raw)
			assert.ElementsMatch(t, slices.DeleteFunc(s.allowed(viewer), func(marker string) bool { return marker == "SECRET-banned" }), all, viewer)
			assert.Equal(t, all, s.shown(client.Must(`{ posts(first: 100, filter: {labels: ["secret"]}) { nodes { id } } }`).Raw), viewer)
			s.checkSourcesAreAsUnknown(t, client, viewer)
		}
	}
}

func TestLeakNoMutationShowsMoreThanTheRule(t *testing.T) {
	t.Parallel()
	paths, s := newLeakPaths(t), newLeakScene(t, leakFlags...)
	for _, viewer := range leakViewers {
		for i := range s.secrets {
			if viewer == "service" { // It may learn that a post has been deleted, and it makes users who are named by the markers.
				s.secrets[i].seenBy = ""
			}
		}
		for _, c := range leakCases {
			if document := c.document(paths, paths.Mutation, "QUESTION"); document != "" {
				assert.Subset(t, s.allowed(viewer), s.ask(t, s.viewers[viewer], viewer, document), "%s as %s", c.field, viewer)
			}
		}
	}
}

func TestLeakNoSubscriptionShowsMoreThanTheRule(t *testing.T) {
	t.Parallel()
	paths, s := newLeakPaths(t), newLeakScene(t, leakFlags...)
	other := s.Start(t, leakFlags...)
	s.Work()
	s.AwaitListeners(t, 2)
	viewers, streams := []string{"stranger", "requester", "removed", "follower", "owner", "blocked"}, map[string][]*apptest.Events{}
	for i, viewer := range viewers {
		for _, c := range leakCases {
			if document := c.document(paths, paths.Subscription, "QUESTION"); document != "" {
				streams[viewer] = append(streams[viewer], s.viewers[viewer].On([]apptest.Endpoint{s.Endpoint, other.Endpoint}[i%2]).Subscribe(document, nil))
			}
		}
	}

	const followers = "owner follower talker"
	private := s.plant("owner", "QUESTION", "", followers)
	s.plant("talker", "COMMENT", private, followers)
	s.plant("SECRET-banned", "BLOG", "", "")
	inGroup := s.plant("talker", "QUESTION", "", leakMembers, vars{"groupExternalId": "club"})
	s.plant("talker", "COMMENT", inGroup, leakMembers)
	s.plant("talker", "COMMENT", s.plant("blocker", "BLOG", "", "blocker follower talker", vars{"audience": "FOLLOWERS"}), "blocker follower talker")
	s.plant("talker", "COMMENT", s.plant("talker", "BLOG", "", "talker", vars{"audience": "AUTHOR"}), "talker")
	public := map[string]string{}
	for _, viewer := range viewers {
		public[viewer] = s.viewers[viewer].Blog("public")
		s.plant("SECRET-banned", "COMMENT", public[viewer], "")
	}
	s.Work()

	for _, viewer := range viewers {
		// This comment comes last on both streams.
		last, all := s.viewers["talker"].Comment(public[viewer], "THE-END-"+viewer), ""
		s.Work()
		for _, stream := range streams[viewer] {
			for event := ""; !strings.Contains(event, `"`+last+`"`); all += event {
				event = stream.Next().Raw
			}
		}
		assert.Subset(t, s.allowed(viewer), s.shown(all), viewer)
		assert.Equal(t, viewer == "follower" || viewer == "owner", strings.Contains(all, `"`+private+`"`), viewer)
		assert.Equal(t, isLeakMember(viewer), strings.Contains(all, `"`+inGroup+`"`), viewer)
	}
}
