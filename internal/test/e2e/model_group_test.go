package e2e

import (
	"cmp"
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/test/apptest"
)

func (m *feedMachine) group(t *rapid.T) string { return rapid.SampledFrom(m.groups).Draw(t, "group") }

// newGroup makes a group with some members.
func (m *feedMachine) newGroup(t *rapid.T, private bool) string {
	founder := m.user(t)
	var members []*apptest.Client
	for _, user := range m.users {
		if user.ID != founder.ID && !m.model.suspended[user.ID] && rapid.IntRange(0, 2).Draw(t, "stays out") != 2 {
			members = append(members, m.client(user.ID))
		}
	}
	group := founder.Group("club", private, members...)
	m.model.register(group)
	m.model.private[group], m.model.admins[modelPair{founder.ID, group}] = private, m.now
	for _, member := range append(members, founder) {
		m.model.follow(member.ID, group, m.now)
	}
	return group
}

// usersIn returns the users, suspended or not, whom some pairs relate to an object. The longest-standing is first.
func (m *feedMachine) usersIn(pairs map[modelPair]int64, object string) (users []string) {
	for pair := range pairs {
		if pair.object == object {
			users = append(users, pair.user)
		}
	}
	slices.SortFunc(users, func(a, b string) int {
		return cmp.Or(cmp.Compare(pairs[modelPair{a, object}], pairs[modelPair{b, object}]), m.model.born[a]-m.model.born[b])
	})
	return users
}

// firstActive returns the first of some users who is not suspended, or "".
func (m *feedMachine) firstActive(users []string) string {
	return cmp.Or(slices.DeleteFunc(users, func(user string) bool { return m.model.suspended[user] })...)
}

// adminOf returns an admin of a group who can act, or nil.
func (m *feedMachine) adminOf(group string) *apptest.Client {
	if admin := m.firstActive(m.usersIn(m.model.admins, group)); admin != "" {
		return m.client(admin)
	}
	return nil
}

// mustStay reports whether a user is the last admin of a group that has other members.
func (m *feedMachine) mustStay(user, group string) bool {
	return slices.Equal(m.usersIn(m.model.admins, group), []string{user}) && len(m.usersIn(m.model.follows, group)) > 1
}

// joinOrLeave has a member leave a group, and anyone else join it or ask to.
func (m *feedMachine) joinOrLeave(t *rapid.T) {
	user, group := m.user(t), m.group(t)
	switch stands := m.model.following(user.ID, group) || modelHas(m.model.requests, user.ID, group); {
	case stands && rapid.Bool().Draw(t, "leave"):
		if m.act(t, user, "unfollow", group, m.mustStay(user.ID, group)) {
			m.model.leave(user.ID, group)
		}
	case !m.act(t, user, "follow", group, modelHas(m.model.bans, user.ID, group)) || stands:
	case m.model.private[group]:
		m.model.requests[modelPair{user.ID, group}] = m.now
	default:
		m.model.follow(user.ID, group, m.now)
	}
}

// manage has an admin, or now and then anyone, change how a user stands in a group. A service steps in if no admin can act.
func (m *feedMachine) manage(t *rapid.T) {
	model, group, user := m.model, m.group(t), rapid.SampledFrom(m.users).Draw(t, "whom").ID
	caller := cmp.Or(m.adminOf(group), m.server.Service())
	if rapid.IntRange(0, 7).Draw(t, "by anyone") == 7 {
		caller = m.user(t)
	}
	if waiting := m.usersIn(model.requests, group); len(waiting) > 0 {
		user = waiting[0]
	}
	acts := []string{"ban"}
	switch {
	case user == caller.ID:
		acts = []string{"demote"}
	case modelHas(model.requests, user, group):
		acts = []string{"acceptFollowRequest", "acceptFollowRequest", "rejectFollowRequest", "ban"}
	case modelHas(model.bans, user, group):
		acts = []string{"unban"}
	case modelHas(model.admins, user, group):
		acts = []string{"demote", "removeFollower", "ban"}
	case model.following(user, group):
		acts = []string{"promote", "removeFollower", "ban"}
	}
	act, pair := rapid.SampledFrom(acts).Draw(t, "act"), modelPair{user, group}
	byUser, named := caller.ID != "", []string{}
	mayManage := !byUser || modelHas(model.admins, caller.ID, group)
	if byUser && mayManage && (act == "promote" || act == "acceptFollowRequest") { // The other acts hold for a user who is out of sight.
		named = append(named, user)
	}
	reply := caller.Do(apptest.ManageQuery(act), vars{"group": group, "user": user})
	if !m.allowed(t, reply, caller.ID, !mayManage || (byUser && act == "demote" && m.mustStay(user, group)), named...) {
		return
	}
	switch m.tried[act]++; act {
	case "acceptFollowRequest":
		model.follow(user, group, m.now)
	case "promote":
		model.admins[pair] = m.now
	case "demote":
		delete(model.admins, pair)
	case "unban":
		delete(model.bans, pair)
	case "ban":
		model.bans[pair] = m.now
		model.leave(user, group)
	default:
		model.leave(user, group)
	}
}

