package e2e

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// feedModel is the two rules in memory. It shares no code with the product.
type feedModel struct {
	posts                      []modelPost
	follows, requests, likes   map[modelPair]int64 // with their times
	removed                    map[modelPair]int64 // when each follow was ended by its target
	bookmarks, admins, bans    map[modelPair]int64
	reactions                  map[modelPair]string // of likes
	reposts                    map[modelPair]modelEntry
	undone                     map[modelPair]modelUndoneRepost
	turnedOff                  map[modelPair]map[string]bool // the options of each follow that are
	mutes, blocks              map[modelPair]bool
	private, suspended, hidden map[string]bool // Users and groups can be private.
	closed                     map[string]bool // posts and users that not everyone could see when they were deleted
	born                       map[string]int  // the order in which ids were given out
}

type modelPost struct {
	id, kind, author                string
	subject, subjectAuthor, replyTo string
	group, audience, whoCanComment  string // empty for none, and for everyone
	topics, mentions, labels        []string
	hasImages                       bool
	firstTopics                     []string // those with which it was stored
	time                            int64
}

func (p modelPost) sources() []string {
	return append([]string{p.author, p.subject, p.group}, p.topics...)
}

// modelEntry is a post or a repost in a list.
type modelEntry struct {
	id, post string // a repost's id is "<post> by <user>"
	time     int64
	born     int
}

type modelPair struct{ user, object string }

type modelUndoneRepost struct {
	modelEntry
	undoneAt int64
}

const (
	modelDay  = 24 * 3600 * 1000
	modelWeek = 7 * modelDay
)

func newFeedModel() *feedModel {
	return &feedModel{
		follows: map[modelPair]int64{}, requests: map[modelPair]int64{}, likes: map[modelPair]int64{}, reposts: map[modelPair]modelEntry{},
		removed: map[modelPair]int64{}, mutes: map[modelPair]bool{}, blocks: map[modelPair]bool{}, born: map[string]int{},
		undone: map[modelPair]modelUndoneRepost{}, reactions: map[modelPair]string{}, turnedOff: map[modelPair]map[string]bool{},
		bookmarks: map[modelPair]int64{}, admins: map[modelPair]int64{}, bans: map[modelPair]int64{},
		private: map[string]bool{}, suspended: map[string]bool{}, hidden: map[string]bool{}, closed: map[string]bool{},
	}
}

func (m *feedModel) register(id string) { m.born[id] = len(m.born) }

func (m *feedModel) blocked(a, b string) bool {
	return m.blocks[modelPair{a, b}] || m.blocks[modelPair{b, a}]
}

func (m *feedModel) silences(reader, user string) bool {
	return m.mutes[modelPair{reader, user}] || m.blocked(reader, user)
}

func (m *feedModel) following(user, object string) bool { return modelHas(m.follows, user, object) }

func modelHas(times map[modelPair]int64, user, object string) bool {
	_, ok := times[modelPair{user, object}]
	return ok
}

func (m *feedModel) follow(user, object string, at int64) {
	delete(m.requests, modelPair{user, object})
	delete(m.removed, modelPair{user, object})
	setOnce(m.follows, modelPair{user, object}, at)
}

func setOnce(times map[modelPair]int64, pair modelPair, at int64) {
	if _, ok := times[pair]; !ok {
		times[pair] = at
	}
}

func (m *feedModel) leave(user, object string) {
	delete(m.follows, modelPair{user, object})
	delete(m.turnedOff, modelPair{user, object})
	delete(m.requests, modelPair{user, object})
	delete(m.admins, modelPair{user, object})
}

func (m *feedModel) removeFollower(user, follower string, at int64) {
	if _, requested := m.requests[modelPair{follower, user}]; requested || m.following(follower, user) {
		m.removed[modelPair{follower, user}] = at
	}
	m.leave(follower, user)
}

func (m *feedModel) block(user, other string, at int64) {
	m.blocks[modelPair{user, other}] = true
	m.leave(user, other)
	m.removeFollower(user, other, at)
}

func (m *feedModel) unrepost(user, post string, at int64) {
	if entry, ok := m.reposts[modelPair{user, post}]; ok {
		m.undone[modelPair{user, post}] = modelUndoneRepost{entry, at}
		delete(m.reposts, modelPair{user, post})
	}
}

