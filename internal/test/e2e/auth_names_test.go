package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/test/apptest"
)

const (
	namesSignUp  = `mutation($handle: String!) { signUp(input: {handle: $handle, password: "a long password"}) { token user { id } } }`
	namesSignIn  = `mutation($handle: String!, $password: String = "a long password") { signIn(handle: $handle, password: $password) { token user { id } } }`
	namesProfile = `mutation($input: UpdateProfileInput!) { updateProfile(input: $input) { user { handle name } } }`
	namesUpsert  = `mutation($id: String!, $input: UpdateProfileInput!) { upsertUser(externalId: $id, input: $input) { user { handle } } }`
	namesComment = `mutation($input: AddCommentInput!) { addComment(input: $input) { comment { id } } }`
	namesEdit    = `mutation($input: EditPostInput!) { editPost(input: $input) { post { id } } }`
)

func withInput(input apptest.Vars) apptest.Vars { return apptest.Vars{"input": input} }

func TestTheApplicationsOwnHandlesAreTaken(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	s.Service().Must(namesUpsert, apptest.Vars{"id": "synced", "input": apptest.Vars{"handle": "___"}})
	status, output := importText(t, s.Storage, "users", "id,handle\nimported,\u0430lice\n")
	require.Zero(t, status, output)
	assert.Equal(t, []string{"___", "\u0430lice"}, s.Column(t, `SELECT handle FROM users ORDER BY id`))
	assert.Equal(t, "BAD_USER_INPUT", s.Service().Do(namesUpsert, apptest.Vars{"id": "synced", "input": apptest.Vars{"handle": "a b"}}).Code())
}

func TestNoUserChoosesAHandleThatPassesForAnother(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	user := s.User("someone")
	for _, handle := range []string{"alice\u3164", "alice\ufe0f", "ali\u034fce", "\u3164", "..", "\u0430lice"} {
		assert.Equal(t, "BAD_USER_INPUT", s.Anonymous().Do(namesSignUp, apptest.Vars{"handle": handle}).Code(), handle)
		assert.Equal(t, "BAD_USER_INPUT", user.Do(namesProfile, withInput(apptest.Vars{"handle": handle})).Code(), handle)
		claimed := s.WithToken(backendToken(t, jwt.MapClaims{"sub": "sub " + handle, "preferred_username": handle, "exp": unixIn(time.Hour)}))
		assert.Regexp(t, "^user-", claimed.Must(`{ viewer { handle } }`).Get("viewer.handle").String())
	}
	assert.Zero(t, s.Count(t, `users WHERE handle NOT LIKE 'user-%'`))
	for _, handle := range []string{"Дмитрий_dev", "田中A"} {
		user.Must(namesProfile, withInput(apptest.Vars{"handle": handle}))
	}
}

func TestSignInTakesAHandleAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	id := s.Anonymous().Must(namesSignUp, apptest.Vars{"handle": "alice"}).Get("signUp.user.id").String()
	for _, typed := range []string{"@alice", "alice ", " @Alice\u00a0", "＠alice", "\u200ealice\n"} {
		assert.Equal(t, id, s.Anonymous().Must(namesSignIn, apptest.Vars{"handle": typed}).Get("signIn.user.id").String(), typed)
	}
	assert.Equal(t, "INVALID_CREDENTIALS", s.Anonymous().Do(namesSignIn, apptest.Vars{"handle": "alice", "password": "a long password "}).Code())

	limited := s.Start(t, "--no-workers", "--rate-limit=on", "--rate-limit-guesses=2")
	var codes []string
	for spaces := range 6 { // enough for the limit also if its window turns meanwhile
		codes = append(codes, limited.Anonymous().Do(namesSignIn, apptest.Vars{"handle": "alice" + strings.Repeat(" ", spaces), "password": "a guess"}).Code())
	}
	assert.Contains(t, codes, "RATE_LIMITED", "each spelling must not get guesses of its own")
}

