package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// syncHistory makes up what happened in an application, as changes in their true order. Its external ids
// begin with a prefix, so that many histories fit in one database.
//
// It avoids what depends on the moment: nobody follows after a block, only posts that stay public are
// reposted, and only posts that are never removed have comments.
type syncHistory struct {
	*rand.Rand
	prefix  string
	changes []vars
	blocked map[[2]int]bool
}

// Users 0 and 1 are never private, suspended or removed, and nor are their blogs.
const shuffleUsers, shuffleSafeUsers = 5, 2

func newSyncHistory(seed uint64, prefix string) []vars {
	h := &syncHistory{Rand: rand.New(rand.NewPCG(seed, 1)), prefix: prefix, blocked: map[[2]int]bool{}}
	for user := range shuffleUsers {
		h.user(user)
		h.blog(user)
		h.comment(user)
	}
	for range 180 {
		a, b := h.IntN(shuffleUsers), h.IntN(shuffleUsers)
		switch n := h.IntN(40); {
		case n < 3:
			h.user(a)
		case n < 7:
			h.blog(a)
		case n < 9:
			h.comment(a)
		case n < 10:
			h.add(vars{"topic": vars{"externalId": h.id(a), "input": vars{"name": h.now()}, "asOf": h.now()}})
		case n < 12 && a >= shuffleSafeUsers:
			h.add(vars{"hide": vars{"target": vars{[]string{"user", "blog"}[b%2]: h.id(a)}, "on": h.IntN(2) == 0, "asOf": h.now()}})
		case n == 12 && a == shuffleUsers-1:
			h.add(vars{"remove": vars{[]string{"user", "blog", "topic", "comment"}[h.IntN(4)]: h.id(a)}})
		default:
			h.relation(a, b%3)
		}
	}
	return h.changes
}

func (h *syncHistory) id(n int) string { return fmt.Sprint(h.prefix, n) }
func (h *syncHistory) now() string     { return apptest.DateTime(int64(1000 + len(h.changes))) }
func (h *syncHistory) add(change vars) { h.changes = append(h.changes, change) }

func (h *syncHistory) user(n int) {
	input := vars{"name": h.now(), "bio": []any{nil, h.now()}[h.IntN(2)]}
	if n >= shuffleSafeUsers && h.IntN(2) == 0 {
		input["isPrivate"] = h.IntN(2) == 0
	}
	h.add(userChange(h.id(n), input, vars{"asOf": h.now()}))
}

func (h *syncHistory) blog(n int) {
	access := vars{"whoCanComment": []any{nil, "FOLLOWERS", "NOBODY"}[h.IntN(3)]}
	if n >= shuffleSafeUsers && h.IntN(3) > 0 { // A change that gives no audience keeps the stored one.
		access["audience"] = []string{"EVERYONE", "FOLLOWERS", "AUTHOR"}[h.IntN(3)]
	}
	h.add(blogChange(h.id(n), h.id(n), access, vars{
		"content": h.now(), "labels": []string{h.now()}, "createdAt": apptest.DateTime(int64(n)), "editedAt": h.now(), "asOf": h.now(),
		"topicExternalIds": []string{h.id(h.IntN(shuffleUsers))}, "mentionExternalIds": []string{h.id(h.IntN(n + 1))},
	}))
}

// comment makes or edits a user's comment on blog 0. Each answers that of the user before.
func (h *syncHistory) comment(n int) {
	fields := vars{"kind": "COMMENT", "subject": vars{"blog": h.id(0)}, "content": h.now(), "createdAt": apptest.DateTime(int64(n)), "asOf": h.now()}
	if n > 0 {
		fields["replyTo"] = vars{"comment": h.id(n - 1)}
	}
	h.add(blogChange(h.id(n), h.id(n), fields))
}

func (h *syncHistory) relation(user, other int) {
	kind, target, on := []string{"FOLLOW", "FOLLOW", "FOLLOW_REQUEST", "MUTE", "BLOCK", "LIKE", "LIKE", "REPOST", "BOOKMARK"}[h.IntN(9)], "user", h.IntN(3) > 0
	pair := [2]int{min(user, other), max(user, other)}
	switch {
	case kind == "LIKE" || kind == "REPOST" || kind == "BOOKMARK":
		if target = "blog"; kind == "REPOST" {
			other %= shuffleSafeUsers
		}
	case user == other:
		kind, target = "FOLLOW", "topic"
	case kind == "BLOCK" && pair[0] < shuffleSafeUsers:
		return
	case kind == "BLOCK":
		h.blocked[pair] = true
	case kind != "MUTE" && h.blocked[pair]:
		on = false
	}
	fields := vars{"createdAt": h.now(), "asOf": h.now()}
	if kind == "LIKE" && on {
		fields["reaction"] = []string{"like", "love", "wow"}[h.IntN(3)]
	}
	if kind == "FOLLOW" && on {
		fields["options"] = []vars{{}, {"reposts": false}, {"notify": true, "posts": false}}[len(h.changes)%3]
	}
	h.add(relationChange(kind, h.id(user), vars{target: h.id(other)}, on, fields))
}

