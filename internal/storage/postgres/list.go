package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/social"
)

// OwnerSpan is a span of one owner's list.
type OwnerSpan struct {
	Owner social.ID
	social.Span
}

// Lists reads the same list of many owners in one statement, as far as a viewer can see them. It
// returns a stretch for each span, in the query's order. An inbox is not such a list: Feed reads that.
func (s *Store) Lists(ctx context.Context, viewer social.Caller, query social.ListQuery, spans ...OwnerSpan) ([]social.Stretch, error) {
	parts, err := listParts(viewerParameter(viewer), query)
	if err != nil {
		return nil, err
	}
	stretches := make([]social.Stretch, len(spans))
	if len(parts) > 0 {
		var place int
		var row entryRow
		args := viewerArgs(viewer)
		args["spans"] = encodeSpans(spans)
		err = s.db.Each(ctx, listsSQL(parts, query.OldestFirst), []any{args}, append(row.fields(), &place), func() {
			stretches[place].Entries = append(stretches[place].Entries, row.entry())
		})
	}
	for i, span := range spans {
		stretches[i].End = len(stretches[i].Entries) < span.Limit
	}
	return stretches, err
}

// List is Lists for one owner.
func (s *Store) List(ctx context.Context, viewer social.Caller, query social.ListQuery, owner social.ID, span social.Span) (social.Stretch, error) {
	stretches, err := s.Lists(ctx, viewer, query, OwnerSpan{Owner: owner, Span: span})
	if err != nil {
		return social.Stretch{}, err
	}
	return stretches[0], nil
}

// encodeSpans lays the spans end to end, in the order in which listsSQL names their numbers.
func encodeSpans(spans []OwnerSpan) []int64 {
	var numbers []int64
	for _, s := range spans {
		numbers = append(numbers, int64(s.Owner), int64(s.Newer.Time), int64(s.Newer.ID), int64(s.Older.Time), int64(s.Older.ID), int64(s.Limit))
	}
	return numbers
}

// listsSQL reads each part through its own index, and merges them.
func listsSQL(parts []string, oldestFirst bool) string {
	order := `time DESC, id DESC`
	if oldestFirst {
		order = `time, id`
	}
	first := ` ORDER BY ` + order + ` LIMIT size`
	reads := make([]string, len(parts))
	for i, part := range parts {
		reads[i] = `(SELECT * FROM (` + part + `) part (time, id, kind)
			WHERE (time, id) < (newer_time, newer_id) AND (time, id) > (older_time, older_id)` + first + `)`
	}
	return `
		SELECT e.*, place FROM (
			SELECT i / 6, n[i], n[i + 1], n[i + 2], n[i + 3], n[i + 4], n[i + 5]
			FROM (SELECT @spans::bigint[] OFFSET 0) spans (n), generate_series(1, cardinality(n), 6) i OFFSET 0
		) span (place, owner, newer_time, newer_id, older_time, older_id, size),
		LATERAL (SELECT * FROM (` + strings.Join(reads, ` UNION ALL `) + `) parts` + first + `) e
		ORDER BY place, ` + order
}

