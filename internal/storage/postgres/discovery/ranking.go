package discovery

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// allRankings is the id under which the change log tells of any ranking. They are few, so the cache has them as one row.
const allRankings social.ID = 1

func rankingsBytes(rankings *[]social.Ranking) (n int) {
	for _, r := range *rankings {
		n += 32 + len(r.Name) + len(r.Formula)
	}
	return n
}

func (s *Store) fetchRankings(ctx context.Context, _ []social.ID) (map[social.ID]*[]social.Ranking, error) {
	rankings, err := db.Query[social.Ranking](ctx, s.db.Reads(), `SELECT name, formula FROM rankings ORDER BY name COLLATE "C"`, nil)
	return map[social.ID]*[]social.Ranking{allRankings: &rankings}, err
}

// Rankings returns every ranking, by name. The result must not be changed.
func (s *Store) Rankings(ctx context.Context) ([]social.Ranking, error) {
	rows, err := s.rankings.Load(ctx, []social.ID{allRankings})
	if err != nil {
		return nil, err
	}
	return *rows[0], nil
}

// SetRanking adds or replaces a ranking. It reports false, and stores nothing, if there are social.MaxRankings others.
func (s *Store) SetRanking(ctx context.Context, ranking social.Ranking) (stored bool, err error) {
	return s.writeRankings(ctx, `
		INSERT INTO rankings (name, formula) SELECT @name::text, @formula::text
		WHERE EXISTS (SELECT FROM rankings WHERE name = @name) OR (SELECT count(*) FROM rankings) < @most::int
		ON CONFLICT (name) DO UPDATE SET formula = excluded.formula RETURNING true`,
		db.Args{"name": ranking.Name, "formula": ranking.Formula, "most": social.MaxRankings})
}

// DeleteRanking deletes a ranking, if there is one with the name.
func (s *Store) DeleteRanking(ctx context.Context, name string) error {
	_, err := s.writeRankings(ctx, `DELETE FROM rankings WHERE name = @name RETURNING true`, db.Args{"name": name})
	return err
}

// writeRankings runs a statement, and reports whether it returned true.
func (s *Store) writeRankings(ctx context.Context, statement string, args db.Args) (changed bool, err error) {
	err = s.db.InTransaction(ctx, func(ctx context.Context, tx db.Tx) error {
		// Writers take turns, so that together they cannot pass the limit. Reads do not wait.
		if err := db.Exec(ctx, tx, `LOCK TABLE rankings IN SHARE ROW EXCLUSIVE MODE`, nil); err != nil {
			return err
		}
		changed, err = db.QueryRow[bool](ctx, tx, statement, args)
		return err
	})
	if err == nil {
		s.fallback(ctx, "update caches", s.changes.Sync(context.WithoutCancel(ctx)))
	}
	return changed, err
}
