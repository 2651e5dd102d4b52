package e2e

import (
	"cmp"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/feedline/feedline/internal/test/apptest"
)

// user picks one who can act: at most one is suspended at a time.
func (m *feedMachine) user(t *rapid.T) *apptest.Client {
	active := slices.DeleteFunc(slices.Clone(m.users), func(u *apptest.Client) bool { return m.model.suspended[u.ID] })
	return active[rapid.IntRange(0, len(active)-1).Draw(t, "user")].On(m.server.Endpoint)
}

func (m *feedMachine) pair(t *rapid.T) (user *apptest.Client, other string) {
	user = m.user(t)
	others := slices.DeleteFunc(slices.Clone(m.users), func(u *apptest.Client) bool { return u.ID == user.ID })
	return user, others[rapid.IntRange(0, len(others)-1).Draw(t, "other")].ID
}

// post picks any post of some kinds, visible or not. Newer ones are likelier.
func (m *feedMachine) post(t *rapid.T, kinds ...string) (post modelPost, found bool) {
	posts := slices.DeleteFunc(slices.Clone(m.model.posts), func(p modelPost) bool { return !slices.Contains(kinds, p.kind) })
	if len(posts) == 0 {
		return post, false
	}
	return posts[len(posts)-1-rapid.IntRange(0, len(posts)-1).Draw(t, "post")], true
}

func (m *feedMachine) anyPost(t *rapid.T) modelPost {
	post, found := m.post(t, "BLOG", "QUESTION", "COMMENT")
	if !found {
		t.Skip("there is no post")
	}
	return post
}

// allowed checks that a mutation was NOT_FOUND exactly if the user cannot see all that it names, and
// otherwise FORBIDDEN exactly if forbidden.
func (m *feedMachine) allowed(t *rapid.T, reply apptest.Reply, user string, forbidden bool, named ...string) bool {
	want := map[bool]string{true: "FORBIDDEN"}[forbidden]
	if slices.ContainsFunc(named, func(id string) bool { return !m.model.sees(user, id) }) {
		want = "NOT_FOUND"
	}
	require.Equal(t, want, reply.Code(), reply.Raw)
	return want == ""
}

// act runs a mutation that takes one id, and is allowed for it.
func (m *feedMachine) act(t *rapid.T, user *apptest.Client, mutation, id string, forbidden bool) bool {
	return m.allowed(t, user.Do(apptest.ActQuery(mutation), vars{"id": id}), user.ID, forbidden, id)
}

func (m *feedMachine) publish(t *rapid.T) {
	user := m.user(t)
	post := modelPost{author: user.ID, time: m.now, kind: rapid.SampledFrom([]string{"BLOG", "QUESTION", "COMMENT", "COMMENT"}).Draw(t, "kind")}
	subject, found := m.post(t, "QUESTION", rapid.SampledFrom([]string{"QUESTION", "BLOG"}).Draw(t, "on"))
	if post.kind == "COMMENT" && !found {
		post.kind = "QUESTION"
	}
	if post.kind == "COMMENT" && !m.comment(t, user, &post, subject) || post.kind != "COMMENT" && !m.publishRoot(t, user, &post) {
		return
	}
	m.model.register(post.id)
	m.model.posts = append(m.model.posts, post)
}

// publishRoot publishes a blog or a question, which may have an audience and a group.
func (m *feedMachine) publishRoot(t *rapid.T, user *apptest.Client, post *modelPost) bool {
	post.audience = rapid.SampledFrom([]string{"", "", "", "", "FOLLOWERS", "AUTHOR"}).Draw(t, "audience")
	query, input := `mutation($input: AskQuestionInput!) { it: askQuestion(input: $input) { post: question { id } } }`, vars{"title": "text"}
	if post.kind == "BLOG" {
		post.topics = m.someTopics(t)
		query, input, post.firstTopics = apptest.PublishQuery, vars{"content": "text", "topicIds": post.topics}, post.topics
	}
	if input["audience"] = cmp.Or(post.audience, "EVERYONE"); rapid.Bool().Draw(t, "in a group") {
		post.group = m.group(t)
		input["groupId"] = post.group
	}
	post.labels = someLabels(t)
	input["labels"] = post.labels
	reply := user.Do(query, vars{"input": input})
	post.id = reply.Get("data.it.post.id").String()
	return m.allowed(t, reply, user.ID, post.group != "" && !m.model.following(user.ID, post.group))
}

