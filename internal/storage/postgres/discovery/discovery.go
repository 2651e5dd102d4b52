// Package discovery holds the queries behind the ranked feed, suggestions and the search for names and posts.
// They only propose ids: what a viewer gets is decided by the gate, on the rows as they are now.
package discovery

import (
	"log/slog"

	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Store runs the queries.
type Store struct {
	db       *db.DB
	log      *slog.Logger
	fallback fallback.Report
}

// New returns a Store.
func New(database *db.DB, log *slog.Logger, report fallback.Report) *Store {
	return &Store{db: database, log: log, fallback: report}
}
