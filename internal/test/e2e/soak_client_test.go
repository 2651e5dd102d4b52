//go:build soak

package e2e

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/test/apptest"
)

// soakLag is how long a deletion may take to show on another process.
const soakLag = 250 * time.Millisecond

// soakClient acts as two users. The fan follows nobody but the author, so the client knows from its
// own acknowledged writes just what the fan must see. The author also mixes with other clients.
type soakClient struct {
	*soakWorld
	author, fan *apptest.Client

	posts          []string // the author's, newest first
	follows, mutes bool     // what the fan does to the author
}

func (w *soakWorld) newClient(name string) *soakClient {
	c := &soakClient{soakWorld: w, author: w.servers[0].User(name), fan: w.servers[1].User("fan of " + name)}
	c.posts = []string{c.author.Question("What breaks?")}
	w.authors, w.questions = append(w.authors, c.author.ID), append(w.questions, c.posts[0])
	return c
}

func soakPick[T any](from []T) T { return from[rand.IntN(len(from))] }

func (c *soakClient) run(ctx context.Context) {
	for ctx.Err() == nil && !c.t.Failed() {
		c.write()
		c.writes.Add(1)
		c.verify()
		c.verify()
	}
}

func (c *soakClient) write() {
	toggle := func(state *bool, mutation string) {
		if *state = !*state; !*state {
			mutation = "un" + mutation
		}
		c.send(c.fan, apptest.ActQuery(mutation), apptest.Vars{"id": c.author.ID})
	}
	publish := func(query string, vars apptest.Vars) {
		vars["key"] = cryptorand.Text()
		c.posts = slices.Insert(c.posts, 0, c.send(c.author, query, vars).Get("it.post.id").String())
	}
	// Most of the time the fan follows and has an inbox, which is when a lost delivery would show.
	switch n := rand.IntN(40); {
	case n == 0 || !c.follows && n < 15:
		toggle(&c.follows, "follow")
	case n == 1 || c.mutes && n < 25:
		toggle(&c.mutes, "mute")
	case n < 4 && len(c.posts) > 1:
		i := rand.IntN(min(len(c.posts)-1, 20)) // never the question
		c.send(c.author, apptest.ActQuery("deletePost"), apptest.Vars{"id": c.posts[i]}, "NOT_FOUND")
		c.posts = slices.Delete(c.posts, i, i+1)
		time.Sleep(soakLag)
	case n < 10:
		if target := soakPick(slices.Concat(c.authors, c.questions)); target != c.author.ID {
			c.send(c.author, apptest.ActQuery(soakPick([]string{"follow", "follow", "unfollow"})), apptest.Vars{"id": target})
		}
	case n < 13:
		c.send(c.author, apptest.ActQuery(soakPick([]string{"like", "unlike"})), apptest.Vars{"id": soakPick(c.questions)})
	case n < 25:
		publish(`mutation($on: ID!, $key: String) { it: addComment(input: {subjectId: $on, content: "c", idempotencyKey: $key}) { post: comment { id } } }`,
			apptest.Vars{"on": soakPick(c.questions)})
	default:
		publish(`mutation($key: String) { it: publishBlog(input: {title: "b", content: "b", idempotencyKey: $key}) { post: blog { id } } }`, apptest.Vars{})
	}
}

func (c *soakClient) verify() {
	size, started := soakPick([]int{3, 10, 10, 30}), time.Now()
	data := c.send(c.fan, `query($first: Int, $author: ID!) {
		feed(first: $first) { nodes { id } pageInfo { hasNextPage } }
		viewer { followees { nodes { id } } }
		user(id: $author) { viewerIsFollowing viewerHasMuted followers { nodes { id } } }
	}`, apptest.Vars{"first": size, "author": c.author.ID})
	c.reads.Add(1)

	var feed, followees []string
	if c.follows {
		if followees = []string{c.author.ID}; !c.mutes {
			feed = c.posts
		}
	}
	const format = "feed %v, more %v, followees %v, follows %v, is among the followers %v, mutes %v"
	want := fmt.Sprintf(format, feed[:min(size, len(feed))], len(feed) > size, followees, c.follows, c.follows, c.mutes)
	got := fmt.Sprintf(format, apptest.Strings(data.Get("feed.nodes.#.id")), data.Get("feed.pageInfo.hasNextPage").Bool(),
		apptest.Strings(data.Get("viewer.followees.nodes.#.id")), data.Get("user.viewerIsFollowing").Bool(),
		slices.Contains(apptest.Strings(data.Get("user.followers.nodes.#.id")), c.fan.ID), data.Get("user.viewerHasMuted").Bool())
	switch {
	case got == want:
	case started.UnixNano() < c.mayBeStaleUntil.Load():
		c.staleReads.Add(1)
	default:
		c.t.Errorf("at %s, %s\nwant %s\n got %s", started.Format(time.StampMilli), c.fan.ID, want, got)
	}
}

// send repeats a request, each time on either server, until it is acknowledged. A repeat may also
// end in one of some codes, because an earlier try may have committed.
func (c *soakClient) send(as *apptest.Client, query string, vars apptest.Vars, repeatCodes ...string) gjson.Result {
	deadline := time.Now().Add(time.Minute)
	for try := 0; !c.t.Failed(); try++ {
		reply, err := as.On(soakPick(c.servers).Endpoint).Try(query, vars)
		switch {
		case err == nil && !reply.Get("errors").Exists(), try > 0 && slices.Contains(repeatCodes, reply.Code()):
			return reply.Get("data")
		case err == nil && reply.Code() != "UNAVAILABLE", time.Now().After(deadline):
			c.t.Errorf("%s with %v gave %s (%v)", query, vars, reply.Raw, err)
		}
		c.retries.Add(1)
		time.Sleep(50 * time.Millisecond)
	}
	return gjson.Result{}
}
