package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// OwnerSpan is a span of one owner's list.
type OwnerSpan struct {
	Owner social.ID
	social.Span
}

// Lists reads the same list of many owners in one statement, as far as a viewer can see them. It
// returns a stretch for each span, in the query's order. An inbox is not such a list: Feed reads that.
func (s *Store) Lists(ctx context.Context, viewer social.Caller, query social.ListQuery, spans ...OwnerSpan) ([]social.Stretch, error) {
	v, args := rule.ViewerOf(viewer)
	filter := rule.FilterOf(query.Filter, args)
	if query.Name == social.AllPosts && query.Filter != nil && query.Filter.From != nil && query.Kinds != 0 { // It has no owner, and so one span.
		stretch, err := s.readPosts(ctx, rule.Timeline{Viewer: v, Kinds: query.Kinds, Filter: filter, WithoutMuted: query.WithoutMuted}, args, spans[0].Span)
		return []social.Stretch{stretch}, err
	}
	parts, err := listParts(v, query, filter)
	if err != nil {
		return nil, err
	}
	stretches := make([]social.Stretch, len(spans))
	if len(parts) > 0 {
		type placed struct {
			social.Entry
			Span int
		}
		args["spans"], args["reaction"] = encodeSpans(spans), s.reactions.Stored(query.Reaction)
		err = db.ForEach(ctx, s.db.Reads(), listsSQL(parts, query.OldestFirst), args, func(row placed) {
			stretches[row.Span].Entries = append(stretches[row.Span].Entries, row.Entry)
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
	reads := collect.Map(parts, func(part string) string { return firstInSpan(part, oldestFirst) })
	return `
		SELECT e.*, place FROM (
			SELECT i / 6, n[i], n[i + 1], n[i + 2], n[i + 3], n[i + 4], n[i + 5]
			FROM (SELECT @spans::bigint[] OFFSET 0) spans (n), generate_series(1, cardinality(n), 6) i OFFSET 0
		) span (place, owner, newer_time, newer_id, older_time, older_id, size),
		LATERAL (SELECT * FROM (` + strings.Join(reads, ` UNION ALL `) + `) parts ORDER BY ` + listOrder(oldestFirst) + ` LIMIT size) e
		ORDER BY place, ` + listOrder(oldestFirst)
}

// firstInSpan returns a query for the first entries of a part that lie in the span which listsSQL is reading.
func firstInSpan(part string, oldestFirst bool) string {
	return `(SELECT * FROM (` + part + `) part (time, id, kind)
		WHERE (time, id) < (newer_time, newer_id) AND (time, id) > (older_time, older_id) ORDER BY ` + listOrder(oldestFirst) + ` LIMIT size)`
}

func listOrder(oldestFirst bool) string {
	if oldestFirst {
		return `time, id`
	}
	return `time DESC, id DESC`
}

// listParts returns queries for the time, id and kind of the entries of one list. They name its owner as owner.
func listParts(v rule.Viewer, query social.ListQuery, filter rule.Filter) (parts []string, err error) {
	if query.Reaction != "" { // The index likes_by_reaction explains the sum.
		return []string{otherEnds(v, query, tables.Likes, `reaction = @reaction::text AND post_id + 0`, tables.Likes.User, social.KindUser)}, nil
	}
	for _, table := range tables.AllPairs {
		if table.UserList == query.Name {
			return []string{otherEnds(v, query, table, table.User, table.Object, table.ObjectKinds[0])}, nil
		}
		if table.ObjectList == query.Name {
			return []string{otherEnds(v, query, table, table.Object, table.User, social.KindUser)}, nil
		}
	}
	for _, source := range rule.Sources() {
		if source.FollowedList == query.Name {
			return []string{`SELECT created_ms, target_id, target_kind FROM ` + source.Follows(v, "owner")}, nil
		}
	}
	muted := rule.Silenced(v.ID)
	if query.Owner == social.KindGroup { // Its admins see the posts of those who have blocked them.
		muted = rule.SilencedBy(v.ID)
	}
	posts := func(from string) string {
		if query.WithoutMuted {
			from += ` AND p.author_id NOT IN (` + muted + `)`
		}
		return `SELECT created_ms, id, kind FROM ` + from + ` AND ` + filter.Passes() + ` AND ` + v.CanSeePost("p")
	}
	postsOf := func(part rule.Part) string {
		if part.Lanes == (rule.Lanes{}) {
			return posts(part.Posts)
		}
		shown := v.MaySeeLaneOf(part)
		if query.WithoutMuted {
			shown += ` AND ` + rule.LaneOwner + ` NOT IN (` + muted + `)`
		}
		return `SELECT e.* FROM ` + part.Lanes.Where(shown) + `, LATERAL ` + firstInSpan(posts(part.Posts), query.OldestFirst) + ` e`
	}
	ofLabels := func(kind social.Kind) string { // The owner of AllPosts is 0, which is also the source of every post.
		first := firstInSpan(postsOf(rule.TopicPart("list", kind)), query.OldestFirst)
		return `SELECT DISTINCT e.* FROM (` + filter.LabelLists(`SELECT owner`) + `) lists (list), LATERAL ` + first + ` e`
	}
	switch query.Name { //nolint:exhaustive // The lists of pairs are above.
	case social.Reports:
		return []string{`SELECT created_ms, id, 'report' FROM reports`}, nil
	case social.HiddenPosts: // In this list and the next, the id also stands in for the time.
		return []string{`SELECT id, id, kind FROM posts p WHERE is_hidden AND ` + v.CanSeePost("p")}, nil
	case social.SuspendedUsers:
		return []string{`SELECT id, id, 'user' FROM users WHERE is_suspended`}, nil
	case social.CommonFollowees:
		return commonFollowees(v), nil
	case social.Outbox:
		if filter.HasLabelLists() {
			parts = collect.Map(query.Kinds.Kinds(), ofLabels)
		} else {
			parts = collect.Map(rule.OutboxParts(query.Owner, query.Kinds), postsOf)
		}
		if query.IncludeReposts {
			wanted := filter.PassesAsReposted() + ` AND (p.author_id = ` + v.ID + ` OR ` + rule.NotSilenced(v.ID) + `)`
			parts = append(parts, `SELECT created_ms, id, 'repost'::kind FROM reposts
				WHERE user_id = owner AND `+filter.PassesReposter("owner")+` AND `+showsPost(v, query, "post_id", wanted))
		}
		return parts, nil
	case social.AllPosts:
		if filter.HasLabelLists() {
			return collect.Map(query.Kinds.Kinds(), ofLabels), nil
		}
		return collect.Map(query.Kinds.Kinds(), func(kind social.Kind) string { return postsOf(rule.TopicPart("0", kind)) }), nil
	case social.PinnedPosts:
		return []string{`SELECT pinned_ms, id, kind FROM ` + pinsSQL("owner") + ` AND ` + v.CanSeePost("p")}, nil
	case social.Comments:
		if v.Service && !query.WithoutMuted { // A comment neither expires nor has a group, so this needs only an index.
			return []string{`SELECT created_ms, id, kind FROM posts WHERE subject_id = owner AND ` + rule.NotDeleted("author_id")}, nil
		}
		return []string{posts(`posts p WHERE subject_id = owner`)}, nil
	case social.TopLevelComments:
		replies := firstInSpan(posts(`posts p WHERE reply_to_id = unseen.id`), query.OldestFirst)
		return []string{
			posts(`posts p WHERE subject_id = owner AND reply_to_id IS NULL`),
			`SELECT reply.* FROM (` + v.UnseenParents("owner") + `) unseen, LATERAL ` + replies + ` reply`,
		}, nil
	case social.Replies:
		return []string{posts(`posts p WHERE reply_to_id = owner`)}, nil
	case social.Notifications:
		return []string{notificationList(v, query, `true`)}, nil
	case social.UnreadNotifications:
		return []string{notificationList(v, query, `read_ms IS NULL`)}, nil
	}
	return nil, fmt.Errorf("unexpected list %q", query.Name)
}

// otherEnds lists the users or posts that a table of pairs has in the column other, where the column own has the owner.
func otherEnds(v rule.Viewer, query social.ListQuery, table tables.Pairs, own, other string, kind social.Kind) string {
	kindSQL, visible := `'user'`, v.CanSeeUser(other)
	if kind.IsPost() {
		kindSQL, visible = `(SELECT kind FROM posts WHERE id = `+other+`)`, showsPost(v, query, other, "true")
	}
	return `SELECT created_ms, ` + other + `, ` + kindSQL + ` FROM ` + table.Table + ` WHERE ` + own + ` = owner AND ` + visible
}

// showsPost returns the condition that the viewer can see the post p with an id, that the query wants its kind, and that more holds.
func showsPost(v rule.Viewer, query social.ListQuery, id, more string) string {
	return `EXISTS (SELECT FROM posts p WHERE p.id = ` + id + ` AND ` + rule.OfKinds(query.Kinds) + ` AND ` + v.CanSeePost("p") + ` AND ` + more + ` OFFSET 0)`
}

// commonFollowees lists the users whom both the owner and the viewer follow. Only one of its two parts
// runs: the one that walks the follows of whoever has fewer, and looks up the other's.
func commonFollowees(v rule.Viewer) []string {
	count := func(user string) string {
		return `coalesce((SELECT followed_user_count FROM users WHERE id = ` + user + `), 0)`
	}
	both := func(walked, other string) string {
		return `follows f, LATERAL (SELECT created_ms FROM ` + tables.Follows.Row(other, "f.target_id") + ` OFFSET 0) o
			WHERE f.follower_id = ` + walked + ` AND f.target_kind = 'user' AND ` + v.CanSeeUser("f.target_id")
	}
	ownerHasFewer := count("owner") + ` <= ` + count(v.ID)
	return []string{
		`SELECT f.created_ms, f.target_id, 'user' FROM ` + both("owner", v.ID) + ` AND ` + ownerHasFewer,
		`SELECT o.created_ms, f.target_id, 'user' FROM ` + both(v.ID, "owner") + ` AND NOT ` + ownerHasFewer,
	}
}