// passOn gives each group that a deleted account has left without an admin to its longest-standing member.
// A job does that, so this runs it at once.
func (m *feedMachine) passOn(groups []string) {
	for _, group := range groups {
		m.finishJobs()
		if heir := m.firstActive(m.usersIn(m.model.follows, group)); heir != "" && len(m.usersIn(m.model.admins, group)) == 0 {
			m.model.admins[modelPair{heir, group}] = m.now
		}
	}
}

// setAccess widens or narrows a post's audience, or changes who can comment on it.
func (m *feedMachine) setAccess(t *rapid.T) {
	found, ok := m.post(t, "BLOG", "QUESTION")
	if !ok || m.model.suspended[found.author] {
		t.Skip("nothing to edit")
	}
	post := m.model.find(found.id)
	name, field, values := "audience", &post.audience, []string{"", "FOLLOWERS", "AUTHOR"}
	if rapid.IntRange(0, 3).Draw(t, "who can comment") == 3 {
		name, field, values = "whoCanComment", &post.whoCanComment, []string{"", "FOLLOWERS", "NOBODY"}
	}
	to := rapid.SampledFrom(slices.DeleteFunc(values, func(value string) bool { return value == *field })).Draw(t, "to")
	reply := m.client(post.author).Do(apptest.EditQuery, vars{"input": vars{"id": post.id, name: cmp.Or(to, "EVERYONE")}})
	if name == "audience" && post.group != "" && (post.audience == "AUTHOR" && !m.model.following(post.author, post.group) ||
		to == "" && modelHas(m.model.bans, post.author, post.group)) {
		require.Equal(t, "FORBIDDEN", reply.Code())
		return
	}
	require.Empty(t, reply.Code(), reply.Raw)
	*field = to
	m.tried[name+" "+cmp.Or(*field, "EVERYONE")]++
}

// end has a post expire, or deletes a group. The posts' rows stay until their job has run.
func (m *feedMachine) end(t *rapid.T) {
	var ended func(modelPost) bool
	var group string
	switch post, found := m.post(t, "BLOG", "QUESTION"); {
	case !found:
		t.Skip("there is no post")
	case post.group != "" && rapid.Bool().Draw(t, "its group"):
		group, ended = post.group, func(p modelPost) bool { return p.group == post.group }
		cmp.Or(m.adminOf(group), m.server.Service()).Act("deleteGroup", group)
		m.tried["deleteGroup"]++
	default:
		ended = func(p modelPost) bool { return p.id == post.id }
		expirePosts(m.t, m.server, post.id)
		m.tried["expire"]++
	}
	for _, p := range m.model.posts {
		m.hasEndedPosts[p.author] = m.hasEndedPosts[p.author] || ended(p)
	}
	if m.model.deletePosts(ended); group != "" {
		m.groups[slices.Index(m.groups, group)] = m.newGroup(t, m.model.private[group])
		m.model.forget(group)
	}
}

// removeEndedPostsOf runs the jobs that remove ended posts, if a user has any. Who keeps sight of their comments is
// settled only then, so the model, which settles it at once, calls this before their author's privacy changes.
func (m *feedMachine) removeEndedPostsOf(user string) {
	if m.hasEndedPosts[user] {
		m.finishJobs()
		removeExpiredPosts(m.t, m.server)
		clear(m.hasEndedPosts)
	}
}

func (m *feedMachine) finishJobs() {
	m.server.RunJobs(m.pending...)
	m.done, m.pending = append(m.done, m.pending...), nil
	m.server.Work()
}

// expirePosts puts the expiry of some posts in the past, and has a server notice that.
func expirePosts(t *testing.T, s *apptest.Server, posts ...string) {
	t.Helper()
	for _, post := range posts {
		s.Exec(t, `UPDATE posts SET expires_ms = 1 WHERE id = $1`, apptest.Number(post))
	}
	require.NoError(t, s.App.Store.SyncChanges(context.Background()))
}

// removeExpiredPosts deletes expired posts as a worker does, without the worker's wait between rounds.
func removeExpiredPosts(t *testing.T, s *apptest.Server) {
	t.Helper()
	require.NoError(t, s.App.Store.Write(context.Background(), func(tx *postgres.Tx) error {
		posts, err := tx.LockExpiredPosts(100)
		for _, post := range posts {
			if err == nil {
				err = tx.DeletePost(post)
			}
		}
		return err
	}))
}
