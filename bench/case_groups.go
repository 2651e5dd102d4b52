package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/internal/base/collect"
)

const (
	// With these, a typical user is in about as large a share of the groups as they follow of the users.
	usersForEachGroup = 50
	groupsOfEachUser  = 2

	// Even fewUnseen posts that are out of sight keep a profile from being read from its window in Redis.
	fewUnseen = 200

	profileQuery = `query ($id: ID!) { user(id: $id) { posts(first: 20) { nodes { ` + postFields + ` } } } }`

	// audiencesOracleSQL is oracleSQL with groups and with posts for followers. It holds for the data of
	// addLimitedPosts, which has no admins, no drafts and no comments on such posts.
	audiencesOracleSQL = `
		SELECT p.kind::text, p.id, p.created_ms, p.title, p.content, u.id, u.name, u.avatar_url
		FROM (
			SELECT created_ms, id FROM posts p WHERE ` + reachesSQL + ` OR p.group_id IN (` + followedSQL + `'group')
			ORDER BY created_ms DESC, id DESC OFFSET 0) reached,
			LATERAL (
				SELECT * FROM posts p WHERE p.id = reached.id AND p.author_id <> $1 AND ` + keptSQL + `
					AND (p.audience IS NULL OR p.author_id IN (` + followedSQL + `'user'))
					AND (NOT p.in_private_group OR p.group_id IN (` + followedSQL + `'group')) OFFSET 0) p,
			LATERAL (SELECT * FROM users WHERE id = p.author_id OFFSET 0) u
		ORDER BY reached.created_ms DESC, reached.id DESC`
)

// prepareAudiences times a warm page of which a fifth is in groups or for followers, against the plain warm page.
func prepareAudiences(ctx context.Context, plain *site) {
	mixed := plain.openSite(ctx, plain.Scale)
	added := mixed.addLimitedPosts(ctx)
	for _, s := range []*site{plain, mixed} {
		s.startWarmFeedline(ctx)
	}
	onPlain := plain.enterWarmPage(ctx, "Warm page")
	var limited, all int
	check := func(ctx context.Context, reader int64, body []byte) {
		want := mixed.queryPage(ctx, audiencesOracleSQL, reader)
		for _, post := range want {
			if all++; slices.Contains(added, post.ID) {
				limited++
			}
		}
		expectPage(reader, body, want)
	}
	onMixed := mixed.enterPage(ctx, "Warm page with groups and audiences", mixed.feedline, load.Operation{Query: pageQuery}, check)
	plain.showRateRatio("Warm page with groups and audiences, rate against the plain one", onMixed, onPlain)
	plain.showCount("Posts of the checked pages that are in groups or for followers", &limited, &all)
}

// addLimitedPosts puts every user in some groups, half of which are private. It then copies some of the newest
// tenth of the posts as blogs, half for their authors' followers and half in groups, and returns the copies' ids.
func (s *site) addLimitedPosts(ctx context.Context) []string {
	groups := s.queryIDs(ctx, `
		INSERT INTO groups (name, is_private) SELECT 'Generated Group', n % 2 = 0 FROM generate_series(1, $1::int) n RETURNING id`, s.users/usersForEachGroup)
	must(s.db.Exec(ctx, `
		WITH joined AS (
			INSERT INTO follows (follower_id, target_id, target_kind)
			SELECT id, ($1::bigint[])[1 + (id + n) % cardinality($1)], 'group' FROM users, generate_series(1, $2::int) n RETURNING target_id),
		counted AS (UPDATE groups SET follower_count = (SELECT count(*) FROM joined WHERE target_id = id))
		UPDATE users SET followed_group_count = $2`, groups, groupsOfEachUser))
	// The authors are public, because the oracle does not know that a private group shows a private author's posts.
	added := s.queryIDs(ctx, `
		INSERT INTO posts (kind, author_id, title, content, created_ms, topic_ids, audience, group_id, in_private_group)
		SELECT 'blog', author_id, title, content, p.created_ms, topic_ids, CASE WHEN g.id IS NULL THEN 'followers' END, g.id, g.is_private IS TRUE
		FROM (SELECT * FROM posts ORDER BY id DESC LIMIT (SELECT count(*) / 10 FROM posts)) p
			LEFT JOIN groups g ON p.id % 2 = 0 AND g.id = ($1::bigint[])[1 + p.id / 6 % cardinality($1)]
		WHERE kind <> 'comment' AND p.id % 3 = 0 AND author_id NOT IN (SELECT id FROM users WHERE is_private)
		ORDER BY p.id RETURNING id`, groups)
	execAll(ctx, s.db, `TRUNCATE changes`, `VACUUM ANALYZE users, groups, follows, posts, topic_posts`, `CHECKPOINT`)
	return collect.Map(added, blogID)
}

