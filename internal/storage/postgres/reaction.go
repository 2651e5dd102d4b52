package postgres

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Reactions returns the names that a like can have. They are complete once the store has been migrated.
func (s *Store) Reactions() social.Reactions { return s.reactions }

// Reactions is Store.Reactions.
func (t *Tx) Reactions() social.Reactions { return t.store.reactions }

// loadUnnamedReaction reads the name of the likes that are stored without one. If the database has none
// yet, that becomes the first of this process's reactions.
func (s *Store) loadUnnamedReaction(ctx context.Context) (err error) {
	read := func() (string, error) {
		return db.QueryRow[string](ctx, s.db.Primary(), `SELECT name FROM unnamed_reaction`, nil)
	}
	if s.reactions.Unnamed, err = read(); s.reactions.Unnamed != "" || err != nil {
		return err
	}
	if err := db.Exec(ctx, s.db.Writes(), `INSERT INTO unnamed_reaction (name) VALUES (@name) ON CONFLICT DO NOTHING`,
		db.Args{"name": s.reactions.Names[0]}); err != nil {
		return err
	}
	s.reactions.Unnamed, err = read()
	return err
}

func (t *Tx) storedReactions(likes []NewPair) []string {
	reactions := t.Reactions()
	return collect.Map(likes, func(like NewPair) string { return reactions.Stored(cmp.Or(like.Reaction, reactions.Names[0])) })
}

// ChangeReactions gives stored likes other reactions, and reports which changed. Their posts must be locked.
func (t *Tx) ChangeReactions(likes []NewPair) (map[social.Pair]bool, error) {
	if len(likes) == 0 {
		return nil, nil
	}
	args := newPairArgs(likes)
	args["reactions"] = t.storedReactions(likes)
	changed, err := db.Query[social.Pair](t.ctx, t.tx, `
		UPDATE likes stored SET reaction = change.reaction FROM (
			SELECT (SELECT ctid FROM `+tables.Likes.Row("a", "b")+`) AS place, reaction
			FROM unnest(@a::bigint[], @b::bigint[], @reactions::text[]) pair (a, b, reaction) OFFSET 0) change
		WHERE stored.ctid = change.place AND stored.reaction <> change.reaction RETURNING user_id, post_id`, args)
	return collect.Set(changed), err
}

// Marks returns what some users have put on some posts, in one statement that concurrent requests share.
// The map must not be changed.
func (s *Store) Marks(ctx context.Context, pairs []social.Pair) (map[social.Pair]social.Marks, error) {
	return s.marks(ctx, pairs...)
}

func (s *Store) fetchMarks(ctx context.Context, pairs []social.Pair) (map[social.Pair]social.Marks, error) {
	type row struct {
		social.Pair
		Reaction *string

		Bookmarked, Reposted, MutedThread bool
	}
	marks := map[social.Pair]social.Marks{}
	return marks, db.ForEach(ctx, s.db.Reads(), `
		SELECT * FROM (
			SELECT a, b, (SELECT reaction FROM `+tables.Likes.Row("a", "b")+`), `+tables.Bookmarks.Has("a", "b")+` AS bookmarked,
				`+tables.Reposts.Has("a", "b")+` AS reposted, `+tables.MutedThreads.Has("a", "b")+` AS muted
			FROM unnest((SELECT @a::bigint[]), (SELECT @b::bigint[])) pair (a, b) OFFSET 0
		) marks WHERE reaction IS NOT NULL OR bookmarked OR reposted OR muted`, pairArgs(pairs), func(r row) {
		found := social.Marks{Bookmarked: r.Bookmarked, Reposted: r.Reposted, MutedThread: r.MutedThread}
		if r.Reaction != nil {
			found.Reaction = s.reactions.Name(*r.Reaction)
		}
		marks[r.Pair] = found
	})
}
