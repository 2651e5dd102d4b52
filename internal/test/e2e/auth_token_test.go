package e2e

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func signedToken(t *testing.T, method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
	t.Helper()
	token, err := jwt.NewWithClaims(method, claims).SignedString(key)
	require.NoError(t, err)
	return token
}

// backendToken is what an application's backend would sign.
func backendToken(t *testing.T, claims jwt.MapClaims) string {
	return signedToken(t, jwt.SigningMethodHS256, []byte(apptest.Secret), claims)
}

func unixIn(d time.Duration) int64 { return time.Now().Add(d).Unix() }

func TestAuthTokens(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	later := unixIn(time.Hour)
	with := func(claims jwt.MapClaims) *apptest.Client { return s.WithToken(backendToken(t, claims)) }

	t.Run("bad ones", func(t *testing.T) {
		claims := jwt.MapClaims{"sub": "mallory", "exp": later}
		good, other := strings.Split(s.User("ada").Token, "."), strings.Split(backendToken(t, claims), ".")
		for name, token := range map[string]string{
			"expired":          backendToken(t, jwt.MapClaims{"sub": "mallory", "exp": unixIn(-time.Second)}),
			"without exp":      backendToken(t, jwt.MapClaims{"sub": "mallory"}),
			"not yet valid":    backendToken(t, jwt.MapClaims{"sub": "mallory", "exp": later, "nbf": later}),
			"without sub":      backendToken(t, jwt.MapClaims{"exp": later}),
			"sub with a NUL":   backendToken(t, jwt.MapClaims{"sub": "mallory\x00", "exp": later}),
			"a similar scope":  backendToken(t, jwt.MapClaims{"scope": "feedline:services", "exp": later}),
			"another audience": backendToken(t, jwt.MapClaims{"sub": "mallory", "exp": later, "aud": "billing"}),
			"other audiences":  backendToken(t, jwt.MapClaims{"scope": "feedline:service", "exp": later, "aud": []string{"billing", "mail"}}),
			"unsigned":         signedToken(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, claims),
			"no signature":     other[0] + "." + other[1] + ".",
			"altered":          good[0] + "." + other[1] + "." + good[2],
			"another secret":   signedToken(t, jwt.SigningMethodHS256, []byte(apptest.Secret+"!"), claims),
			"HS512":            signedToken(t, jwt.SigningMethodHS512, []byte(apptest.Secret), claims),
			"RS256":            signedToken(t, jwt.SigningMethodRS256, newIssuerKey(t).private, claims),
			"no such session":  "fl_999999_AAAA",
			"junk":             "fl_",
		} {
			assert.Equal(t, "UNAUTHENTICATED", whoIs(s.WithToken(token)), name)
		}
		assert.Zero(t, s.Count(t, `users WHERE external_id = 'mallory'`))

		secretless := s.Start(t, "--jwt-secret=", "--no-workers")
		assert.Equal(t, "UNAUTHENTICATED", whoIs(secretless.WithToken(signedToken(t, jwt.SigningMethodHS256, []byte{}, claims))))
	})

	t.Run("an audience that is Feedline's", func(t *testing.T) {
		ada, named := s.User("ada").ID, s.Start(t, "--no-workers", "--jwt-audience=social,authenticated")
		assert.Equal(t, ada, whoIs(with(jwt.MapClaims{"sub": "ada", "exp": later, "aud": []string{"billing", "feedline"}})))
		assert.Equal(t, ada, whoIs(with(jwt.MapClaims{"sub": "ada", "exp": later, "aud": "authenticated"}).On(named.Endpoint)))
		assert.Equal(t, "UNAUTHENTICATED", whoIs(with(jwt.MapClaims{"sub": "ada", "exp": later, "aud": "feedline"}).On(named.Endpoint)))
	})

	t.Run("an unknown sub becomes one user", func(t *testing.T) {
		grace := with(jwt.MapClaims{"sub": "auth0|1", "exp": later, "preferred_username": "grace", "name": "Grace H."})
		var requests sync.WaitGroup
		for range 8 {
			requests.Go(func() {
				reply, err := grace.Try(`{ viewer { externalId handle name } }`)
				assert.NoError(t, err)
				assert.JSONEq(t, `{"data": {"viewer": {"externalId": "auth0|1", "handle": "grace", "name": "Grace H."}}}`, reply.Raw)
			})
		}
		requests.Wait()
		for sub, wish := range map[string]any{"secret-1": "GRACE", "secret-2": "not a handle", "secret-3": nil} {
			viewer := with(jwt.MapClaims{"sub": sub, "exp": later, "preferred_username": wish}).Must(`{ viewer { handle name } }`)
			assert.Regexp(t, `^user-\w+$`, viewer.Get("viewer.handle").String())
			assert.NotContains(t, viewer.Raw, sub)
		}
	})

	t.Run("services", func(t *testing.T) {
		status, token := s.Run("token", "--service")
		require.Zero(t, status, token)
		const upsert = `mutation($input: UpdateProfileInput!) { upsertUser(externalId: "crm-7", input: $input) { user { id externalId handle name } } }`
		created := s.WithToken(strings.TrimSpace(token)).Must(upsert, apptest.Vars{"input": apptest.Vars{"handle": "lin", "name": "Lin"}}).Get("upsertUser.user")
		assert.Equal(t, created.Get("id").String(), s.User("crm-7").ID)

		for _, scope := range []any{"read feedline:service write", []string{"feedline:service"}} {
			service := with(jwt.MapClaims{"sub": "client-1", "scope": scope, "exp": later})
			assert.Empty(t, whoIs(service), "a service is no user")
			updated := service.Must(upsert, apptest.Vars{"input": apptest.Vars{"name": "Lin Y."}}).Get("upsertUser.user")
			assert.Equal(t, strings.Replace(created.Raw, `"Lin"`, `"Lin Y."`, 1), updated.Raw)
		}
		assert.Equal(t, "CONFLICT", s.Service().Do(`mutation { upsertUser(externalId: "crm-8", input: {handle: "LIN"}) { __typename } }`).Code())
		assert.JSONEq(t, `{"user": null}`, s.Service().Must(`{ user(externalId: "crm-8") { id } }`).Raw, "a failed upsert makes no user")
	})

	t.Run("a deleted account does not come back", func(t *testing.T) {
		before := with(jwt.MapClaims{"sub": "leaver", "exp": later, "iat": unixIn(0)})
		undated := with(jwt.MapClaims{"sub": "leaver", "exp": later})
		id := whoIs(before)
		require.Equal(t, id, whoIs(undated))
		before.Must(`mutation { deleteAccount { deletedId } }`)
		refused := func() {
			assert.Equal(t, "UNAUTHENTICATED", whoIs(before))
			assert.Equal(t, "UNAUTHENTICATED", whoIs(undated))
		}
		refused()
		s.AwaitJobs(t)
		refused()
		assert.Zero(t, s.Count(t, `users WHERE external_id = 'leaver'`))

		returned := whoIs(with(jwt.MapClaims{"sub": "leaver", "exp": later, "iat": unixIn(time.Second)}))
		assert.Regexp(t, `^user_`, returned)
		assert.NotEqual(t, id, returned)
		refused()
	})
}