// prepareGroups times writes to a huge group against the same in a group of ten, and a profile whose newest
// posts are out of sight against an ordinary one.
func prepareGroups(ctx context.Context, s *site) {
	log.Printf("adding a group with %s members", number(s.hugeCrowdSize()))
	crowd := s.addCrowd(ctx, s.hugeCrowdSize()-1)
	small := s.addGroup(ctx, crowd[:9])
	huge := s.addGroup(ctx, crowd)
	log.Printf("adding a profile with %s posts that are out of sight", number(s.crowdSize()))
	var profiles []profile
	for _, unseen := range []int{0, fewUnseen, s.crowdSize()} {
		p := s.addProfile(ctx, unseen)
		profiles = append(profiles, p)
	}
	execAll(ctx, s.db, `TRUNCATE changes`, `VACUUM ANALYZE users, groups, follows, posts`, `CHECKPOINT`)
	// With no workers, nothing clears a deleted group's members away, so the group can be put back and deleted again.
	s.startFeedline(ctx, "FEEDLINE_NO_WORKERS=true")

	for _, w := range groupWrites {
		inSmall := small.enterWrite(ctx, w.name, w.write)
		inHuge := huge.enterWrite(ctx, w.name, w.write)
		s.showLatencyRatio(fmt.Sprintf("%s, median time to the reply against %d members", inHuge.Name, small.members), inHuge, inSmall)
	}
	var reads []*entrant
	for _, p := range profiles {
		e := s.enterProfile(ctx, p)
		reads = append(reads, e)
	}
	ordinary, few, many := reads[0], reads[1], reads[2]
	s.showTimeRatio(many.Name+", time against an ordinary one", many, ordinary)
	s.showTimeRatio("The same, time against one past "+number(fewUnseen), many, few)
}

// group is a public group with one admin.
type group struct {
	*site
	id, admin int64
	members   int
	client    *load.Client // open only during a turn
}

// addGroup adds a group whose members are some users and a new admin.
func (s *site) addGroup(ctx context.Context, users []int64) *group {
	admins := s.addUsers(ctx, 1)
	g := &group{site: s, admin: admins[0], members: len(users) + 1}
	failOn(s.db.QueryRow(ctx, `
		WITH made AS (INSERT INTO groups (name, is_private, follower_count) VALUES ('Generated Group', false, $3) RETURNING id),
		joined AS (
			INSERT INTO follows (follower_id, target_id, created_ms, target_kind)
			SELECT member, id, member, 'group' FROM made, unnest($2::bigint[] || $1::bigint) member),
		counted AS (UPDATE users SET followed_group_count = 1, admin_group_count = 1 WHERE id = $1)
		INSERT INTO group_admins (user_id, group_id) SELECT $1, id FROM made RETURNING group_id`, g.admin, users, g.members).Scan(&g.id))
	return g
}

// groupWrite sends a write that concerns a user who is no member, and returns how long its reply took. It leaves the group as it was.
type groupWrite func(ctx context.Context, g *group, user int64) time.Duration

var groupWrites = []struct {
	name  string
	write groupWrite
}{
	{"Joining a group", timeJoining},
	{"Leaving a group", timeLeaving},
	{"Banning a member of a group", timeBanning},
	{"Deleting a group", timeDeleting},
}

// writesInTurn is enough for a steady median, and ends most turns early.
const writesInTurn = 100

