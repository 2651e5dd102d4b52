package e2e

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/feedline/feedline/internal/test/apptest"
)

func (m *feedMachine) check(t *rapid.T) {
	all := []string{"BLOG", "QUESTION", "COMMENT"}
	for i, user := range m.users {
		if reposts := i%2 == 1; !m.model.suspended[user.ID] {
			feed := m.model.feed(user.ID, all, false, reposts)
			require.Equal(t, modelIDs(feed[:min(3, len(feed))]), user.On(m.server.Endpoint).Feed(vars{"first": 3, "includeReposts": reposts}).IDs)
		}
	}

	user := m.user(t)
	kinds := rapid.SampledFrom([][]string{all, all, {"BLOG"}, {"COMMENT"}, {"QUESTION", "COMMENT"}}).Draw(t, "kinds")
	options := vars{"kinds": kinds, "includeOwn": rapid.Bool().Draw(t, "includeOwn"), "includeReposts": !rapid.Bool().Draw(t, "no reposts")}
	feed := m.model.feed(user.ID, kinds, options["includeOwn"].(bool), options["includeReposts"].(bool))
	if rapid.IntRange(0, 2).Draw(t, "a filter") == 2 {
		filter := m.filter(t, user.ID)
		feed, options["filter"] = filter.apply(feed), filter.input
		m.tried["a filtered feed"] += len(feed)
		m.checkFilteredLists(t, user)
	}
	m.checkScroll(t, user, feed, options, rapid.IntRange(2, 6).Draw(t, "size"))
	whole := modelIDs(m.model.feed(user.ID, all, false, false))
	require.Equal(t, whole, m.server.Oracle(m.t, user.ID), "the oracle")
	require.ElementsMatch(t, whole, ranked(m.t, user, nil), "the ranked feed")
	m.checkForYou(t, user.ID, whole)
	for _, id := range whole {
		root := m.model.rootOf(*m.model.find(id))
		if m.model.private[root.group] {
			m.tried["a private group's post in a feed"]++
		}
		if root.audience == "FOLLOWERS" {
			m.tried["a post for followers in a feed"]++
		}
	}
	m.checkUserLists(t, user, rapid.SampledFrom(m.users).Draw(t, "whose").ID)
	m.checkTopicLists(t, user, rapid.SampledFrom(m.backend.topics).Draw(t, "topic"))
	m.checkGroupLists(t, user, m.group(t))
	if post, found := m.post(t, all...); found {
		m.checkPostLists(t, user, post)
	}
}

// checkForYou checks that FOR_YOU has all that it should of a user's feed and nothing that it must not, and each post's
// personal variables. It asks no more of the posts from beyond the feed, which may take two seconds to enter.
func (m *feedMachine) checkForYou(t *rapid.T, user string, feed []string) {
	model := m.model
	mayHave := func(id string) bool {
		post := model.find(id)
		return post != nil && model.sees(user, id) && post.subject == "" && post.author != user && !model.silences(user, post.author) && !modelHas(model.likes, user, id)
	}
	affinity := map[string]int64{}
	for _, post := range model.posts {
		if modelHas(model.likes, user, post.id) && model.sees(user, post.id) {
			affinity[post.author]++
		}
		if post.author == user && model.find(post.subject) != nil && model.sees(user, post.subject) {
			affinity[post.subjectAuthor]++
		}
	}
	var got []string
	for _, row := range m.server.Service().Must(`query($id: ID) {
		explainRanking(user: {id: $id}, scope: FOR_YOU, formula: "following ? 1 : 0", first: 100) { post { id } variables } }`,
		vars{"id": user}).Get("explainRanking").Array() {
		id, endorsements := row.Get("post.id").String(), int64(0)
		if _, isOfThisRun := model.born[id]; !isOfThisRun {
			continue
		}
		require.True(t, mayHave(id), id)
		for _, other := range m.users {
			_, reposted := model.reposts[modelPair{other.ID, id}]
			if (reposted || modelHas(model.likes, other.ID, id)) && model.following(user, other.ID) && !model.silences(user, other.ID) && !model.suspended[other.ID] {
				endorsements++
			}
		}
		require.Equal(t, []int64{affinity[model.find(id).author], endorsements}, []int64{row.Get("variables.affinity").Int(), row.Get("variables.endorsements").Int()}, id)
		got = append(got, id)
	}
	require.Subset(t, got, slices.DeleteFunc(slices.Clone(feed), func(id string) bool { return !mayHave(id) }))
}

