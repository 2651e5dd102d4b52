package repair

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
)

// searchableSQL is what the triggers of search_entries take from users, topics and groups.
const searchableSQL = `
	SELECT id, 'user'::kind AS kind, follower_count AS followers, ARRAY[handle, name] AS names FROM users WHERE NOT deleted
	UNION ALL SELECT id, 'topic', follower_count, ARRAY[external_id, name] FROM topics
	UNION ALL SELECT id, 'group', follower_count, ARRAY[coalesce(external_id, ''), name] FROM groups`

// WrongSearchEntries returns the ids that the search index lacks, has wrong, or should not have.
func (s *Store) WrongSearchEntries(ctx context.Context) (wrong []social.ID, err error) {
	type entry struct {
		ID                  social.ID
		Agrees, Waits       bool
		Kind                social.Kind
		Handle, Name, Words string
		Keys                []string
	}
	err = db.ForEach(ctx, s.db.Untimed(), `
		SELECT id, coalesce(e.kind = s.kind AND e.followers = s.followers AND (e.unindexed IS NULL OR e.unindexed = s.names)
				AND e.keys <@ coalesce(k.keys, '{}') AND e.keys @> coalesce(k.keys, '{}') AND coalesce(k.kinds = ARRAY[e.kind], true), false),
			e.unindexed IS NOT NULL, coalesce(s.kind::text, ''), coalesce(s.names[1], ''), coalesce(s.names[2], ''), coalesce(e.words, ''), e.keys
		FROM (`+searchableSQL+`) s FULL JOIN search_entries e USING (id) FULL JOIN (
			SELECT id, array_agg(key COLLATE "default") AS keys, array_agg(DISTINCT kind) AS kinds FROM search_keys GROUP BY id
		) k USING (id) ORDER BY id`, nil, func(e entry) {
		words := discovery.SearchWords(e.Kind, e.Handle, e.Name)
		if folded := string(words) == e.Words && slices.Equal(words.Keys(), e.Keys); !e.Agrees || (!folded && !e.Waits) {
			wrong = append(wrong, e.ID)
		}
	})
	return wrong, err
}

// RebuildSearchEntries makes the entries of some ids afresh.
func (s *Store) RebuildSearchEntries(ctx context.Context, ids []social.ID) error {
	if err := s.rebuild(ctx, ids,
		`SELECT FROM users WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR SHARE`,
		`SELECT FROM topics WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR SHARE`,
		`SELECT FROM groups WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR SHARE`,
		`DELETE FROM search_entries WHERE id = ANY (@ids::bigint[])`,
		`DELETE FROM search_keys WHERE id = ANY (@ids::bigint[])`,
		`INSERT INTO search_entries (id, kind, followers, unindexed) SELECT * FROM (`+searchableSQL+`) s WHERE id = ANY (@ids::bigint[])`,
	); err != nil {
		return err
	}
	return s.discovery.IndexSearch(ctx)
}

// WrongPostTerms returns the ids that the search index of posts lacks, has wrong, or should not have. It passes over those that wait for a worker.
func (s *Store) WrongPostTerms(ctx context.Context) (wrong []social.ID, err error) {
	const isIndexed = `NOT EXISTS (SELECT FROM unindexed_posts WHERE id BETWEEN first_id AND last_id)`
	type post struct {
		StoredTerms string
		discovery.IndexedPost
	}
	wrong, err = db.Query[social.ID](ctx, s.db.Untimed(), `
		SELECT id FROM (SELECT post_id FROM post_terms EXCEPT SELECT id FROM posts) left_over (id) WHERE `+isIndexed+` ORDER BY id`, nil)
	if err != nil {
		return nil, err
	}
	err = db.ForEach(ctx, s.db.Untimed(), `
		SELECT coalesce(terms, ''), `+discovery.IndexedPostSQL+` FROM posts p LEFT JOIN post_terms t ON (post_id, t.created_ms) = (id, p.created_ms)
		WHERE `+isIndexed, nil, func(p post) {
		if p.StoredTerms != p.Terms() {
			wrong = append(wrong, p.ID)
		}
	})
	return wrong, err
}

// RebuildPostTerms indexes some posts afresh.
func (s *Store) RebuildPostTerms(ctx context.Context, ids []social.ID) error {
	if err := s.rebuild(ctx, ids, `INSERT INTO unindexed_posts (first_id, last_id) SELECT id, id FROM unnest(@ids::bigint[]) id`); err != nil {
		return err
	}
	return s.discovery.IndexPosts(ctx)
}
