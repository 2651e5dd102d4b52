package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/social"
)

// entries runs a query that gives (time, id, kind) for a span. Its first five parameters are the
// span's, and args are $6 onwards.
func (s *Store) entries(ctx context.Context, query string, span social.Span, args ...any) (social.Stretch, error) {
	args = append([]any{span.Newer.Time, span.Newer.ID, span.Older.Time, span.Older.ID, span.Limit}, args...)
	var found []social.Entry
	var time, id int64
	var kind string
	err := s.each(ctx, query, args, []any{&time, &id, &kind}, func() {
		found = append(found, social.Entry{Position: social.Position{Time: social.Millis(time), ID: social.ID(id)}, Kind: social.Kind(kind)})
	})
	return social.Stretch{Entries: found, End: len(found) < span.Limit}, err
}

// inSpan is the condition that (time, id) lies in the span of a query for entries.
func inSpan(time, id string) string {
	position := `(` + time + `, ` + id + `)`
	return position + ` < ($1, $2) AND ` + position + ` > ($3, $4)`
}

const spanLimit = ` LIMIT (SELECT $5::int)`

// list reads, newest first, the live users or posts that rows names. rows is a table and a WHERE
// clause; user is the column of the user whose deletion hides a row.
func (s *Store) list(rows, time, id, kind, user string, args ...any) social.Fetch {
	return func(ctx context.Context, span social.Span) (social.Stretch, error) {
		return s.entries(ctx, listSQL(rows, time, id, kind, user), span, args...)
	}
}

func listSQL(rows, time, id, kind, user string) string {
	return `SELECT ` + time + `, ` + id + `, ` + kind + ` FROM ` + rows + ` AND ` + inSpan(time, id) +
		` AND ` + user + ` NOT IN (SELECT id FROM deleted_users) ORDER BY 1 DESC, 2 DESC` + spanLimit
}

// List reads any list that has a window, other than an inbox.
func (s *Store) List(list social.List) social.Fetch {
	switch list.Name {
	case social.Followers:
		return s.list(`follows WHERE target_id = $6`, "created_ms", "follower_id", "'user'", "follower_id", list.Owner)
	case social.FollowedUsers:
		return s.list(`follows WHERE follower_id = $6 AND target_kind = 'user'`, "created_ms", "target_id", "'user'", "target_id", list.Owner)
	case social.FollowedQuestions:
		return s.list(`follows f JOIN posts q ON q.id = target_id WHERE follower_id = $6 AND target_kind = 'question'`,
			"f.created_ms", "target_id", "'question'", "q.author_id", list.Owner)
	default:
		// An id is a user's or a question's, so one half of the union is empty.
		return s.merged([]string{`author_id = $6`, `subject_id = $6`}, list.Owner)
	}
}

// merged reads the posts that meet any of some conditions, each through its own index.
func (s *Store) merged(conditions []string, args ...any) social.Fetch {
	return func(ctx context.Context, span social.Span) (social.Stretch, error) {
		if len(conditions) == 0 {
			return social.Stretch{End: true}, nil
		}
		parts := make([]string, len(conditions))
		for i, condition := range conditions {
			parts[i] = `(` + listSQL(`posts WHERE `+condition, "created_ms", "id", "kind", "author_id") + `)`
		}
		return s.entries(ctx, `SELECT * FROM (`+strings.Join(parts, ` UNION ALL `)+`) p ORDER BY 1 DESC, 2 DESC`+spanLimit, span, args...)
	}
}

// AllPosts reads everyone's posts of some kinds.
func (s *Store) AllPosts(kinds []social.Kind) social.Fetch {
	var conditions []string
	for _, kind := range social.PostKinds() {
		if slices.Contains(kinds, kind) {
			conditions = append(conditions, `kind = '`+string(kind)+`'`)
		}
	}
	return s.merged(conditions)
}

// PostsBy reads one user's posts of some kinds.
func (s *Store) PostsBy(author social.ID, kinds []social.Kind) social.Fetch {
	return s.merged([]string{`author_id = $6 AND ` + ofKindSQL}, author, kindNames(kinds))
}

// Comments reads the comments on a blog or a question.
func (s *Store) Comments(subject social.ID) social.Fetch {
	return s.merged([]string{`subject_id = $6`}, subject)
}

// Silenced reads the users whom a user has muted, or blocked.
func (s *Store) Silenced(r social.Relation, user social.ID) social.Fetch {
	return s.list(string(r)+` WHERE user_id = $6`, "created_ms", "target_id", "'user'", "target_id", user)
}

// CommonFollowees reads the users whom both follow, in the order of the first one's list.
func (s *Store) CommonFollowees(user, other social.ID) social.Fetch {
	return s.list(`follows f WHERE follower_id = $6 AND target_kind = 'user'
		AND EXISTS (SELECT FROM follows o WHERE o.follower_id = $7 AND o.target_id = f.target_id)`,
		"created_ms", "target_id", "'user'", "target_id", user, other)
}

func kindNames(kinds []social.Kind) []string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = string(k)
	}
	return names
}

// Stamp gives the state that a list is in now.
func (s *Store) Stamp(ctx context.Context, list social.List) (social.Stamp, error) {
	stamps, err := s.stamps.Get(ctx, list)
	return stamps[list], err
}

func (s *Store) fetchStamps(ctx context.Context, lists []social.List) (map[social.List]social.Stamp, error) {
	owners, names := make([]int64, len(lists)), make([]string, len(lists))
	for i, l := range lists {
		owners[i], names[i] = int64(l.Owner), string(l.Name)
	}
	stamps := make(map[social.List]social.Stamp, len(lists))
	var row social.Stamp
	err := s.each(ctx, `
		SELECT o, l, (`+generationSQL+`), coalesce((SELECT version FROM list_versions WHERE owner_id = o AND list = l), 0)
		FROM unnest((SELECT $1::bigint[]), (SELECT $2::text[])) AS wanted (o, l)`,
		[]any{owners, names}, []any{&row.Owner, &row.Name, &row.Generation, &row.Version}, func() { stamps[row.List] = row })
	return stamps, err
}