// checkScroll goes to the end of a feed with either cursor at each step, and then one page back.
func (m *feedMachine) checkScroll(t *rapid.T, user *apptest.Client, feed []modelEntry, options vars, size int) {
	*m.repostsSeen += len(slices.DeleteFunc(slices.Clone(feed), func(e modelEntry) bool { return e.id == e.post }))
	read := func(args vars, from, to int) apptest.Page {
		maps.Copy(args, options)
		page := user.Feed(args)
		ids, minTime, offset := modelPage(feed, from, to)
		require.Equal(t, []any{ids, minTime, offset, to < len(feed)}, []any{page.IDs, page.MinTime, page.Offset, page.HasNext}, "%v", args)
		return page
	}
	page := read(vars{"first": size}, 0, min(size, len(feed)))
	for from := size; from < len(feed); from += size {
		args := vars{"first": size, "cursor": page.Cursor()}
		if rapid.Bool().Draw(t, "by edge cursor") {
			args = vars{"first": size, "after": page.Cursors[size-1]}
		}
		page = read(args, from, min(from+size, len(feed)))
	}
	if last := len(feed) - 1; last > 0 {
		from := max(0, last-size)
		require.Equal(t, from > 0, read(vars{"last": size, "before": page.Cursors[len(page.Cursors)-1]}, from, last).HasPrevious)
	}
}

func requireLists(t *rapid.T, reply gjson.Result, want map[string][]string) {
	for path, ids := range want {
		require.Equal(t, ids, apptest.EntryIDs(reply.Get(path+".edges")), path)
	}
}

const modelEdges = ` { edges { node { id } } } `

func (m *feedMachine) checkUserLists(t *rapid.T, viewer *apptest.Client, user string) {
	model, me := m.model, viewer.ID
	reply := viewer.Must(`query($id: ID) { followRequests`+modelEdges+`viewer { likedPosts(first: 100)`+modelEdges+`bookmarks(first: 100)`+modelEdges+`}
		user(id: $id) { followers`+modelEdges+`users: followees`+modelEdges+`topics: followees(kind: TOPIC)`+modelEdges+`commonFollowees`+modelEdges+`
			questions: followees(kind: QUESTION, first: 100)`+modelEdges+`groups: followees(kind: GROUP)`+modelEdges+`
			posts(first: 100, includeReposts: true) { edges { node { id } repost { by { id } } } } } }`, vars{"id": user})
	require.Equal(t, model.sees(me, user), reply.Get("user").IsObject())
	followees := model.related(me, model.follows, objectsOf(user, "user"))
	want := map[string][]string{
		"user.followers": model.related(me, model.follows, usersOf(user)), "user.users": followees,
		"user.questions": model.related(me, model.follows, objectsOf(user, "question")), "user.topics": model.related(me, model.follows, objectsOf(user, "topic")),
		"user.commonFollowees": slices.DeleteFunc(slices.Clone(followees), func(id string) bool { return !model.following(me, id) }),
		"user.groups":          slices.DeleteFunc(model.related(me, model.follows, objectsOf(user, "group")), func(id string) bool { return !model.seesListsOf(me, id) }),
		"user.posts": modelIDs(model.entries(me,
			func(p modelPost) bool { return p.author == user }, func(by string, p modelPost) bool { return by == user && !model.silencesPost(me, p) })),
	}
	if model.blocks[modelPair{user, me}] {
		want["user.posts"] = []string{}
	}
	if !model.sees(me, user) || !model.seesListsOf(me, user) {
		for path := range want {
			want[path] = []string{}
		}
	}
	want["followRequests"], want["viewer.likedPosts"] = model.related(me, model.requests, usersOf(me)), model.related(me, model.likes, objectsOf(me, ""))
	want["viewer.bookmarks"] = model.related(me, model.bookmarks, objectsOf(me, ""))
	requireLists(t, reply, want)
}

func (m *feedMachine) checkGroupLists(t *rapid.T, viewer *apptest.Client, group string) {
	model, me, isAdmin := m.model, viewer.ID, modelHas(m.model.admins, viewer.ID, group)
	reply := viewer.Must(`query($id: ID, $admin: Boolean!) { followRequests(groupId: $id) @include(if: $admin)`+modelEdges+`
		group(id: $id) { viewerIsAdmin viewerCanPost followers`+modelEdges+`admins`+modelEdges+`bannedUsers`+modelEdges+`posts(first: 100)`+modelEdges+`} }`,
		vars{"id": group, "admin": isAdmin})
	require.Equal(t, []bool{isAdmin, model.following(me, group)}, []bool{reply.Get("group.viewerIsAdmin").Bool(), reply.Get("group.viewerCanPost").Bool()})
	onlyIf := func(shown bool, ids []string) []string { return map[bool][]string{true: ids, false: {}}[shown] }
	isOpen := model.seesListsOf(me, group)
	requireLists(t, reply, map[string][]string{
		"followRequests":    onlyIf(isAdmin, model.related(me, model.requests, usersOf(group))),
		"group.bannedUsers": onlyIf(isAdmin, model.related(me, model.bans, usersOf(group))),
		"group.followers":   onlyIf(isOpen, model.related(me, model.follows, usersOf(group))),
		"group.admins":      onlyIf(isOpen, model.related(me, model.admins, usersOf(group))),
		"group.posts": onlyIf(isOpen, model.list(me, func(p modelPost) bool {
			return p.group == group && !model.mutes[modelPair{me, p.author}] && !model.blocks[modelPair{me, p.author}]
		})),
	})
}

