package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// These tests are about choices that must last: a suspension, a block, a deletion, a removal and an undo.

const restoreUser = `mutation($id: String!) { upsertUser(externalId: $id, input: {}, restore: true) { user { id isSuspended } } }`

func TestASuspensionAndBlocksOutliveTheAccount(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	victim, leaver := s.User("victim"), s.User("leaver")
	leave := func(names ...string) {
		for _, name := range names {
			pest := s.User(name)
			victim.Act("block", pest.ID)
			leaver.Act("block", pest.ID)
			s.Suspend(pest.ID, true)
			pest.Must(deleteMyAccount)
		}
	}
	comeBack := func(s *apptest.Server, how, name string) {
		reader := s.User("victim")
		s.Warm(reader, nil)
		switch how {
		case "upsert":
			assert.True(t, s.Service().Must(restoreUser, vars{"id": name}).Get("upsertUser.user.isSuspended").Bool())
		case "import":
			runTransfer(t, s.Storage, "import", "users", "--restore-deleted", importFile(t, "id\n"+name+"\n"))
		}
		pest := s.User(name)
		requireRefused(t, pest.Do(apptest.BlogQuery, vars{"text": "again"}), "FORBIDDEN", "")
		s.Suspend(pest.ID, false)
		requireRefused(t, pest.Do(apptest.ActQuery("follow"), vars{"id": reader.ID}), "FORBIDDEN", "")
		publishAbout(pest, s.Topic("shop"))
		assert.Empty(t, reader.Feed(nil).IDs, name)
	}
	victim.Act("follow", s.Topic("shop"))
	leave("erased 1", "erased 2", "erased 3")
	s.Work()
	leave("waiting 1", "waiting 2", "waiting 3")
	leaver.Must(deleteMyAccount)
	dir := filepath.Join(t.TempDir(), "export")
	runTransfer(t, s.Storage, "export", dir)
	restored := apptest.Start(t, "--no-workers")
	runTransfer(t, restored.Storage, "import", "all", dir)

	for _, server := range []*apptest.Server{s, restored} {
		for i, how := range []string{"token", "upsert", "import"} {
			for _, stage := range []string{"erased ", "waiting "} {
				comeBack(server, how, stage+"123"[i:i+1])
			}
		}
		server.Work()
		assert.Equal(t, []int{6, 0, 0}, []int{server.Count(t, "blocks"), server.Count(t, "former_blocks"), server.Count(t, "former_accounts")})
		requireCheckPasses(t, server.Storage)
	}

	// What has been lifted does not come back with the next account.
	pest := s.User("erased 1")
	victim.Act("unblock", pest.ID)
	pest.Must(deleteMyAccount)
	s.User("erased 1").Act("follow", victim.ID)
}

func TestASuspendedAccountsHandleStaysTaken(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	const signUp = `mutation($handle: String!) { signUp(input: {handle: $handle, password: "a password"}) { token user { id } } }`
	for handle, want := range map[string]string{"pest": "CONFLICT", "guest": ""} {
		grant := s.Anonymous().Must(signUp, vars{"handle": handle}).Get("signUp")
		s.Suspend(grant.Get("user.id").String(), want != "")
		s.WithToken(grant.Get("token").String()).Must(deleteMyAccount)
		assert.Equal(t, want, s.Anonymous().Do(signUp, vars{"handle": strings.ToUpper(handle)}).Code())
	}
	requireRefused(t, s.User("other").Do(`mutation { updateProfile(input: {handle: "pest"}) { user { id } } }`), "CONFLICT", "handle")
}

func TestOnlyRestoreBringsBackAUserOrATopic(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	for kind, upsert := range map[string]string{"user": "upsertUser", "topic": "upsertTopic"} {
		query := `mutation($restore: Boolean) { ` + upsert + `(externalId: "it", input: {name: "Name"}, restore: $restore) { __typename } }`
		s.Service().Must(query)
		s.Service().Must(apptest.RemoveQuery, named(kind, "it"))
		reply := s.Service().Do(query)
		requireRefused(t, reply, "CONFLICT", "externalId")
		assert.Contains(t, reply.Raw, "restore: true")
		assert.Zero(t, s.Count(t, kind+`s WHERE external_id = 'it'`))
		s.Service().Must(query, vars{"restore": true})
		s.Service().Must(query)
		assert.Equal(t, 1, s.Count(t, kind+`s WHERE external_id = 'it' AND name = 'Name'`))
	}
}