// comment may answer an earlier one, and mention someone.
func (m *feedMachine) comment(t *rapid.T, user *apptest.Client, post *modelPost, subject modelPost) bool {
	args, addressed := vars{}, []string{}
	if parent, found := m.post(t, "COMMENT"); found && m.model.find(parent.subject) != nil && rapid.Bool().Draw(t, "a reply") {
		subject, post.replyTo, args["to"], addressed = *m.model.find(parent.subject), parent.id, parent.id, append(addressed, parent.author)
	}
	closed := m.model.closedToComments(user.ID, subject)
	if !closed && rapid.IntRange(0, 2).Draw(t, "a mention") == 2 {
		post.mentions = []string{rapid.SampledFrom(m.users).Draw(t, "mentioned").ID}
	}
	args["on"], args["mentions"] = subject.id, post.mentions
	reply := user.Do(apptest.ReplyQuery, args)
	post.id, post.subject, post.subjectAuthor = reply.Get("data.it.post.id").String(), subject.id, subject.author
	blocked := slices.ContainsFunc(slices.Concat(addressed, post.mentions, []string{subject.author}), func(id string) bool { return m.model.blocked(user.ID, id) })
	return m.allowed(t, reply, user.ID, blocked || closed, append([]string{subject.id, post.replyTo}, post.mentions...)...)
}

func (m *feedMachine) target(t *rapid.T) (user *apptest.Client, target, owner string) {
	user, target = m.pair(t)
	if rapid.IntRange(0, 3).Draw(t, "a topic") == 3 {
		return user, rapid.SampledFrom(m.backend.topics).Draw(t, "topic"), ""
	}
	if question, found := m.post(t, "QUESTION"); found && rapid.Bool().Draw(t, "a question") {
		return user, question.id, question.author
	}
	return user, target, target
}

func (m *feedMachine) follow(t *rapid.T) {
	user, target, owner := m.target(t)
	following := m.model.following(user.ID, target)
	switch {
	case !m.act(t, user, "follow", target, !following && m.model.blocked(user.ID, owner)) || following:
	case m.model.private[target]:
		setOnce(m.model.requests, modelPair{user.ID, target}, m.now)
	default:
		m.model.follow(user.ID, target, m.now)
	}
}

func (m *feedMachine) unfollow(t *rapid.T) {
	user, target, _ := m.target(t)
	user.Act("unfollow", target)
	m.model.leave(user.ID, target)
}

// answer deals with a request if there is one, and otherwise removes a follower.
func (m *feedMachine) answer(t *rapid.T) {
	user, other := m.pair(t)
	mutation := "removeFollower"
	if waiting := m.model.related(user.ID, m.model.requests, usersOf(user.ID)); len(waiting) > 0 {
		other, mutation = waiting[0], rapid.SampledFrom([]string{"acceptFollowRequest", "rejectFollowRequest"}).Draw(t, "answer")
	}
	if mutation != "acceptFollowRequest" {
		user.Act(mutation, other)
		m.model.removeFollower(user.ID, other, m.now)
	} else if m.act(t, user, mutation, other, false) {
		m.model.follow(other, user.ID, m.now)
	}
}

// silence undoes a mute or block where there is one, so that they do not pile up.
func (m *feedMachine) silence(t *rapid.T) {
	user, other := m.pair(t)
	switch pair := (modelPair{user.ID, other}); {
	case m.model.mutes[pair]:
		user.Act("unmute", other)
		delete(m.model.mutes, pair)
	case m.model.blocks[pair]:
		user.Act("unblock", other)
		delete(m.model.blocks, pair)
	case rapid.Bool().Draw(t, "block"):
		user.Act("block", other)
		m.model.block(user.ID, other, m.now)
	default:
		user.Act("mute", other)
		m.model.mutes[pair] = true
	}
}

// restrict makes a user private, hides a post or suspends a user, or undoes that.
func (m *feedMachine) restrict(t *rapid.T) {
	switch user := m.user(t); rapid.SampledFrom([]string{"private", "hidden", "suspended"}).Draw(t, "how") {
	case "private":
		m.removeEndedPostsOf(user.ID)
		m.model.private[user.ID] = !m.model.private[user.ID]
		user.SetPrivate(m.model.private[user.ID])
	case "hidden":
		id := m.anyPost(t).id
		m.model.hidden[id] = !m.model.hidden[id]
		m.server.Hide(id, m.model.hidden[id])
	default:
		for id := range m.model.suspended {
			m.removeEndedPostsOf(id)
			m.server.Suspend(id, false)
			delete(m.model.suspended, id)
			return
		}
		m.removeEndedPostsOf(user.ID)
		m.server.Suspend(user.ID, true)
		m.model.suspended[user.ID] = true
	}
}