// enterWrite enters a write that is sent one at a time, after one turn that warms Feedline up.
func (g *group) enterWrite(ctx context.Context, name string, write groupWrite) *entrant {
	turn := func(ctx context.Context) load.Result {
		return g.sendOneByOne(ctx, writesInTurn, 0, func(client *load.Client, n int) time.Duration {
			g.client = client
			return write(ctx, g, g.readers[n%len(g.readers)])
		})
	}
	turn(ctx)
	return g.enter(name+" of "+number(g.members), g.feedline, turn)
}

// mutate sends a mutation of the group, which it names $group. It fails unless the reply has want at a path.
func (g *group) mutate(user int64, mutation, path string, want any) time.Duration {
	body, took := send(g.client, g.request(user, `mutation ($group: ID!) { done: `+mutation+` }`, map[string]any{"group": groupID(g.id)}))
	if gjson.GetBytes(body, "data.done."+path).String() != fmt.Sprint(want) {
		failf("%s: %s is not %v: %s", mutation, path, want, body)
	}
	return took
}

func (g *group) join(user int64) time.Duration {
	return g.mutate(user, `follow(targetId: $group) { target { followerCount } }`, "target.followerCount", g.members+1)
}

func (g *group) leave(user int64) time.Duration {
	return g.mutate(user, `unfollow(targetId: $group) { target { followerCount } }`, "target.followerCount", g.members)
}

func (g *group) setBan(user int64, on bool) time.Duration {
	mutation := fmt.Sprintf(`setGroupBan(groupId: $group, userId: %q, on: %t) { group { followerCount } }`, userID(user), on)
	return g.mutate(g.admin, mutation, "group.followerCount", g.members)
}

func timeJoining(_ context.Context, g *group, user int64) time.Duration {
	took := g.join(user)
	g.leave(user)
	return took
}

func timeLeaving(_ context.Context, g *group, user int64) time.Duration {
	g.join(user)
	return g.leave(user)
}

func timeBanning(_ context.Context, g *group, user int64) time.Duration {
	g.join(user)
	took := g.setBan(user, true)
	g.setBan(user, false)
	return took
}

// timeDeleting puts the group back with SQL, which fails unless the group was deleted.
func timeDeleting(ctx context.Context, g *group, _ int64) time.Duration {
	took := g.mutate(g.admin, `deleteGroup(id: $group) { deletedId }`, "deletedId", groupID(g.id))
	must(g.db.Exec(ctx, `
		WITH kept AS (DELETE FROM uncleared WHERE id = $1)
		INSERT INTO groups (id, name, is_private, follower_count) VALUES ($1, 'Generated Group', false, $2)`, g.id, g.members))
	return took
}

// profile is a user, the number of their posts that a stranger cannot see, and the first page of the rest.
type profile struct {
	user   int64
	unseen int
	page   []string
}

// addProfile adds a user with some public blogs, and then some that a stranger cannot see. Half of those are
// drafts, and the rest are in ten private groups.
func (s *site) addProfile(ctx context.Context, unseen int) profile {
	user, blogs := s.addBlogger(ctx, 2*pageSize)
	slices.Reverse(blogs)
	must(s.db.Exec(ctx, `
		WITH made AS (INSERT INTO groups (name, is_private) SELECT 'Generated Group', true FROM generate_series(1, 10) RETURNING id)
		INSERT INTO posts (kind, author_id, content, created_ms, audience, group_id, in_private_group)
		SELECT 'blog', $1, 'A generated post', now_ms() - $2::int + n,
			CASE WHEN n % 2 = 0 THEN 'author' END, CASE WHEN n % 2 = 1 THEN (ARRAY(TABLE made))[1 + n / 2 % 10] END, n % 2 = 1
		FROM generate_series(1, $2::int) n`, user, unseen))
	return profile{user, unseen, collect.Map(blogs[:pageSize], blogID)}
}

// enterProfile checks and enters a stranger's read of a profile.
func (s *site) enterProfile(ctx context.Context, p profile) *entrant {
	name := "A profile past " + number(p.unseen) + " drafts and posts in private groups"
	request := s.request(s.readers[0], profileQuery, map[string]any{"id": userID(p.user)})
	return s.enterChecked(ctx, name, listsIDs("data.user.posts.nodes", p.page), request)
}
