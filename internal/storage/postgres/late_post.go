package postgres

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// LateAfter is the age from which a post that comes into feeds is late.
const LateAfter = 30 * time.Second

// LatePosts tells which sources have had a late post.
func (s *Store) LatePosts() *cache.Clock { return &s.latePosts }

// SettledBefore returns a time before which only late posts can still come into feeds.
func (s *Store) SettledBefore(ctx context.Context) (social.Millis, error) {
	// A write that is under way commits within its time-out.
	age := LateAfter + 2*s.opts.Timeout
	return db.QueryRow[social.Millis](ctx, s.db.Reads(), `SELECT now_ms() - @age::bigint`, db.Args{"age": age.Milliseconds()})
}
