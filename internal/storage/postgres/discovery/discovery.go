// Package discovery holds the queries behind the ranked feed, suggestions and the search for names and posts.
// They only propose ids: what a viewer gets is decided by the gate, on the rows as they are now.
package discovery

import (
	"log/slog"

	"github.com/feedline/feedline/internal/base/coalesce"
	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Store runs the queries.
type Store struct {
	db       *db.DB
	log      *slog.Logger
	fallback fallback.Report

	changes  *cache.ChangeLog
	rankings *cache.Rows[[]social.Ranking]
	personal personalCaches

	subjectsSince coalesce.Func[social.ID, []social.ID]
}

// New returns a Store. It caches what readers share in the pool rows, and the lists of each reader in readers.
func New(database *db.DB, changes *cache.ChangeLog, rows, readers *memory.Pool, log *slog.Logger, report fallback.Report) *Store {
	s := &Store{db: database, log: log, fallback: report, changes: changes}
	s.rankings = cache.NewRows(changes, rows, "rankings", rankingsBytes, s.fetchRankings)
	s.openPersonalCaches(rows, readers)
	s.subjectsSince = coalesce.New(s.fetchSubjectsSince)
	return s
}
