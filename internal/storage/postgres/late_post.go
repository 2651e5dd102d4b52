package postgres

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
)

// LateAfter is the age from which a post that comes into feeds is late.
const LateAfter = 30 * time.Second

// LatePosts tells which sources have had a late post.
func (s *Store) LatePosts() *cache.Clock { return &s.latePosts }

// SettledBefore returns a time before which only late posts can still come into feeds.
func (s *Store) SettledBefore(ctx context.Context) (before social.Millis, err error) {
	// A write that is under way commits within its time-out.
	err = s.db.One(ctx, `SELECT now_ms() - $1::bigint`, []any{(LateAfter + 2*s.opts.Timeout).Milliseconds()}, &before)
	return before, err
}