const modelMarks = ` likeCount reactions { reaction count } viewerReaction viewerHasBookmarked `

// checkMarks takes a post with the fields of modelMarks. Counts may still include the likes of deleted accounts.
func (m *feedMachine) checkMarks(t *rapid.T, viewer, post string, reply gjson.Result) {
	require.Equal(t, m.model.reactions[modelPair{viewer, post}], reply.Get("viewerReaction").String())
	require.Equal(t, modelHas(m.model.bookmarks, viewer, post), reply.Get("viewerHasBookmarked").Bool())
	least, most := map[string]int64{}, map[string]int64{}
	for pair, reaction := range m.model.reactions {
		if pair.object == post {
			if most[reaction]++; !m.backend.removed[pair.user] {
				least[reaction]++
			}
		}
	}
	var sum int64
	for _, reaction := range modelReactions {
		count := reply.Get(`reactions.#(reaction=="` + reaction + `").count`).Int()
		require.True(t, least[reaction] <= count && count <= most[reaction], "%s in %s", reaction, reply.Raw)
		sum += count
	}
	require.Equal(t, reply.Get("likeCount").Int(), sum)
}

func (m *feedMachine) checkTopicLists(t *rapid.T, user *apptest.Client, topic string) {
	for _, viewer := range []*apptest.Client{user, m.server.Anonymous()} {
		me := cmp.Or(viewer.ID, "nobody")
		requireLists(t, viewer.Must(`query($id: ID) { topic(id: $id) { followers`+modelEdges+`posts(first: 100)`+modelEdges+`} }`, vars{"id": topic}), map[string][]string{
			"topic.followers": m.model.related(me, m.model.follows, usersOf(topic)),
			"topic.posts":     m.model.list(me, func(p modelPost) bool { return slices.Contains(p.topics, topic) && !m.model.silences(me, p.author) }),
		})
	}
}

func (m *feedMachine) checkPostLists(t *rapid.T, viewer *apptest.Client, post modelPost) {
	model, me := m.model, viewer.ID
	reply := viewer.Must(`query($id: ID!) { node(id: $id) { ... on Post { likers`+modelEdges+`mentions { id }
			`+modelMarks+`likes: likers(reaction: "like")`+modelEdges+`loves: likers(reaction: "love")`+modelEdges+`}
		... on Commentable { viewerCanComment comments(first: 100, withoutMuted: true)`+modelEdges+`top: comments(first: 100, topLevelOnly: true)`+modelEdges+`}
		... on Comment { replies(first: 100)`+modelEdges+`replyTo { id } } } }`, vars{"id": post.id}).Get("node")
	if require.Equal(t, model.sees(me, post.id), reply.IsObject()); !reply.IsObject() {
		return
	}
	m.checkMarks(t, me, post.id, reply)
	canComment := post.kind != "COMMENT" && !model.closedToComments(me, post) && !model.blocked(me, post.author)
	require.Equal(t, canComment, reply.Get("viewerCanComment").Bool())
	likersWith := func(reaction string) []string {
		return model.related(me, model.likes, func(p modelPair) (string, bool) { return p.user, p.object == post.id && model.reactions[p] == reaction })
	}
	replies := model.list(me, func(p modelPost) bool { return p.replyTo == post.id })
	slices.Reverse(replies)
	requireLists(t, reply, map[string][]string{
		"likers": model.related(me, model.likes, usersOf(post.id)), "likes": likersWith("like"), "loves": likersWith("love"), "replies": replies,
		"comments": model.list(me, func(p modelPost) bool { return p.subject == post.id && !model.silences(me, p.author) }),
		"top": model.list(me, func(p modelPost) bool {
			return p.subject == post.id && (model.find(p.replyTo) == nil || !model.sees(me, p.replyTo))
		}),
	})
	require.Equal(t, model.find(post.replyTo) != nil && model.sees(me, post.replyTo), reply.Get("replyTo").IsObject())
	require.Equal(t, slices.DeleteFunc(append([]string{}, post.mentions...), func(id string) bool { return m.backend.removed[id] || !model.sees(me, id) }),
		apptest.Strings(reply.Get("mentions.#.id")))
}

// catchUp must give what has been stored since a user last did, however old its time is.
func (m *feedMachine) catchUp(t *rapid.T) {
	user, own := m.user(t), rapid.Bool().Draw(t, "includeOwn")
	from := m.caughtUp[user.ID]
	feed, options := m.model.feed(user.ID, []string{"BLOG", "QUESTION", "COMMENT"}, own, true), vars{"includeOwn": own, "includeReposts": true}
	if rapid.IntRange(0, 2).Draw(t, "a filter") == 2 {
		filter := m.filter(t, user.ID)
		feed, options["filter"] = filter.apply(feed), filter.input
	}
	ids, next := user.CatchUp(from.cursor, rapid.IntRange(1, 4).Draw(t, "size"), options)
	require.ElementsMatch(t, m.model.news(user.ID, feed, from.born), ids)
	m.caughtUp[user.ID] = modelCursor{next, len(m.model.born)}
}
