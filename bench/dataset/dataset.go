// Package dataset generates the benchmark's community from a fixed seed, and loads it.
package dataset

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Version names what Generate gives. Raise it with any change, so that kept data sets are loaded anew.
const Version = 3

// The sizes at scale 1.
const (
	baseUsers = 10_000
	basePosts = 300_000
)

const (
	medianFollows = 122 // with a log-normal spread of 1, the mean is 200
	wideFollows   = 5_000
	likesPerUser  = 30

	lastPostMillis = 1_735_689_600_000 // the start of 2025
	historyMillis  = 30 * 24 * 3_600_000
)

// Data is a community. Users have the ids from 1, in no order of popularity or activity, and posts
// the ids after them, oldest first; then come topics and reposts. The last user follows 5,000 others, or
// all if there are fewer.
type Data struct {
	users          []user
	posts          []post
	topicFollowers []int32 // a count for each topic
	reposts        []repost
}

type user struct {
	follows, questions, topics, likes, mutes, blocks []int32 // ascending ids
	followers, comments                              int32
}

type post struct {
	kind                                string
	millis                              int64
	author, subject                     int32
	likes, comments, followers, reposts int32
	topics                              []int32
}

// Generate makes a community of scale times the standard size.
func Generate(scale float64) *Data {
	rng := seeded(1)
	graph := generateGraph(rng, int(scale*baseUsers)-1)
	others := len(graph)
	graph = append(slices.Clip(graph), distinct(min(wideFollows, others), func() int32 { return 1 + rng.Int32N(int32(others)) }))

	d := &Data{users: make([]user, len(graph))}
	for i, follows := range graph {
		d.users[i].follows = follows
		for _, id := range follows {
			d.user(id).followers++
		}
	}
	d.addPosts(rng, int(scale*basePosts))
	d.addInterest(rng)
	d.addTopics(rng)
	d.addSilences(rng)
	d.addReposts(rng)
	return d
}

func (d *Data) user(id int32) *user      { return &d.users[id-1] }
func (d *Data) post(id int32) *post      { return &d.posts[int(id)-len(d.users)-1] }
func (d *Data) postID(index int) int32   { return int32(len(d.users) + 1 + index) }
func (d *Data) topicID(index int) int32  { return d.postID(len(d.posts) + index) }
func (d *Data) repostID(index int) int32 { return d.topicID(len(d.topicFollowers) + index) }

// generateGraph gives followers a power law, and follows a log-normal one.
func generateGraph(rng *rand.Rand, users int) [][]int32 {
	popular := skewed(rng, users, 3)
	graph := make([][]int32, users)
	for i := range graph {
		graph[i] = distinct(min(max(logNormal(rng, medianFollows, 1), 5), users/2, wideFollows), func() int32 {
			for {
				if id := popular(); int(id) != i+1 {
					return id
				}
			}
		})
	}
	return graph
}

// addPosts makes 70% blogs, 10% questions, and 20% comments on recent ones of those.
func (d *Data) addPosts(rng *rand.Rand, count int) {
	times := make([]int64, count)
	for i := range times {
		times[i] = lastPostMillis - rng.Int64N(historyMillis)
	}
	slices.Sort(times)
	talkative := skewed(rng, len(d.users), 1.5)
	var subjects []int32
	for i, millis := range times {
		p := post{kind: "blog", millis: millis, author: talkative()}
		switch roll := rng.IntN(10); {
		case roll == 0:
			p.kind = "question"
		case roll <= 2 && i > 0:
			p.kind, p.subject = "comment", subjects[len(subjects)-1-rng.IntN(min(len(subjects), 2000))]
			d.post(p.subject).comments++
			d.user(p.author).comments++
		}
		if d.posts = append(d.posts, p); p.subject == 0 {
			subjects = append(subjects, d.postID(i))
		}
	}
}

// addInterest has each user like some posts, mostly recent, and follow the questions among them.
func (d *Data) addInterest(rng *rand.Rand) {
	recent := func() int32 {
		return d.postID(len(d.posts) - 1 - int(float64(len(d.posts))*math.Pow(rng.Float64(), 2)))
	}
	for i := range d.users {
		u := &d.users[i]
		u.likes = distinct(min(likesPerUser, len(d.posts)), recent)
		for _, id := range u.likes {
			p := d.post(id)
			if p.likes++; p.kind == "question" {
				p.followers++
				u.questions = append(u.questions, id)
			}
		}
	}
}