func (m *feedModel) repost(user, post string, at int64) {
	if old, ok := m.undone[modelPair{user, post}]; ok && at-old.undoneAt < modelDay {
		m.reposts[modelPair{user, post}] = old.modelEntry
	}
	delete(m.undone, modelPair{user, post})
	if _, ok := m.reposts[modelPair{user, post}]; !ok {
		m.register(strings.Repeat("r", len(m.born)))
		m.reposts[modelPair{user, post}] = modelEntry{id: post + " by " + user, post: post, time: at, born: len(m.born) - 1}
	}
}

// find returns the post with an id, or nil once it is deleted.
func (m *feedModel) find(id string) *modelPost {
	if i := slices.IndexFunc(m.posts, func(p modelPost) bool { return p.id == id }); i >= 0 {
		return &m.posts[i]
	}
	return nil
}

func (m *feedModel) deletePosts(gone func(modelPost) bool) {
	for _, p := range m.posts {
		if gone(p) {
			m.closed[p.id] = !m.sees("nobody", p.id)
			m.forget(p.id)
		}
	}
	m.posts = slices.DeleteFunc(m.posts, gone)
}

func (m *feedModel) deleteUser(user string) {
	for block := range m.blocks {
		m.closed[user] = m.closed[user] || block.user == user
	}
	m.deletePosts(func(p modelPost) bool { return p.author == user })
	m.closed[user] = m.closed[user] || m.private[user] || m.suspended[user]
	m.forget(user)
}

// forget drops every relation that a deleted object is part of.
func (m *feedModel) forget(id string) {
	involves := func(pair modelPair) bool { return pair.user == id || pair.object == id }
	for _, times := range []map[modelPair]int64{m.follows, m.requests, m.likes, m.bookmarks, m.admins, m.bans} {
		maps.DeleteFunc(times, func(pair modelPair, _ int64) bool { return involves(pair) })
	}
	for _, set := range []map[modelPair]bool{m.mutes, m.blocks} {
		maps.DeleteFunc(set, func(pair modelPair, _ bool) bool { return involves(pair) })
	}
	maps.DeleteFunc(m.reposts, func(pair modelPair, _ modelEntry) bool { return involves(pair) })
	for _, flags := range []map[string]bool{m.private, m.suspended, m.hidden} {
		delete(flags, id)
	}
}

func (m *feedModel) seesListsOf(viewer, user string) bool {
	return !m.private[user] || viewer == user || m.following(viewer, user)
}

// sees is the visibility rule, for a user's id or a post's.
func (m *feedModel) sees(viewer, id string) bool {
	p := m.find(id)
	if p == nil {
		return !m.suspended[id]
	}
	root := m.rootOf(*p)
	switch {
	case p.author == viewer:
		return true
	case m.hidden[p.id] || m.hidden[root.id] || m.suspended[p.author] || m.suspended[root.author] || m.closed[root.id] || m.closed[root.author]:
		return false
	case root.author == viewer:
		return true
	case root.audience == "AUTHOR":
		return false
	case modelHas(m.admins, viewer, root.group):
		return true
	}
	blocked := m.blocks[modelPair{p.author, viewer}] || m.blocks[modelPair{root.author, viewer}]
	forFollowers := root.audience == "FOLLOWERS" || (m.private[root.author] && !m.private[root.group])
	return !blocked && (!forFollowers || m.following(viewer, root.author)) && m.seesListsOf(viewer, root.group)
}

// rootOf returns a blog or a question itself, and a comment's subject. Of a deleted one only the id and the author are left.
func (m *feedModel) rootOf(p modelPost) modelPost {
	return *cmp.Or(m.find(cmp.Or(p.subject, p.id)), &modelPost{id: p.subject, author: p.subjectAuthor})
}

// closedToComments reports whether a ban or its author's choice keeps a user from commenting on a post.
func (m *feedModel) closedToComments(user string, p modelPost) bool {
	chosenOut := p.whoCanComment == "NOBODY" || (p.whoCanComment == "FOLLOWERS" && !m.following(user, p.author))
	return modelHas(m.bans, user, p.group) || (chosenOut && user != p.author)
}

// silencesPost reports whether a post would bring a reader the words of someone whom they silence.
func (m *feedModel) silencesPost(reader string, p modelPost) bool {
	parent := m.find(p.replyTo)
	return p.author != reader && (m.silences(reader, p.author) || (parent != nil && m.silences(reader, parent.author)) ||
		(m.silences(reader, p.subjectAuthor) && !m.following(reader, p.subject)))
}

