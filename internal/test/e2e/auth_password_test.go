package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const (
	signUpMutation         = `mutation($handle: String!, $password: String!) { it: signUp(input: {handle: $handle, password: $password}) { token expiresAt user { id } } }`
	signInMutation         = `mutation($handle: String!, $password: String!) { it: signIn(handle: $handle, password: $password) { token user { id } } }`
	changePasswordMutation = `mutation($current: String!, $new: String!) { it: changePassword(current: $current, new: $new) { token user { id } } }`
)

// grantedBy runs a mutation that gives a token, and makes a client with it.
func grantedBy(c *apptest.Client, mutation string, vars apptest.Vars) *apptest.Client {
	grant := c.Must(mutation, vars).Get("it")
	return &apptest.Client{Endpoint: c.Endpoint, Token: grant.Get("token").String(), ID: grant.Get("user.id").String()}
}

func signUpWith(e apptest.Endpoint, handle, password string) *apptest.Client {
	return grantedBy(e.Anonymous(), signUpMutation, apptest.Vars{"handle": handle, "password": password})
}

func signInWith(e apptest.Endpoint, handle, password string) *apptest.Client {
	return grantedBy(e.Anonymous(), signInMutation, apptest.Vars{"handle": handle, "password": password})
}

// whoIs gives the id of the client's user, or the code with which the token is refused.
func whoIs(c *apptest.Client) string {
	reply := c.Do(`{ viewer { id } }`)
	return reply.Code() + reply.Get("data.viewer.id").String()
}

