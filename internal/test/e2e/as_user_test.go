package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestAServiceReadsAsAUserAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--rate-limit", "on")
	syncAll(s, userChange("читатель", vars{}), userChange("author", vars{"isPrivate": true}), userChange("gone", vars{}), userChange("pest", vars{}),
		relationChange("FOLLOW", "читатель", vars{"user": "author"}, true), blogChange("open", "author"), blogChange("draft", "author", vars{"audience": "AUTHOR"}),
		vars{"remove": vars{"user": "gone"}}, vars{"hide": vars{"target": vars{"user": "pest"}, "on": true}})
	s.AwaitJobs(t)
	const digest = `{ viewer { externalId unseenFeedCount followees { nodes { ... on User { posts { nodes { externalId } } } } } }
		feed { nodes { externalId } } rankedFeed { nodes { externalId } } }`
	service, open := s.Service(), `{"nodes": [{"externalId": "open"}]}`
	for range 3 {
		assert.JSONEq(t, `{"viewer": {"externalId": "читатель", "unseenFeedCount": 1, "followees": {"nodes": [{"posts": `+open+`}]}}, "feed": `+open+`, "rankedFeed": `+open+`}`,
			service.AsUser("читатель").Must(digest).Raw)
	}

	for externalID, code := range map[string]string{"unknown": "NOT_FOUND", "gone": "NOT_FOUND", "": "BAD_USER_INPUT", "pest": "FORBIDDEN"} {
		assert.Equal(t, code, service.AsUser(externalID).Do(`{ posts { nodes { id } } }`).Code(), externalID)
	}
	assert.Equal(t, "FORBIDDEN", service.AsUser("author").Do(apptest.BlogQuery, vars{"text": "text"}).Code())
	assert.Equal(t, "FORBIDDEN", service.AsUser("author").Do(`subscription { notificationReceived { __typename } }`).Code())
	assert.Equal(t, 3, s.Count(t, "users"))
	assert.Zero(t, s.Count(t, "readers WHERE active_until > now()"))
	assert.Empty(t, s.Redis.Client.Keys(t.Context(), "*").Val())

	assert.Equal(t, "UNAUTHENTICATED", s.Anonymous().AsUser("author").Do(digest).Code())
	assert.Equal(t, "FORBIDDEN", s.User("someone").AsUser("author").Do(digest).Code())
}

func TestAServiceCanNameAnyExternalID(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	ids := []string{"a", "a ", " a", "a\t", "a%20", "a+", "a\nb", "auth0|é/1"}
	for _, id := range ids {
		syncAll(s, userChange(id, vars{}))
	}
	const who = `{ viewer { externalId } }`
	for _, id := range ids {
		assert.Equal(t, id, s.Service().AsUser(id).Must(who).Get("viewer.externalId").String())
	}

	unencoded := s.Service()
	unencoded.Header = http.Header{"Feedline-As-User": {"auth0|é/1"}}
	assert.Equal(t, "auth0|é/1", unencoded.Must(who).Get("viewer.externalId").String())
	for _, malformed := range []string{"100%", "%ff", "%00"} {
		unencoded.Header.Set("Feedline-As-User", malformed)
		assert.Equal(t, "Feedline-As-User", unencoded.Do(who).Field(), malformed)
	}
}