// syncedState returns all that a history has left, without its prefix.
func syncedState(t *testing.T, s *apptest.Server, prefix string) []string {
	pairs := ``
	for _, table := range [][3]string{
		{"follows", "follower_id", "target_id"}, {"follow_requests", "follower_id", "target_id"}, {"likes", "user_id", "post_id"},
		{"reposts", "user_id", "post_id"}, {"mutes", "user_id", "target_id"}, {"blocks", "user_id", "target_id"}, {"bookmarks", "user_id", "post_id"},
	} {
		pairs += fmt.Sprintf(` UNION ALL SELECT %s, format('%s %%s %%s', (SELECT name FROM names WHERE id = %s), created_ms) FROM %[2]s`, table[1], table[0], table[2])
	}
	return s.Column(t, `
		WITH names (id, name) AS (
			SELECT id, 'user ' || external_id FROM users UNION ALL SELECT id, 'topic ' || external_id FROM topics
			UNION ALL SELECT id, kind || ' ' || import_key FROM posts)
		SELECT replace(name || ': ' || fact, '`+prefix+`', '') FROM names JOIN (
			SELECT id, (name, bio, is_private, is_suspended, follower_count, received_request_count, comment_count)::text FROM users
			UNION ALL SELECT id, (name, follower_count)::text FROM topics
			UNION ALL SELECT id, (content, created_ms, edited_ms, is_hidden, like_count, repost_count, comment_count, reply_count,
				audience, who_can_comment, reaction_counts, labels,
				ARRAY(SELECT name FROM names WHERE id = ANY (topic_ids || mention_ids || reply_to_id) ORDER BY 1))::text FROM posts
			UNION ALL SELECT user_id, format('reacts to %s with %s', (SELECT name FROM names WHERE id = post_id), reaction) FROM likes
			UNION ALL SELECT follower_id, ((SELECT name FROM names WHERE id = target_id), posts, comments, reposts, notify)::text FROM follow_options
			`+pairs+`) facts (id, fact) USING (id)
		WHERE strpos(name, '`+prefix+`') > 0 ORDER BY 1`)
}

func TestAnyShuffleOfAHistoryEndsInTheSameState(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, append(faultNoTimeouts, "--no-workers")...)
	for seed := range uint64(3) {
		var inOrder []string
		for run := range uint64(3) {
			prefix, random := fmt.Sprintf("<%d.%d>", seed, run), rand.New(rand.NewPCG(seed, run))
			queue := newSyncHistory(seed, prefix)
			if run > 0 {
				for range len(queue) / 4 {
					queue = append(queue, queue[random.IntN(len(queue))])
				}
				random.Shuffle(len(queue), func(i, j int) { queue[i], queue[j] = queue[j], queue[i] })
			}
			for requests := 0; len(queue) > 0; requests++ {
				require.Less(t, requests, 100, "some changes are NOT_FOUND for ever: %v", queue)
				sent := queue[:min(len(queue), 1+random.IntN(80))]
				queue = slices.Clone(queue[len(sent):])
				for i, result := range syncAll(s, sent...) {
					switch {
					case result == "NOT_FOUND" && run > 0:
						queue = append(queue, sent[i])
					case result == "FORBIDDEN" && run > 0: // a follow that arrives during the block that ended it
						require.Contains(t, []any{"FOLLOW", "FOLLOW_REQUEST"}, sent[i]["relation"].(vars)["kind"])
					default:
						require.Contains(t, []string{"true", "false"}, result, sent[i])
					}
				}
			}
			s.Work()
			if state := syncedState(t, s, prefix); run == 0 {
				require.Greater(t, len(state), 25)
				inOrder = state
			} else {
				require.Equal(t, inOrder, state, "seed %d, shuffle %d", seed, run)
			}
		}
	}
	requireCheckPasses(t, s.Storage)
}
