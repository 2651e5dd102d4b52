package discovery

import (
	"context"
	"strconv"

	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// maxEndorsed is how many posts a user endorses: those that they liked or reposted last.
const maxEndorsed = 50

// Endorsed is the posts that one user has liked or reposted last, and when. A process keeps one for every
// followee of its readers.
type Endorsed struct {
	Posts memory.Packed[social.ID]
	Times memory.Packed[social.Millis]
}

// Endorsed returns what each of some users has endorsed. A user who is suspended or deleted endorses nothing.
func (s *Store) Endorsed(ctx context.Context, users []social.ID) ([]*Endorsed, error) {
	return s.personal.endorsed.Load(ctx, users)
}

// EndorsedChanges tells for which users Endorsed has changed. It is as current as the change log.
func (s *Store) EndorsedChanges() *cache.Clock { return s.personal.endorsedChanges }

func (s *Store) fetchEndorsed(ctx context.Context, users []social.ID) (map[social.ID]*Endorsed, error) {
	type row struct {
		User  social.ID
		Posts []social.ID
		Times []social.Millis
	}
	const newest = ` ORDER BY at DESC, post_id DESC`
	limit := ` LIMIT ` + strconv.Itoa(maxEndorsed)
	found := make(map[social.ID]*Endorsed, len(users))
	return found, db.ForEach(ctx, s.db.Reads(), `
		SELECT owner, posts, times FROM unnest((SELECT @users::bigint[])) owner, LATERAL (
			SELECT array_agg(post_id`+newest+`), array_agg(at`+newest+`) FROM (
				SELECT post_id, max(created_ms) AS at FROM (
					(SELECT post_id, created_ms FROM likes WHERE user_id = owner ORDER BY created_ms DESC, post_id DESC`+limit+`)
					UNION ALL (SELECT post_id, created_ms FROM reposts WHERE user_id = owner`+newestFirstSQL+limit+`)
				) acts WHERE `+rule.Anonymous.CanSeeUser("owner")+` GROUP BY post_id`+newest+limit+`
			) last) endorsed (posts, times)`,
		db.Args{"users": users}, func(r row) { found[r.User] = &Endorsed{memory.Pack(r.Posts), memory.Pack(r.Times)} })
}