// listParts returns queries for the time, id and kind of the entries of the list of owner.
func listParts(v viewerSQL, query social.ListQuery) (parts []string, err error) {
	users := func(id, from string) []string {
		return []string{`SELECT created_ms, ` + id + `, 'user' FROM ` + from + ` AND ` + v.canSeeUser(id)}
	}
	posts := func(from string) string {
		if query.WithoutMuted {
			from += ` AND p.author_id NOT IN (` + silenced(v.id) + `)`
		}
		return `SELECT created_ms, id, kind FROM ` + from + ` AND ` + v.canSeePost("p")
	}

	// canShow is the condition that the viewer can see the post with an id, and that the query wants it.
	canShow := func(id string) string {
		return `EXISTS (SELECT FROM posts p WHERE p.id = ` + id + ` AND ` + ofKinds(query.Kinds) + ` AND ` + v.canSeePost("p") + ` OFFSET 0)`
	}

	switch query.Name {
	case social.Likers:
		return users("user_id", `likes WHERE post_id = owner`), nil
	case social.LikedPosts:
		return []string{`SELECT created_ms, post_id, (SELECT kind FROM posts WHERE id = post_id) FROM likes WHERE user_id = owner AND ` + canShow("post_id")}, nil
	case social.Followers:
		return users("follower_id", `follows WHERE target_id = owner`), nil
	case social.FollowRequests:
		return users("follower_id", `follow_requests WHERE target_id = owner`), nil
	case social.Reports:
		return []string{`SELECT created_ms, id, 'report' FROM reports`}, nil
	case social.MutedUsers:
		return users("target_id", `mutes WHERE user_id = owner`), nil
	case social.BlockedUsers:
		return users("target_id", `blocks WHERE user_id = owner`), nil
	case social.CommonFollowees:
		// Only one part runs: the one that walks the follows of whoever has fewer, and looks up the other's.
		count := func(user string) string {
			return `coalesce((SELECT followed_user_count FROM users WHERE id = ` + user + `), 0)`
		}
		both := func(walked, other string) string {
			return `follows f, LATERAL (SELECT created_ms FROM follows WHERE follower_id = ` + other + ` AND target_id = f.target_id OFFSET 0) o
				WHERE f.follower_id = ` + walked + ` AND f.target_kind = 'user' AND ` + v.canSeeUser("f.target_id")
		}
		ownerHasFewer := count("owner") + ` <= ` + count(v.id)
		return []string{
			`SELECT f.created_ms, f.target_id, 'user' FROM ` + both("owner", v.id) + ` AND ` + ownerHasFewer,
			`SELECT o.created_ms, f.target_id, 'user' FROM ` + both(v.id, "owner") + ` AND NOT ` + ownerHasFewer,
		}, nil
	case social.FollowedUsers, social.FollowedQuestions, social.FollowedTopics:
		for _, source := range sourceKinds() {
			if source.followedList == query.Name {
				parts = append(parts, `SELECT created_ms, target_id, target_kind FROM `+source.follows(v, "owner"))
			}
		}
		return parts, nil
	case social.Outbox:
		// An id is of one kind, so the parts of all other kinds are empty.
		for _, source := range sourceKinds() {
			for _, from := range source.postsOf(query.Kinds) {
				parts = append(parts, posts(from))
			}
		}
		if query.IncludeReposts {
			parts = append(parts, `SELECT created_ms, id, 'repost'::kind FROM reposts WHERE user_id = owner AND `+canShow("post_id"))
		}
		return parts, nil
	case social.AllPosts:
		for _, kind := range query.Kinds.Kinds() {
			parts = append(parts, posts(`posts p WHERE kind = '`+string(kind)+`'`))
		}
		return parts, nil
	case social.Comments:
		return []string{posts(`posts p WHERE subject_id = owner`)}, nil
	case social.TopLevelComments:
		return []string{posts(`posts p WHERE subject_id = owner AND reply_to_id IS NULL`)}, nil
	case social.Replies:
		return []string{posts(`posts p WHERE reply_to_id = owner`)}, nil
	case social.Notifications:
		return []string{notificationList(v)}, nil
	case social.UnreadNotifications:
		return []string{notificationList(v) + ` AND read_ms IS NULL`}, nil
	case social.Inbox:
	}
	return nil, fmt.Errorf("unexpected list %q", query.Name)
}

// entryRow is an entry in the types that pgx scans without reflection.
type entryRow struct {
	time, id int64
	kind     string
}

func (r *entryRow) fields() []any { return []any{&r.time, &r.id, &r.kind} }

func (r *entryRow) entry() social.Entry {
	return social.Entry{Position: social.Position{Time: social.Millis(r.time), ID: social.ID(r.id)}, Kind: social.Kind(r.kind)}
}
