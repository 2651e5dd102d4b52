package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// untilRateLimited counts the requests that pass before the first refusal.
func untilRateLimited(t *testing.T, c *apptest.Client, query string, headers ...string) int {
	t.Helper()
	for passed := range 100 {
		if wirePost(t, c, wireQuery(t, query), headers...).Code() == "RATE_LIMITED" {
			return passed
		}
	}
	require.FailNow(t, "never refused", query)
	return 0
}

func TestLimitsOnRates(t *testing.T) {
	t.Parallel()
	flags := []string{"--no-workers", "--rate-limit=on", "--rate-limit-user=10", "--rate-limit-address=5"}
	s := apptest.Start(t, flags...)
	second := s.Start(t, flags...)
	unlimited := s.Start(t, append(flags, "--rate-limit=off")...)
	user := func(name string) *apptest.Client { return unlimited.User(name).On(s.Endpoint) }
	const query = `{ __typename }`

	t.Run("a user, on any process and transport", func(t *testing.T) {
		ada := user("ada")
		for range 4 {
			ada.On(second.Endpoint).Must(query)
		}
		assert.Equal(t, 6, untilRateLimited(t, ada, query))

		reply := wirePost(t, ada.On(second.Endpoint), wireQuery(t, query))
		assert.Equal(t, http.StatusTooManyRequests, reply.status)
		assert.InDelta(t, 30_000, reply.Get("errors.0.extensions.retryAfterMs").Int(), 30_000)
		assert.Regexp(t, `^[1-9][0-9]?$`, reply.header.Get("Retry-After"))
		socket := wireConnect(t, ada)
		socket.subscribe("1", query)
		assert.Equal(t, "RATE_LIMITED", socket.errorCode())
		ada.On(unlimited.Endpoint).Must(query)
	})

	t.Run("an address, whatever it claims", func(t *testing.T) {
		s.WithToken("bad").Do(query)
		s.Anonymous().Do("{ nope")
		assert.Equal(t, 3, untilRateLimited(t, s.Anonymous(), query))
		assert.Zero(t, untilRateLimited(t, s.Anonymous(), query, "X-Forwarded-For", "198.51.100.1"))
		user("bob").Must(query)
		for range 20 {
			s.Service().Must(query)
		}
	})

	t.Run("batches, aliases and dear queries count for more", func(t *testing.T) {
		batcher := user("batcher")
		wirePost(t, batcher, "["+strings.Repeat(wireQuery(t, query)+",", 6)+wireQuery(t, query)+"]")
		assert.Equal(t, 3, untilRateLimited(t, batcher, query))
		assert.Equal(t, 2, untilRateLimited(t, user("writer"), "mutation {"+aliasedFields(5, "signOut { revoked }")+"}"))
		assert.Equal(t, 2, untilRateLimited(t, user("reader"), nestedFollowers(2, "40")))
	})

	t.Run("keys expire", func(t *testing.T) {
		keys := s.Redis.Client.Keys(t.Context(), "*:rate:*").Val()
		require.NotEmpty(t, keys)
		for _, key := range keys {
			assert.Positive(t, s.Redis.Client.PTTL(t.Context(), key).Val(), key)
		}
	})

	t.Run("without Redis", func(t *testing.T) {
		eve := user("eve")
		eve.Must(query)
		s.Redis.Stop()
		assert.Equal(t, 9, untilRateLimited(t, eve, query))
	})
}

func TestLimitsOnPasswords(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--rate-limit=on", "--rate-limit-passwords=5", "--rate-limit-guesses=2", "--trusted-proxies=127.0.0.0/8")
	ada := signUpWith(s.Endpoint, "ada", "her password")
	nobody := s.Anonymous()
	from := func(address string) []string { return []string{"X-Forwarded-For", "203.0.113.1, " + address} }
	guess := func(handle string) string {
		return `signIn(handle: "` + handle + `", password: "a wrong guess") { token }`
	}

	assert.Equal(t, 2, untilRateLimited(t, nobody, "mutation {"+guess("ada")+"}", from("198.51.100.1")...))
	assert.Zero(t, untilRateLimited(t, s.User("bob"), "mutation {"+guess("ＡDA")+"}", from("198.51.100.1")...), "another spelling, and a token")
	assert.Empty(t, nobody.Do(signInMutation, apptest.Vars{"handle": "ada", "password": "her password"}).Code(), "the owner is not locked out")

	assert.Zero(t, untilRateLimited(t, nobody, "mutation { ...F } fragment F on Mutation {"+aliasedFields(3, guess("ada"))+"}", from("198.51.100.2")...))
	one := wireQuery(t, "mutation {"+guess("ada")+"}")
	batch := wirePost(t, nobody, "["+one+","+one+","+one+"]", from("198.51.100.3")...)
	assert.Equal(t, []string{"INVALID_CREDENTIALS", "INVALID_CREDENTIALS", "RATE_LIMITED"}, apptest.Strings(batch.Get("#.errors.0.extensions.code")))

	assert.Equal(t, 5, untilRateLimited(t, nobody, `mutation { signUp(input: {handle: "", password: ""}) { token } }`, from("198.51.100.4")...))
	assert.Empty(t, wirePost(t, nobody, wireQuery(t, `{ __typename }`), from("198.51.100.4")...).Code())
	assert.Equal(t, 2, untilRateLimited(t, ada, `mutation { changePassword(current: "a wrong guess", new: "another password") { token } }`, from("198.51.100.5")...))
}

func TestLimitsByDefaultLetAScriptSeed(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers", "--rate-limit=on")
	ada := s.User("ada")
	for range 300 {
		ada.Must(`{ viewer { id } }`)
		s.Anonymous().Must(`{ __typename }`)
		require.Equal(t, "BAD_USER_INPUT", s.Anonymous().Do(signUpMutation, apptest.Vars{"handle": "", "password": ""}).Code())
	}
}
