package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const (
	accountSignUp = `mutation($handle: String!, $password: String!, $name: String) {
		it: signUp(input: {handle: $handle, password: $password, name: $name}) { token expiresAt user { id handle name unreadNotificationCount } } }`
	accountSignIn = `mutation($handle: String!, $password: String!) { it: signIn(handle: $handle, password: $password) { token user { id } } }`
	accountUpdate = `mutation($input: UpdateProfileInput!) { updateProfile(input: $input) { user { handle name avatarUrl bio } } }`
)

func TestSignUpInAndOut(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	up := s.Anonymous().Must(accountSignUp, vars{"handle": "Straße", "password": "correct horse"}).Get("it")
	require.Equal(t, `["Straße","Straße",0]`, up.Get("user.[handle,name,unreadNotificationCount]").Raw)
	require.WithinDuration(t, time.Now().Add(30*24*time.Hour), up.Get("expiresAt").Time(), time.Hour)

	in := s.WithToken("stale").Must(accountSignIn, vars{"handle": "STRASSE", "password": "correct horse"}).Get("it")
	require.Equal(t, up.Get("user.id").String(), in.Get("user.id").String())
	for _, wrong := range []vars{{"handle": "Straße", "password": "Correct horse"}, {"handle": "nobody", "password": "correct horse"}, {"handle": "\x00", "password": ""}} {
		requireRefused(t, s.Anonymous().Do(accountSignIn, wrong), "INVALID_CREDENTIALS", "")
	}

	first, second := s.WithToken(up.Get("token").String()), s.WithToken(in.Get("token").String())
	secret := first.Token[strings.LastIndex(first.Token, "_")+1:]
	require.Zero(t, s.Count(t, `sessions WHERE position($1::text::bytea IN secret_hash) > 0`, secret))
	require.Equal(t, 1, s.Count(t, `users WHERE password_hash LIKE '$argon2id$%'`))

	require.True(t, first.Must(`mutation { signOut { revoked } }`).Get("signOut.revoked").Bool())
	requireRefused(t, first.Do(`{ viewer { id } }`), "UNAUTHENTICATED", "")
	require.Equal(t, "Straße", second.Must(`{ viewer { handle } }`).Get("viewer.handle").String())
	requireRefused(t, s.WithToken(second.Token+"x").Do(`{ viewer { id } }`), "UNAUTHENTICATED", "")
	require.Equal(t, "false", s.User("external").Must(`mutation { signOut { revoked } }`).Get("signOut.revoked").Raw)
}

func TestSignUpRefusals(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	for _, handle := range []string{"ada", "張三", "नमस्ते", "a.b-c_1", strings.Repeat("é", 40)} {
		s.Anonymous().Must(accountSignUp, vars{"handle": handle, "password": "12345678"})
	}
	for _, taken := range []string{"ADA", "ａｄａ"} {
		requireRefused(t, s.Anonymous().Do(accountSignUp, vars{"handle": taken, "password": "12345678"}), "CONFLICT", "handle")
	}
	for field, values := range map[string][]string{
		"handle":   {"", "a b", "a@b", "😀", "a\x00", strings.Repeat("é", 41)},
		"password": {"1234567", strings.Repeat("é", 257), "12345678\x00"},
		"name":     {strings.Repeat("é", 101), "\x00"},
	} {
		for _, value := range values {
			input := vars{"handle": "new", "password": "12345678"}
			input[field] = value
			requireRefused(t, s.Anonymous().Do(accountSignUp, input), "BAD_USER_INPUT", field)
		}
	}
	require.Equal(t, 5, s.Count(t, "users"))
}

func TestUpdateProfile(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	me, other := s.User("me"), s.User("other")
	update := func(input vars) string {
		return me.Must(accountUpdate, vars{"input": input}).Get("updateProfile.user").Raw
	}
	require.JSONEq(t, `{"handle": "me", "name": "O'Me \\ ?", "avatarUrl": "https://example.com/a.png", "bio": " x "}`,
		update(vars{"handle": "me", "name": `O'Me \ ?`, "avatarUrl": "https://example.com/a.png", "bio": " x "}))
	const cleared = `{"handle": "Me", "name": "Me", "avatarUrl": null, "bio": " x "}`
	require.JSONEq(t, cleared, update(vars{"handle": "Me", "name": nil, "avatarUrl": nil}))

	requireRefused(t, other.Do(accountUpdate, vars{"input": vars{"handle": "ME"}}), "CONFLICT", "handle")
	for field, value := range (vars{"handle": nil, "avatarUrl": "javascript:alert(1)", "bio": strings.Repeat("é", 1001)}) {
		requireRefused(t, me.Do(accountUpdate, vars{"input": vars{"name": "lost", field: value}}), "BAD_USER_INPUT", field)
	}
	require.JSONEq(t, cleared, other.Must(`{ user(handle: "me") { handle name avatarUrl bio } }`).Get("user").Raw)
}

func TestLookups(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	me := s.User("me")
	blog, question := me.Blog("b"), me.Question("q")
	const query = `query($id: ID!) { node(id: $id) { __typename } user(id: $id) { id } blog(id: $id) { id } question(id: $id) { id } }`
	found := func(id string) string {
		return s.Anonymous().Must(query, vars{"id": id}).Get(`[node.__typename,user.id,blog.id,question.id]`).Raw
	}
	require.Equal(t, `["User","`+me.ID+`"]`, found(me.ID))
	require.Equal(t, `["Blog","`+blog+`"]`, found(blog))
	require.Equal(t, `["Question","`+question+`"]`, found(question))
	require.Equal(t, `["Comment"]`, found(me.Comment(blog, "c")))
	for _, unknown := range []string{"", "7", "blog_5", "blog_-1", "notification_1", strings.Replace(blog, "blog", "question", 1)} {
		require.Equal(t, `[]`, found(unknown))
	}
	require.Equal(t, `["Blog","blog_5"]`, found(me.Blog("asked for before it existed")))
	requireRefused(t, me.Do(`{ user { id } }`), "BAD_USER_INPUT", "id")
	requireRefused(t, me.Do(`{ user(id: "user_1", handle: "me") { id } }`), "BAD_USER_INPUT", "id")
}
