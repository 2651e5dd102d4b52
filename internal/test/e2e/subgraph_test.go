package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/internal/api/subgraph"
	"github.com/feedline/feedline/internal/test/apptest"
)

const (
	subgraphFlag  = "--subgraph-prefix=Feed"
	entitiesQuery = `query($all: [_Any!]!) { _entities(representations: $all) { __typename ... on FeedNode { id }
		... on FeedPost { externalId likeCount viewerHasLiked author { name viewerIsFollowing } }
		... on FeedCommentable { comments(first: 2) { nodes { id viewerHasLiked } } }
		... on FeedFollowable { viewerIsFollowing } } }`
)

func entity(typeName, key string, value any) vars { return vars{"__typename": typeName, key: value} }

func TestSubgraph(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, subgraphFlag, "--no-workers", "--cache-mb=0")
	ada, bob, service := s.User("ada"), s.User("bob"), s.Service()
	changes := []vars{blogChange("draft", "ada", vars{"audience": "AUTHOR"}), groupChange("club", false)}
	for i := range 20 {
		n := fmt.Sprint(i)
		changes = append(changes, userChange("u"+n, vars{}), vars{"topic": vars{"externalId": "t" + n, "input": vars{}}}, blogChange("b"+n, "u"+n),
			blogChange("q"+n, "u"+n, vars{"kind": "QUESTION", "title": "text"}), blogChange("c"+n, "u"+n, vars{"kind": "COMMENT", "subject": vars{"blog": "b" + n}}))
	}
	require.Equal(t, slices.Repeat([]string{"true"}, len(changes)), syncAll(s, changes...))
	idOf := func(kind, externalID string) string {
		return service.Must(`query($it: Reference!) { lookup(references: [$it]) { id } }`, vars{"it": vars{kind: externalID}}).Get("lookup.0.id").String()
	}

	t.Run("names have the prefix, and data does not", func(t *testing.T) {
		const metadata = `{"__typename":"Blog"}`
		published := ada.AtSubgraph().Must(`mutation($in: FeedPublishBlogInput!) { __typename feedPublishBlog(input: $in) { __typename blog { id } } }`,
			vars{"in": vars{"content": "text", "metadata": vars{"__typename": "Blog"}}})
		assert.Equal(t, `["Mutation","FeedBlogPayload"]`, published.Get("[__typename,feedPublishBlog.__typename]").Raw)
		// A user with two lists is written by gqlgen, and the rest by the writers.
		assert.JSONEq(t, `{"__typename": "Query", "it": {"type": "FeedBlog", "metadata": `+metadata+`}, "feedViewer": {"__typename": "FeedUser",
			"followers": {"pageInfo": {"__typename": "FeedPageInfo"}}, "followees": {"__typename": "FeedFolloweeConnection"}}}`,
			ada.AtSubgraph().Must(`query($id: ID!) { __typename ...Root feedViewer { __typename followers { pageInfo { __typename } } followees { __typename } } }
				fragment Root on Query { it: feedNode(id: $id) { ...Post ... on FeedUser { name } } }
				fragment Post on FeedPost { type: __typename metadata }`, vars{"id": published.Get("feedPublishBlog.blog.id").String()}).Raw)

		for _, unprefixed := range []string{`{ viewer { id } }`, `{ feedViewer { ... on User { id } } }`} {
			assert.Equal(t, "GRAPHQL_VALIDATION_FAILED", ada.AtSubgraph().Do(unprefixed).Code(), unprefixed)
		}
		assert.Equal(t, `["feedEvents"]`, ada.AtSubgraph().Do(`{ feedEvents { __typename } }`).Get("errors.0.path").Raw)
	})

	t.Run("each endpoint shows its own schema", func(t *testing.T) {
		plain := newLeakPaths(t).Schema
		names := func(c *apptest.Client, path string) []string {
			return apptest.Strings(c.Must(introspection.Query).Get("__schema." + path + ".#.name"))
		}
		assert.ElementsMatch(t, slices.Collect(maps.Keys(plain.Types)), names(ada, "types"))
		assert.ElementsMatch(t, slices.Collect(maps.Keys(plain.Directives)), names(ada, "directives"))
		for _, federated := range []string{`{ _service { sdl } }`, `{ _entities(representations: []) { __typename } }`, `{ feedViewer { id } }`} {
			assert.Equal(t, "GRAPHQL_VALIDATION_FAILED", ada.Do(federated).Code(), federated)
		}

		shown := names(ada.AtSubgraph(), "types")
		for name, definition := range plain.Types {
			if !definition.BuiltIn && !slices.Contains([]*ast.Definition{plain.Query, plain.Mutation, plain.Subscription}, definition) {
				assert.Contains(t, shown, "Feed"+name)
			}
		}
		assert.NotContains(t, shown, "User")
		status, printed := s.Run("schema", "--subgraph", subgraphFlag)
		require.Zero(t, status, printed)
		assert.Equal(t, printed, s.Anonymous().AtSubgraph().Must(`{ _service { sdl } }`).Get("_service.sdl").String())
		assert.Contains(t, printed, `type FeedGroup implements FeedNode & FeedFollowable @key(fields: "id") @key(fields: "externalId")`)

		for _, bad := range [][]string{{"schema", "--subgraph"}, {"schema", "--subgraph", "--subgraph-prefix=my-feed"}, {"serve", "--subgraph-prefix=feed"}} {
			status, printed = s.Run(bad...)
			assert.Equal(t, 2, status)
			assert.Contains(t, printed, "FEEDLINE_SUBGRAPH_PREFIX")
		}
	})

	t.Run("100 mixed representations cost as many statements as 5, and keep their order", func(t *testing.T) {
		var all []vars
		var ids []string
		for i := range 20 {
			for j, kind := range []string{"Blog", "User", "Comment", "Topic", "Question"} {
				externalID := fmt.Sprint(strings.ToLower(kind[:1]), i)
				ids = append(ids, idOf(strings.ToLower(kind), externalID))
				if byID := kind == "User" || (i+j)%2 == 1 && i > 0; byID {
					all = append(all, entity("Feed"+kind, "id", ids[len(ids)-1]))
				} else {
					all = append(all, entity("Feed"+kind, "externalId", externalID))
				}
			}
		}
		statements := func(n int) int {
			return len(s.Statements(func() {
				assert.Equal(t, ids[:n], apptest.Strings(bob.AtSubgraph().Must(entitiesQuery, vars{"all": all[:n]}).Get("_entities.#.id")))
			}))
		}
		assert.Equal(t, statements(5), statements(100))
	})

	t.Run("what is unknown or out of sight is null, and what is malformed has its own error", func(t *testing.T) {
		blog, club := idOf("blog", "b0"), idOf("group", "club")
		cases := []struct {
			representation any
			want           string // an id, null, or an error's code and field
		}{
			{entity("FeedBlog", "externalId", "b0"), blog},
			{entity("FeedBlog", "externalId", "draft"), "null"},
			{entity("FeedBlog", "externalId", "unknown"), "null"},
			{entity("FeedBlog", "externalId", nil), "null"},
			{entity("FeedBlog", "id", "not an id"), "null"},
			{entity("FeedQuestion", "id", blog), "null"},
			{entity("FeedBlog", "externalId", 7), "BAD_USER_INPUT externalId"},
			{entity("FeedBlog", "externalId", "\x00"), "BAD_USER_INPUT externalId"},
			{entity("FeedBlog", "id", vars{}), "BAD_USER_INPUT id"},
			{entity("FeedBlog", "title", "text"), "BAD_USER_INPUT id"},
			{entity("Blog", "id", blog), "BAD_USER_INPUT __typename"},
			{entity("FeedPageInfo", "id", blog), "BAD_USER_INPUT __typename"},
			{vars{"id": blog}, "BAD_USER_INPUT __typename"},
			{"text", "BAD_USER_INPUT __typename"},
			{entity("FeedUser", "externalId", "ada"), "FORBIDDEN"},
			{entity("FeedUser", "id", ada.ID), ada.ID},
			{vars{"__typename": "FeedBlog", "id": nil, "externalId": "b0", "more": 1}, blog},
			{entity("FeedGroup", "externalId", "club"), club},
			{entity("FeedBlog", "id", blog), blog},
		}
		var all []any
		for _, c := range cases {
			all = append(all, c.representation)
		}
		reply := bob.AtSubgraph().Do(entitiesQuery, vars{"all": all})
		var got []string
		for _, found := range reply.Get("data._entities").Array() {
			got = append(got, map[bool]string{true: "null", false: found.Get("id").String()}[found.Type == gjson.Null])
		}
		require.Len(t, got, len(cases), reply.Raw)
		for _, err := range reply.Get("errors").Array() {
			got[err.Get("path.1").Int()] = strings.TrimSpace(err.Get("extensions.code").String() + " " + err.Get("extensions.field").String())
		}
		for i, c := range cases {
			assert.Equal(t, c.want, got[i], c.representation)
		}

		assert.Equal(t, ada.ID, service.AtSubgraph().Must(entitiesQuery, vars{"all": entity("FeedUser", "externalId", "ada")}).Get("_entities.0.id").String())
		assert.Equal(t, `{"_entities":[]}`, bob.AtSubgraph().Must(entitiesQuery, vars{"all": []any{}}).Raw)
	})

	t.Run("representations count towards the limits", func(t *testing.T) {
		many := func(n int) vars { return vars{"all": slices.Repeat([]vars{entity("FeedBlog", "externalId", "b0")}, n)} }
		const costly = `query($all: [_Any!]!) { _entities(representations: $all) { ... on FeedBlog { comments(first: 100) { nodes { id } } } } }`
		const cheap = `query($all: [_Any!]!) { _entities(representations: $all) { __typename } }`
		bob.AtSubgraph().Must(costly, many(200))
		assert.Equal(t, "TOO_COMPLEX", bob.AtSubgraph().Do(costly, many(300)).Code())
		assert.Len(t, bob.AtSubgraph().Must(cheap, many(subgraph.MaxRepresentations)).Get("_entities").Array(), subgraph.MaxRepresentations)
		assert.Equal(t, "TOO_COMPLEX", bob.AtSubgraph().Do(cheap, many(subgraph.MaxRepresentations+1)).Code())
	})

	t.Run("a subscription", func(t *testing.T) {
		events := bob.AtSubgraph().Subscribe(`subscription { feedNotificationReceived { __typename } }`, nil)
		s.AwaitListeners(t, 1)
		ada.Act("follow", bob.ID)
		s.Work()
		assert.Equal(t, "FeedNotificationEvent", events.Next().Get("data.feedNotificationReceived.__typename").String())
	})

	t.Run("a bad token and a suspension count as at /graphql", func(t *testing.T) {
		all := vars{"all": entity("FeedBlog", "externalId", "b0")}
		assert.Equal(t, "UNAUTHENTICATED", s.WithToken("bad").AtSubgraph().Do(entitiesQuery, all).Code())
		s.WithToken("bad").AtSubgraph().Must(`mutation { feedSignUp(input: {handle: "carol", password: "a password"}) { token } }`)
		s.Suspend(bob.ID, true)
		assert.Equal(t, "FORBIDDEN", bob.AtSubgraph().Do(entitiesQuery, all).Code())
		bob.AtSubgraph().Must(`{ feedViewer { id } }`)
	})

	t.Run("guesses at a password count together with those at /graphql", func(t *testing.T) {
		guesser := s.Start(t, subgraphFlag, "--no-workers", "--rate-limit=on", "--rate-limit-guesses=2").Anonymous()
		const guess = `mutation { %s(handle: "carol", password: "wrong") { token } }`
		assert.Equal(t, "INVALID_CREDENTIALS", guesser.Do(fmt.Sprintf(guess, "signIn")).Code())
		assert.Equal(t, "INVALID_CREDENTIALS", guesser.AtSubgraph().Do(fmt.Sprintf(guess, "feedSignIn")).Code())
		assert.Equal(t, "RATE_LIMITED", guesser.AtSubgraph().Do(fmt.Sprintf(guess, "other: feedSignIn")).Code())
	})

	t.Run("it is off without a prefix", func(t *testing.T) {
		off := s.Start(t, "--no-workers")
		reply, err := off.HTTP.Get(off.URL + "/subgraph")
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		assert.Equal(t, http.StatusNotFound, reply.StatusCode)
	})
}
