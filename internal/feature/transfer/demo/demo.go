// Package demo generates the sample community: made-up animals who write about their hobbies.
package demo

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/social"
)

// Handle is the visitor's account.
const Handle = "demo"

// ExternalID gives the external id of a generated account.
func ExternalID(handle string) string { return "demo:" + handle }

// Table is rows for one of the database's tables.
type Table struct {
	Name    string
	Columns []string
	Rows    [][]any
}

func (t *Table) add(row ...any) { t.Rows = append(t.Rows, row) }

// set changes one column of a row.
func (t *Table) set(row int, column string, value any) {
	t.Rows[row][slices.Index(t.Columns, column)] = value
}

func newTable(name, columns string) Table { return Table{Name: name, Columns: strings.Fields(columns)} }

const (
	minute = int64(time.Minute / time.Millisecond)
	hour   = 60 * minute
	day    = 24 * hour

	visitor     int64 = 1  // the id of the account Handle
	visitorsOwn int64 = 14 // how many of the others the visitor follows
)

type generator struct {
	random    *rand.Rand
	now       int64
	lastID    int64
	ids       map[string]int64 // by handle, or by the name of a topic or a group
	reactions []string

	users, posts, follows, followOptions, likes, notifications, acts Table
}

// Generate gives the same community each time, with its last three weeks ending at now. Its likes have
// the given reactions.
func Generate(now time.Time, passwordHash string, reactions []string) []Table {
	g := &generator{
		random:    rand.New(rand.NewPCG(1, 2)),
		now:       now.UnixMilli(),
		ids:       map[string]int64{},
		reactions: reactions,

		users:         newTable("users", "id external_id handle handle_key name bio password_hash created_ms"),
		posts:         newTable("posts", "id kind author_id subject_id title content created_ms topic_ids labels"),
		follows:       newTable("follows", "follower_id target_id target_kind created_ms"),
		followOptions: newTable("follow_options", "follower_id target_id posts comments reposts notify"),
		likes:         newTable("likes", "user_id post_id reaction created_ms"),
		notifications: newTable("notifications", "id recipient_id kind subject_id subject_kind updated_ms"),
		acts:          newTable("notification_acts", "notification_id actor_id comment_id acted_ms"),
	}
	g.addUsers(passwordHash)
	g.addFollows()
	threads, at := readThreads(), g.now-20*minute
	rows := make([]int, len(threads))
	for i, t := range threads {
		rows[i] = len(g.posts.Rows)
		g.addThread(t, at)
		if i%7 != 3 { // now and then, two posts in the same millisecond
			at -= hour*int64(min(1+i, 10)) + g.random.Int64N(hour)
		}
	}
	extra := g.addExtras()
	for i, t := range threads { // The topics have their ids only now.
		g.posts.set(rows[i], "topic_ids", g.idsOf(t.topics))
	}
	// A like's reaction is counted as it is stored, so its post must be there first.
	return slices.Concat([]Table{g.users, g.posts}, extra, []Table{g.follows, g.followOptions, g.likes, g.notifications, g.acts})
}

func (g *generator) nextID() int64 {
	g.lastID++
	return g.lastID
}

func (g *generator) addUsers(passwordHash string) {
	for _, a := range readAccounts() {
		id := g.nextID()
		var hash any
		if id == visitor {
			hash = passwordHash
		}
		g.ids[a.handle] = id
		g.users.add(id, ExternalID(a.handle), a.handle, social.HandleKey(a.handle), a.name, a.bio+" (Generated sample account.)", hash, g.now-60*day+id*hour)
	}
}

// addFollows makes earlier accounts the more popular, and leaves the visitor some to discover.
func (g *generator) addFollows() {
	accounts := int64(len(g.ids))
	var news []act
	for follower := visitor; follower <= accounts; follower++ {
		for target := visitor; target <= accounts; target++ {
			follows, at := g.random.Int64N(accounts+10) > target+8, g.now-25*day-g.random.Int64N(30*day)
			switch {
			case follower == visitor:
				follows = target <= visitor+visitorsOwn
			case target == visitor && follower > accounts-3:
				follows, at = true, g.now-(accounts-follower+1)*47*minute
				news = append(news, act{follower, nil, at})
			}
			if follows && follower != target {
				g.follows.add(follower, target, string(social.KindUser), at)
			}
		}
	}
	g.notify("follow", visitor, social.KindUser, news)
}

func (g *generator) addThread(t thread, at int64) {
	id, author := g.nextID(), g.ids[t.author]
	g.posts.add(id, string(t.kind), author, nil, t.title, t.content, at, nil, t.labels)
	var comments []act
	followers, last := []int64{}, at
	for _, r := range t.replies {
		last = g.after(last)
		comment := g.nextID()
		g.posts.add(comment, string(social.KindComment), g.ids[r.author], id, "", r.content, last, nil, nil)
		g.addLikes(comment, g.ids[r.author], last, 3)
		comments, followers = append(comments, act{g.ids[r.author], comment, last}), append(followers, g.ids[r.author])
	}
	if t.kind == social.KindQuestion {
		if followers = append(followers, author); id%2 == 0 {
			followers = append(followers, visitor)
		}
		slices.Sort(followers)
		for _, follower := range slices.Compact(followers) {
			g.follows.add(follower, id, string(social.KindQuestion), g.after(at))
		}
	}
	likes := g.addLikes(id, author, at, 9)
	if author == visitor && t.kind == social.KindQuestion {
		g.notify("comment", id, t.kind, comments)
	} else if author == visitor {
		g.notify("like", id, t.kind, likes)
	}
}

func (g *generator) addLikes(post, author, at int64, most int) (likes []act) {
	for _, i := range g.random.Perm(len(g.ids))[:most/3+g.random.IntN(most)] {
		if user, likedAt := int64(i+1), g.after(at); user != author {
			g.likes.add(user, post, g.reaction(user, post), likedAt)
			likes = append(likes, act{user, nil, likedAt})
		}
	}
	return likes
}

// reaction gives two likes in three the first name, and the rest one of the next three.
func (g *generator) reaction(user, post int64) string {
	if (user+post)%3 != 0 {
		return g.reactions[0]
	}
	return g.reactions[int(1+(user+post)/3%3)%len(g.reactions)]
}

// after gives a time soon after at, and before now.
func (g *generator) after(at int64) int64 { return at + g.random.Int64N(min(5*hour, (g.now-at)/2)) }

type act struct {
	actor   int64
	comment any
	at      int64
}

// notify gives the visitor one unread notification.
func (g *generator) notify(kind string, subject int64, subjectKind social.Kind, acts []act) {
	id, latest := g.nextID(), int64(0)
	for _, a := range acts {
		g.acts.add(id, a.actor, a.comment, a.at)
		latest = max(latest, a.at)
	}
	g.notifications.add(id, visitor, kind, subject, string(subjectKind), latest)
}