func TestBlankMeansTheSameEverywhere(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	ada := s.User("ada")
	blog := ada.Blog("Title")
	comment := ada.Comment(blog, "Text")
	for _, blank := range []string{"", " \n", "\u200b", "\u2800", "\u3164 "} {
		user := ada.Must(namesProfile, withInput(apptest.Vars{"name": blank})).Get("updateProfile.user")
		assert.Equal(t, user.Get("handle").String(), user.Get("name").String())
		for what, reply := range map[string]apptest.Reply{
			"a title":        ada.Do(`mutation($t: String!) { publishBlog(input: {title: $t, content: ""}) { blog { id } } }`, apptest.Vars{"t": blank}),
			"an edited one":  ada.Do(namesEdit, withInput(apptest.Vars{"id": blog, "title": blank})),
			"a comment":      ada.Do(namesComment, withInput(apptest.Vars{"subjectId": blog, "content": blank})),
			"empty metadata": ada.Do(namesComment, withInput(apptest.Vars{"subjectId": blog, "content": blank, "metadata": apptest.Vars{}})),
			"an edit of it":  ada.Do(namesEdit, withInput(apptest.Vars{"id": comment, "content": blank})),
			"an external id": s.Service().Do(namesUpsert, apptest.Vars{"id": blank, "input": apptest.Vars{}}),
		} {
			assert.Equal(t, "BAD_USER_INPUT", reply.Code(), "%s of %+q", what, blank)
		}
		assert.Equal(t, "UNAUTHENTICATED", whoIs(s.WithToken(backendToken(t, jwt.MapClaims{"sub": blank, "exp": unixIn(time.Hour)}))))
	}
	sticker := ada.Must(namesComment, withInput(apptest.Vars{"subjectId": blog, "content": "", "metadata": apptest.Vars{"sticker": 1}}))
	assert.Equal(t, "BAD_USER_INPUT", ada.Do(namesEdit, withInput(apptest.Vars{"id": sticker.Get("addComment.comment.id").String(), "metadata": nil})).Code())

	_, output := importText(t, s.Storage, "blogs", "author,title,content\nada,\u200b,\n")
	assert.Contains(t, output, "a blog needs text, an image or metadata")
	ada.Must(namesProfile, withInput(apptest.Vars{"name": "Ada"}))
	runTransfer(t, s.Storage, "import", "users", importFile(t, "id,name\nada,\u2800\n"))
	assert.Equal(t, []string{"Ada"}, s.Column(t, `SELECT name FROM users`))
}

func TestStoredHandlesAndBlanksKeepWorking(t *testing.T) {
	t.Parallel()
	const handle, externalID = "\u0430lice\u3164", "\u200b"
	old := apptest.Start(t, "--no-workers")
	author := old.WithToken(old.Anonymous().Must(namesSignUp, apptest.Vars{"handle": "alice"}).Get("signUp.token").String())
	blog := author.Blog("Title")
	comment := author.Comment(blog, "Text")
	old.Stop()
	old.Exec(t, `UPDATE users SET handle = $1, handle_key = $2, name = $3, external_id = $4`, handle, social.HandleKey(handle), "\u2800", externalID)
	old.Exec(t, `UPDATE posts SET title = CASE kind WHEN 'blog' THEN $1 ELSE '' END, content = ' '`, "\u200b")
	dir, restored := filepath.Join(t.TempDir(), "export"), apptest.NewStorage(t)
	runTransfer(t, old.Storage, "export", dir, "--password-hashes")
	runTransfer(t, restored, "import", "all", dir)

	for _, storage := range []*apptest.Storage{old.Storage, restored} {
		s := storage.Start(t, "--no-workers")
		signedIn := s.Anonymous().Must(namesSignIn, apptest.Vars{"handle": "@" + handle})
		alice := s.WithToken(signedIn.Get("signIn.token").String())
		assert.Equal(t, signedIn.Get("signIn.user.id").String(), s.User(externalID).ID)
		for _, input := range []apptest.Vars{{"bio": "Hello"}, {"bio": "A form sends every field", "handle": handle}} {
			require.Equal(t, handle, alice.Must(namesProfile, withInput(input)).Get("updateProfile.user.name").String())
			s.Service().Must(namesUpsert, apptest.Vars{"id": externalID, "input": input})
		}
		posts := alice.Must(`{ viewer { posts { nodes { content ... on Blog { title } } } } }`).Get("viewer.posts.nodes")
		assert.JSONEq(t, `[{"content": " "}, {"content": " ", "title": "\u200b"}]`, posts.Raw)
		alice.Must(namesEdit, withInput(apptest.Vars{"id": blog, "content": "New"}))
		alice.Must(namesEdit, withInput(apptest.Vars{"id": comment, "content": " "}))
	}
}