func TestAFollowThatItsTargetEndedStaysEnded(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	shy, open := s.User("shy"), s.User("open")
	shy.SetPrivate(true)
	file := importFile(t, "follower,followee\nremoved,shy\nblocked,shy\nimport-blocked,shy\nremoved,open\n")
	runTransfer(t, s.Storage, "import", "follows", file)
	s.User("rejected").Act("follow", shy.ID)
	shy.Act("rejectFollowRequest", s.User("rejected").ID)
	shy.Act("removeFollower", s.User("removed").ID)
	open.Act("removeFollower", s.User("removed").ID)
	shy.Act("block", s.User("blocked").ID)
	runTransfer(t, s.Storage, "import", "blocks", importFile(t, "blocker,blocked\nshy,import-blocked\n"))
	shy.Act("unblock", s.User("blocked").ID)
	shy.Act("unblock", s.User("import-blocked").ID)

	assert.Contains(t, runTransfer(t, s.Storage, "import", "follows", file), "4 follows that had been ended since")
	runTransfer(t, s.Storage, "import", "follows", importFile(t, "follower,followee\nrejected,shy\n"))
	follow := func(user, target string, at any) apptest.Reply {
		return s.Service().Do(apptest.SetFollowQuery, vars{"user": user, "target": vars{"user": target}, "at": at})
	}
	requireSync(t, follow("removed", "open", nil), false, true)
	for _, user := range []string{"removed", "rejected", "blocked", "import-blocked"} {
		requireSync(t, follow(user, "shy", nil), true, true)
		requireSync(t, follow(user, "shy", "2020-01-01T00:00:00Z"), false, true)
	}
	assert.Equal(t, []int{0, 4}, []int{s.Count(t, "follows"), s.Count(t, "follow_requests")})

	for _, target := range []string{"shy", "open"} {
		requireSync(t, follow("removed", target, time.Now().Add(time.Second)), true, true)
	}
	assert.Equal(t, []int{2, 3}, []int{s.Count(t, "follows"), s.Count(t, "removed_followers")})
	requireCheckPasses(t, s.Storage)
}

func TestEveryUndoHoldsWhileItsTargetIsOutOfSight(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	ada, gone, asker, pest := s.User("ada"), s.User("gone"), s.User("asker"), s.User("pest")
	question := gone.Question("why?")
	gone.Act("follow", ada.ID)
	for _, act := range [][2]string{{"like", question}, {"repost", question}, {"follow", question}, {"follow", gone.ID}, {"mute", gone.ID}, {"block", pest.ID}} {
		ada.Act(act[0], act[1])
	}
	ada.SetPrivate(true)
	asker.Act("follow", ada.ID)
	for _, user := range []string{gone.ID, asker.ID, pest.ID} {
		s.Suspend(user, true)
	}

	for _, c := range []struct {
		mutation, id, field, table string
		rows                       int
	}{
		{"unlike", question, "post", "likes", 0}, {"unrepost", question, "post", "reposts", 0},
		{"unfollow", question, "target", "follows", 2}, {"unfollow", gone.ID, "target", "follows", 1},
		{"removeFollower", gone.ID, "user", "follows", 0}, {"rejectFollowRequest", asker.ID, "user", "follow_requests", 0},
		{"unmute", gone.ID, "user", "mutes", 0}, {"unblock", pest.ID, "user", "blocks", 0},
		{"mute", pest.ID, "user", "mutes", 1}, {"block", gone.ID, "user", "blocks", 1},
	} {
		kind, _, _ := strings.Cut(c.id, "_")
		for _, id := range []string{c.id, kind + "_999999"} {
			ask := func(selection string) apptest.Reply {
				return ada.Do(strings.Replace(apptest.ActQuery(c.mutation), "__typename", selection, 1), vars{"id": id})
			}
			assert.JSONEq(t, `{"data": {"`+c.mutation+`": {"changed": false}}}`, ask("changed").Get("{data,errors}").Raw)
			require.Equal(t, c.rows, s.Count(t, c.table), c.mutation)
			reply := ask(c.field + " { id }")
			assert.Equal(t, []string{"NOT_FOUND", c.field}, []string{reply.Code(), reply.Get("errors.0.path.1").String()})
		}
	}
	s.Work()
	requireCheckPasses(t, s.Storage)
}