func newestEntryFirst(a, b modelEntry) int { return cmp.Or(cmp.Compare(b.time, a.time), b.born-a.born) }

// entries returns the posts that a viewer sees and keep takes, and the reposts that keepRepost takes.
func (m *feedModel) entries(viewer string, keep func(modelPost) bool, keepRepost func(by string, p modelPost) bool) (entries []modelEntry) {
	for _, p := range m.posts {
		if m.sees(viewer, p.id) && keep(p) {
			entries = append(entries, modelEntry{id: p.id, post: p.id, time: p.time, born: m.born[p.id]})
		}
	}
	for pair, entry := range m.reposts {
		if m.sees(viewer, pair.object) && m.sees(viewer, pair.user) && keepRepost(pair.user, *m.find(pair.object)) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, newestEntryFirst)
	return entries
}

// list returns the ids of the posts that a viewer sees and keep takes, newest first.
func (m *feedModel) list(viewer string, keep func(modelPost) bool) []string {
	return modelIDs(m.entries(viewer, keep, func(string, modelPost) bool { return false }))
}

func (m *feedModel) feed(reader string, kinds []string, includeOwn, includeReposts bool) []modelEntry {
	wanted := func(p modelPost) bool {
		if p.author == reader {
			return includeOwn && slices.Contains(kinds, p.kind)
		}
		return slices.Contains(kinds, p.kind) && !m.silencesPost(reader, p)
	}
	brings := func(source, option string) bool {
		return (m.following(reader, source) && !m.turnedOff[modelPair{reader, source}][option]) || (source == reader && includeOwn)
	}
	all := m.entries(reader,
		func(p modelPost) bool {
			option := map[bool]string{true: "comments", false: "posts"}[p.kind == "COMMENT"]
			return wanted(p) && slices.ContainsFunc(p.sources(), func(source string) bool { return brings(source, option) })
		},
		func(by string, p modelPost) bool {
			return includeReposts && wanted(p) && brings(by, "reposts") && !m.silences(reader, by)
		})

	var feed []modelEntry
	for i, e := range all {
		if e.id == e.post || !slices.ContainsFunc(all[i+1:], func(older modelEntry) bool { return older.post == e.post && e.time-older.time < modelWeek }) {
			feed = append(feed, e)
		}
	}
	return feed
}

// news returns the ids of a feed's entries that were stored since so many ids had been given out. A topic
// that a post has gained by an edit brings no news.
func (m *feedModel) news(reader string, feed []modelEntry, since int) []string {
	return modelIDs(slices.DeleteFunc(slices.Clone(feed), func(e modelEntry) bool {
		p := m.find(e.post)
		from := func(source string) bool { return source == reader || m.following(reader, source) }
		return e.born < since || (e.id == e.post && !slices.ContainsFunc(append([]string{p.author, p.subject, p.group}, p.firstTopics...), from))
	}))
}

// related returns, most recent first, the ids that pick takes from some pairs and that a viewer sees.
func (m *feedModel) related(viewer string, pairs map[modelPair]int64, pick func(modelPair) (id string, ok bool)) []string {
	var entries []modelEntry
	for pair, at := range pairs {
		if id, ok := pick(pair); ok && m.sees(viewer, id) {
			entries = append(entries, modelEntry{id: id, time: at, born: m.born[id]})
		}
	}
	slices.SortFunc(entries, newestEntryFirst)
	return modelIDs(entries)
}

func usersOf(object string) func(modelPair) (string, bool) {
	return func(p modelPair) (string, bool) { return p.user, p.object == object }
}

func objectsOf(user, kind string) func(modelPair) (string, bool) {
	return func(p modelPair) (string, bool) { return p.object, p.user == user && strings.HasPrefix(p.object, kind) }
}

// modelPage is what the reply for feed[from:to] must say.
func modelPage(feed []modelEntry, from, to int) (ids []string, minTime, offset int64) {
	ids = modelIDs(feed[from:to])
	if from == to {
		return ids, 0, 0
	}
	for _, e := range feed[:to] {
		if e.time == feed[to-1].time {
			offset++
		}
	}
	return ids, feed[to-1].time, offset
}

func modelIDs(entries []modelEntry) []string {
	ids := []string{}
	for _, e := range entries {
		ids = append(ids, e.id)
	}
	return ids
}