func TestAuthEndsSubscriptions(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	other := s.Start(t, "--no-workers")
	leaver, signedOut, changed := s.User("leaver"), signUpWith(s.Endpoint, "out", "a password"), signUpWith(s.Endpoint, "changed", "a password")
	bystander := wireConnect(t, s.User("bystander"))
	bystander.subscribe("1", ownPostsSubscription)

	type subscriber struct {
		socket wireSocket
		events wireEvents
		client *apptest.Client
	}
	var subscribers []subscriber
	subscribe := func(c *apptest.Client) {
		socket := wireConnect(t, c)
		socket.subscribe("1", ownPostsSubscription)
		subscribers = append(subscribers, subscriber{socket, wireSSE(t, c, `subscription { notificationReceived { __typename } }`), c})
	}
	for _, c := range []*apptest.Client{leaver, signedOut, changed} {
		subscribe(c)
	}
	awaitOpenSubscriptions(t, s, 7)
	subscribe(s.WithToken(backendToken(t, jwt.MapClaims{"sub": "brief", "exp": unixIn(3 * time.Second)})))

	other.Service().Act("deleteAccount", leaver.ID)
	signedOut.On(other.Endpoint).Must(`mutation { signOut { revoked } }`)
	changed.On(other.Endpoint).Must(changePasswordMutation, apptest.Vars{"current": "a password", "new": "a new password"})
	for i, subscriber := range subscribers {
		requireClosedAsForbidden(t, subscriber.socket)
		name, _ := subscriber.events.next()
		assert.Empty(t, name, `subscriber %d: "complete" would tell the client not to come back with a new token`, i)

		// With the same token, the client is told why.
		events := wireSSE(t, subscriber.client, ownPostsSubscription)
		_, last := events.next()
		assert.Equal(t, "UNAUTHENTICATED", last.Code(), i)
		name, _ = events.next()
		assert.Equal(t, "complete", name, i)
	}
	awaitOpenSubscriptions(t, s, 1)
	bystander.write(`{"type": "ping"}`)
	bystander.expect("pong")
}

// requireClosedAsForbidden requires that the socket is closed with 4403, with no message before that.
func requireClosedAsForbidden(t *testing.T, socket wireSocket) {
	t.Helper()
	message, err := socket.read()
	require.EqualValues(t, 4403, websocket.CloseStatus(err), message.Raw)
}

func TestAuthWebsocketsRefuseBadTokensByClosing(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	suspended := s.User("suspended")
	s.Suspend(suspended.ID, true)
	for _, token := range []string{"never good", suspended.Token} {
		socket, err := wireDial(t, s.Endpoint, websocket.DialOptions{})
		require.NoError(t, err)
		socket.write(`{"type": "connection_init", "payload": {"Authorization": "Bearer ` + token + `"}}`)
		requireClosedAsForbidden(t, socket)
	}

	// This subscription arrives after the token has ended, and before the socket's next check.
	leaver := s.User("leaver")
	socket := wireConnect(t, leaver)
	leaver.Must(`mutation { deleteAccount { deletedId } }`)
	socket.subscribe("1", ownPostsSubscription)
	requireClosedAsForbidden(t, socket)

	anonymous := wireConnect(t, s.Anonymous())
	anonymous.subscribe("1", ownPostsSubscription)
	assert.Equal(t, "UNAUTHENTICATED", anonymous.errorCode())
}