func TestAuthPasswords(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	nobody := s.Anonymous()
	const password = "pass phrase ☃"

	t.Run("sign up, in and out", func(t *testing.T) {
		grant := nobody.Must(signUpMutation, apptest.Vars{"handle": "Ada", "password": password}).Get("it")
		assert.WithinDuration(t, time.Now().Add(30*24*time.Hour), grant.Get("expiresAt").Time(), time.Hour)
		first, second := s.WithToken(grant.Get("token").String()), signInWith(s.Endpoint, "aDA", password)
		assert.Equal(t, second.ID, whoIs(first))

		assert.True(t, first.Must(`mutation { signOut { revoked } }`).Get("signOut.revoked").Bool())
		assert.Equal(t, "UNAUTHENTICATED", whoIs(first))
		assert.Equal(t, second.ID, whoIs(second))
		assert.False(t, s.User("external").Must(`mutation { signOut { revoked } }`).Get("signOut.revoked").Bool())

		secret := second.Token[strings.LastIndex(second.Token, "_")+1:]
		assert.Zero(t, s.Count(t, `users u, sessions s WHERE strpos(u::text || s::text, $1) + strpos(u::text, $2) > 0`, secret, password))
	})

	t.Run("refusals", func(t *testing.T) {
		wrong := nobody.Do(signInMutation, apptest.Vars{"handle": "ada", "password": "not her password"})
		assert.Equal(t, "INVALID_CREDENTIALS", wrong.Code())
		passwordless := s.User("external").Must(`{ viewer { handle } }`).Get("viewer.handle").String()
		for _, handle := range []string{"nobody", "a\x00b", passwordless} {
			assert.Equal(t, wrong.Raw, nobody.Do(signInMutation, apptest.Vars{"handle": handle, "password": ""}).Raw)
		}
		for _, c := range []struct{ handle, password, code, field string }{
			{"ＡＤＡ", password, "CONFLICT", "handle"},
			{"a b", password, "BAD_USER_INPUT", "handle"},
			{"bob", "7 chars", "BAD_USER_INPUT", "password"},
			{"bob", strings.Repeat("x", 257), "BAD_USER_INPUT", "password"},
		} {
			reply := nobody.Do(signUpMutation, apptest.Vars{"handle": c.handle, "password": c.password})
			assert.Equal(t, []string{c.code, c.field}, []string{reply.Code(), reply.Field()})
		}
	})

	t.Run("changePassword revokes every earlier token", func(t *testing.T) {
		other := s.Start(t, "--no-workers")
		laptop := signUpWith(s.Endpoint, "eve", password)
		phone := signInWith(other.Endpoint, "eve", password)
		assert.Equal(t, "INVALID_CREDENTIALS", laptop.Do(changePasswordMutation, apptest.Vars{"current": "a wrong guess", "new": "a new password"}).Code())
		assert.Equal(t, "new", laptop.Do(changePasswordMutation, apptest.Vars{"current": password, "new": "short"}).Field())
		require.Equal(t, laptop.ID, whoIs(phone))

		fresh := grantedBy(laptop, changePasswordMutation, apptest.Vars{"current": password, "new": "a new password"})
		assert.Equal(t, laptop.ID, whoIs(fresh))
		assert.Equal(t, "UNAUTHENTICATED", whoIs(laptop))
		apptest.Eventually(t, "the other process refuses the token", func() bool { return whoIs(phone) == "UNAUTHENTICATED" })
		assert.Equal(t, "INVALID_CREDENTIALS", nobody.Do(signInMutation, apptest.Vars{"handle": "eve", "password": password}).Code())
		signInWith(s.Endpoint, "eve", "a new password")
	})

	t.Run("a session ends", func(t *testing.T) {
		old := signUpWith(s.Endpoint, "old", password)
		assert.Equal(t, "UNAUTHENTICATED", whoIs(s.WithToken(old.Token+"A")))
		s.Exec(t, `UPDATE sessions SET expires_ms = 1 WHERE user_id = $1`, apptest.Number(old.ID))
		apptest.Eventually(t, "the token has expired", func() bool { return whoIs(old) == "UNAUTHENTICATED" })
	})

	t.Run("only signIn and signUp ignore a bad token", func(t *testing.T) {
		stale := s.WithToken("stale")
		grantedBy(stale, signUpMutation, apptest.Vars{"handle": "fay", "password": password})
		grantedBy(stale, signInMutation, apptest.Vars{"handle": "fay", "password": password})
		for _, query := range []string{
			`{ __typename }`, `{ posts { __typename } }`, `{ signIn: viewer { id } }`,
			`mutation { signIn(handle: "fay", password: "` + password + `") { token } signOut { revoked } }`,
		} {
			assert.Equal(t, "UNAUTHENTICATED", stale.Do(query).Code(), query)
		}
		reply := stale.Do(`{ viewer { id } them: user(handle: "fay") { id } }`)
		assert.JSONEq(t, `{"viewer": null, "them": null}`, reply.Get("data").Raw)
		assert.ElementsMatch(t, []string{"viewer", "them"}, apptest.Strings(reply.Get("errors.#.path.0")))
	})

	t.Run("the header's form", func(t *testing.T) {
		token := signInWith(s.Endpoint, "fay", password).Token
		for header, code := range map[string]string{
			"": "", "bearer " + token: "", token: "UNAUTHENTICATED", "Basic " + token: "UNAUTHENTICATED", "Bearer": "UNAUTHENTICATED", "Bearer null": "UNAUTHENTICATED",
		} {
			assert.Equal(t, code, wirePost(t, nobody, wireQuery(t, `{ viewer { id } }`), "Authorization", header).Code(), header)
		}
	})
}

func TestAuthSignUpSetting(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	signUpWith(s.Endpoint, "ada", "her password")
	for _, c := range []struct {
		flags []string
		want  string
	}{
		{[]string{"--signup=off", "--jwt-secret="}, "FORBIDDEN"},
		{[]string{"--signup="}, "FORBIDDEN"},
		{[]string{"--signup=", "--jwt-secret=", "--oidc-issuer=" + s.URL, "--oidc-audience=feedline"}, "FORBIDDEN"},
		{[]string{"--signup=", "--jwt-secret="}, ""},
	} {
		server := s.Start(t, append(c.flags, "--no-workers")...)
		assert.Equal(t, c.want, server.Anonymous().Do(signUpMutation, apptest.Vars{"handle": "bob", "password": "his password"}).Code(), c.flags)
		signInWith(server.Endpoint, "ada", "her password")
	}
}
