package discovery

import (
	"context"
	"encoding/binary"
	"iter"
	"slices"
	"strconv"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// maxEndorsed is how many posts a user endorses: those that they liked or reposted last.
const maxEndorsed = 50

// Endorsed is the posts that one user has liked or reposted last.
type Endorsed struct {
	User social.ID
	// packed has each post and time as a varint of its distance from the one before. That takes less than half
	// the memory, and a process keeps one list for every followee of its readers.
	packed []byte
}

// All yields each post and when it was endorsed, newest first.
func (e *Endorsed) All() iter.Seq2[social.ID, social.Millis] {
	return func(yield func(social.ID, social.Millis) bool) {
		var fields [2]int64
		for rest := e.packed; len(rest) > 0; {
			for i := range fields {
				distance, size := binary.Varint(rest)
				fields[i], rest = fields[i]+distance, rest[size:]
			}
			if !yield(social.ID(fields[0]), social.Millis(fields[1])) {
				return
			}
		}
	}
}

// Endorsed returns what each of some users has endorsed. A user who is suspended or deleted endorses nothing.
func (s *Store) Endorsed(ctx context.Context, users []social.ID) ([]*Endorsed, error) {
	return s.personal.endorsed.Load(ctx, users)
}

// EndorsedChanges tells for which users Endorsed has changed. It is as current as the change log.
func (s *Store) EndorsedChanges() *cache.Clock { return s.personal.endorsedChanges }

func (s *Store) fetchEndorsed(ctx context.Context, users []social.ID) (map[social.ID]*Endorsed, error) {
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
		db.Args{"users": users}, func(r endorsedRow) { found[r.User] = r.pack() })
}

type endorsedRow struct {
	User         social.ID
	Posts, Times []int64
}

func (r endorsedRow) pack() *Endorsed {
	packed := make([]byte, 0, 10*maxEndorsed)
	var lastPost, lastTime int64
	for i, post := range r.Posts {
		packed = binary.AppendVarint(packed, post-lastPost)
		packed = binary.AppendVarint(packed, r.Times[i]-lastTime)
		lastPost, lastTime = post, r.Times[i]
	}
	return &Endorsed{User: r.User, packed: slices.Clone(packed)} // The copy has no spare room.
}