// modelReactions are some of the default reactions. The first is that of a new like which names none.
var modelReactions = []string{"like", "love", "wow"}

// like likes a post, changes the reaction of a like, or takes one back.
func (m *feedMachine) like(t *rapid.T) {
	user, post := m.user(t), m.anyPost(t)
	if liked := m.model.related(user.ID, m.model.likes, objectsOf(user.ID, "")); len(liked) > 0 && rapid.Bool().Draw(t, "again") {
		post = *m.model.find(liked[0])
	}
	pair, args := modelPair{user.ID, post.id}, vars{"id": post.id}
	if modelHas(m.model.likes, user.ID, post.id) && rapid.IntRange(0, 3).Draw(t, "undo") == 3 {
		user.Act("unlike", post.id)
		delete(m.model.likes, pair)
		delete(m.model.reactions, pair)
		return
	}
	reaction := rapid.SampledFrom(append([]string{""}, modelReactions...)).Draw(t, "reaction")
	if reaction != "" {
		args["reaction"] = reaction
	}
	reply := user.Do(`mutation($id: ID!, $reaction: String) { like(postId: $id, reaction: $reaction) { post { `+modelMarks+` } } }`, args)
	if m.allowed(t, reply, user.ID, m.model.blocked(user.ID, post.author), post.id) {
		setOnce(m.model.likes, pair, m.now)
		m.model.reactions[pair] = cmp.Or(reaction, m.model.reactions[pair], modelReactions[0])
		m.checkMarks(t, user.ID, post.id, reply.Get("data.like.post"))
	}
}

// bookmark adds a bookmark, or takes one off even if its post is out of sight.
func (m *feedMachine) bookmark(t *rapid.T) {
	user, post := m.user(t), m.anyPost(t)
	if pair := (modelPair{user.ID, post.id}); modelHas(m.model.bookmarks, user.ID, post.id) {
		require.Equal(t, m.model.sees(user.ID, post.id), user.Switch("setBookmark", post.id, false))
		delete(m.model.bookmarks, pair)
	} else if m.allowed(t, user.Do(apptest.SwitchQuery("setBookmark"), vars{"id": post.id, "on": true}), user.ID, false, post.id) {
		m.model.bookmarks[pair] = m.now
	}
}

func (m *feedMachine) repost(t *rapid.T) {
	user, post := m.user(t), m.anyPost(t)
	if _, done := m.model.reposts[modelPair{user.ID, post.id}]; done && rapid.Bool().Draw(t, "undo") {
		user.Act("unrepost", post.id)
		m.model.unrepost(user.ID, post.id, m.now)
	} else if m.act(t, user, "repost", post.id, m.model.blocked(user.ID, post.author) || !m.model.sees("nobody", post.id)) {
		m.model.repost(user.ID, post.id, m.now)
	}
}

func (m *feedMachine) delete(t *rapid.T) {
	post := m.anyPost(t)
	admin := m.adminOf(m.model.rootOf(post).group)
	switch author := m.client(post.author); {
	case rapid.IntRange(0, 4).Draw(t, "the account") == 4:
		author.Must(deleteMyAccount)
		ran := m.model.related(author.ID, m.model.admins, objectsOf(author.ID, "group"))
		m.model.deleteUser(author.ID)
		m.passOn(ran)
		m.backend.removed[author.ID] = true
		m.users[slices.IndexFunc(m.users, func(u *apptest.Client) bool { return u.ID == author.ID })] = m.newUser()
		return
	case admin != nil && rapid.Bool().Draw(t, "by an admin"):
		if !m.act(t, admin, "deletePost", post.id, false) {
			return
		}
	case m.model.find(post.subject) != nil && !m.model.suspended[post.subjectAuthor] && rapid.Bool().Draw(t, "by the subject's author"):
		if !m.act(t, m.client(post.subjectAuthor), "removeComment", post.id, false) {
			return
		}
	case m.model.suspended[post.author]:
		m.server.Service().Act("deletePost", post.id)
	default:
		author.Act("deletePost", post.id)
	}
	m.model.deletePosts(func(p modelPost) bool { return p.id == post.id })
}
