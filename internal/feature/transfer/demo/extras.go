package demo

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/feedline/feedline/internal/social"
)

// extras has the topics, the groups, the private account, and the posts that use more than a title and content.
//
//go:embed extras.txt
var extras string

var mention = regexp.MustCompile(`@(\w+)`)

// addExtras returns the rows of extras. They come last, so that they move no other row's id or time.
func (g *generator) addExtras() []Table {
	users := newTable("users", "id external_id handle handle_key name bio is_private created_ms")
	topics := newTable("topics", "id external_id name description created_ms")
	posts := newTable("posts", "id kind author_id subject_id reply_to_id title content topic_ids mention_ids created_ms "+
		"audience group_id in_private_group pinned_ms who_can_comment expires_ms labels")
	addPost := func(upToCreatedMs ...any) { posts.add(append(upToCreatedMs, nil, nil, false, nil, nil, nil, nil)...) }
	reposts := newTable("reposts", "id user_id post_id created_ms")
	bookmarks := newTable("bookmarks", "user_id post_id created_ms")
	mutedThreads := newTable("muted_threads", "user_id post_id created_ms")
	rankings := newTable("rankings", "name formula")
	groups := newTable("groups", "id external_id name description is_private only_admins_post created_ms")
	admins := newTable("group_admins", "user_id group_id created_ms")
	requests := newTable("follow_requests", "follower_id target_id target_kind created_ms")
	bans := newTable("group_bans", "user_id group_id created_ms")
	isPrivate := map[string]bool{} // by the name of a group
	var (
		subject, last int64
		subjectRow    int
		above         []any // the latest comment at each level, after a nil for the top
		at            = g.now
	)
	for line := range strings.Lines(extras) {
		switch f := fields(line); f[0] {
		case "private":
			id := g.addSource(social.KindUser, f[1], f[4])
			users.add(id, ExternalID(f[1]), f[1], social.HandleKey(f[1]), f[2], f[3]+" (Generated sample account.)", true, g.now-50*day)
		case "topic":
			topics.add(g.addSource(social.KindTopic, f[1], f[4]), ExternalID(f[1]), f[2], f[3]+" (Generated sample topic.)", g.now-50*day)
		case "group": // Its first member is its admin.
			key, sort, name, description, members, askers := f[1], f[2], f[3], f[4], f[5], f[6:]
			id := g.addSource(social.KindGroup, key, members)
			isPrivate[key] = sort == "private"
			groups.add(id, ExternalID(key), name, description+" (Generated sample group.)", isPrivate[key], sort == "notices", g.now-30*day)
			admins.add(g.ids[strings.Fields(members)[0]], id, g.now-18*day)
			for _, asker := range g.idsOf(askers) {
				requests.add(asker, id, string(social.KindGroup), g.now-asker*hour)
			}
		case "ban":
			bans.add(g.ids[f[2]], g.ids[f[1]], g.now-9*day)
		case "options":
			has := func(option string) bool { return slices.Contains(strings.Fields(f[3]), option) }
			g.followOptions.add(g.ids[f[1]], g.ids[f[2]], has("posts"), has("comments"), has("reposts"), has("notify"))
		case "ranking":
			rankings.add(f[1], f[2])
		case "blog", "question":
			subject, at, above = g.nextID(), at-7*hour, []any{nil}
			last, subjectRow = at, len(posts.Rows)
			addPost(subject, f[0], g.ids[f[1]], nil, nil, f[3], f[4], g.idsOf(strings.Fields(f[2])), g.mentionsIn(f[4]), at)
		case "comment":
			id, level := g.nextID(), strings.Count(f[1], ">")
			last += 11 * minute
			addPost(id, f[0], g.ids[strings.TrimLeft(f[1], "> ")], subject, above[level], "", f[2], nil, g.mentionsIn(f[2]), last)
			above = append(above[:level+1], id)
		case "repost":
			last += 11 * minute
			reposts.add(g.nextID(), g.ids[f[1]], subject, last)
		case "for":
			posts.set(subjectRow, "audience", f[1])
		case "labels":
			posts.set(subjectRow, "labels", strings.Fields(f[1]))
		case "mute":
			mutedThreads.add(g.ids[f[1]], subject, at+hour)
		case "commenters":
			posts.set(subjectRow, "who_can_comment", f[1])
		case "expires":
			days, _ := strconv.ParseInt(f[1], 10, 64)
			posts.set(subjectRow, "expires_ms", g.now+days*day)
		case "in":
			posts.set(subjectRow, "group_id", g.ids[f[1]])
			posts.set(subjectRow, "in_private_group", isPrivate[f[1]])
		case "pin":
			posts.set(subjectRow, "pinned_ms", at+minute)
		case "bookmark":
			bookmarks.add(g.ids[f[1]], subject, at+hour)
		case "like":
			for _, user := range g.idsOf(strings.Fields(f[1])) {
				g.likes.add(user, subject, g.reaction(user, subject), at+user*minute)
			}
		}
	}
	return []Table{users, topics, groups, admins, requests, bans, posts, reposts, bookmarks, mutedThreads, rankings}
}

// addSource gives a name an id, and its followers.
func (g *generator) addSource(kind social.Kind, name, followers string) int64 {
	g.ids[name] = g.nextID()
	for _, follower := range g.idsOf(strings.Fields(followers)) {
		g.follows.add(follower, g.ids[name], string(kind), g.now-20*day+follower*hour)
	}
	return g.ids[name]
}

func (g *generator) idsOf(names []string) (ids []int64) {
	for _, name := range names {
		ids = append(ids, g.ids[name])
	}
	return ids
}

func (g *generator) mentionsIn(text string) (ids []int64) {
	for _, match := range mention.FindAllStringSubmatch(text, -1) {
		ids = append(ids, g.ids[match[1]])
	}
	return ids
}
