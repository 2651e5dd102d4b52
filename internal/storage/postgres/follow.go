package postgres

import (
	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
)

// Tie is how a user stands to a source. There is never both a follow and a request.
type Tie struct {
	Aim
	FollowedAt *social.Millis // nil without a follow
	Requested  bool
	ReadAt     social.Millis // by the database's clock
}

// Ties returns the tie of each aim. Both its ends must be locked.
func (t *Tx) Ties(aims ...Aim) (ties []Tie, err error) {
	if len(aims) == 0 {
		return nil, nil
	}
	var tie Tie
	err = t.each(`
		SELECT (SELECT created_ms FROM follows WHERE follower_id = a AND target_id = b),
			EXISTS (SELECT FROM follow_requests WHERE follower_id = a AND target_id = b OFFSET 0), now_ms()
		FROM `+pairsSQL, pairArgs(column(aims, Aim.Pair)), []any{&tie.FollowedAt, &tie.Requested, &tie.ReadAt}, func() {
		tie.Aim = aims[len(ties)]
		ties = append(ties, tie)
	})
	return ties, err
}

// FollowChange adds a follow that does not exist, or removes one that does.
type FollowChange struct {
	Aim
	CreatedAt social.Millis
	Added     bool
}

// ChangeFollows stores changes of different follows, with the count and the list at each end. Both ends must be locked.
func (t *Tx) ChangeFollows(changes []FollowChange) error {
	var added, removed []FollowChange
	var lists []social.ListChange
	counts := countChanges{}
	for _, c := range changes {
		source, err := sourceKindOf(c.Target.Kind)
		if err != nil {
			return err
		}
		if c.Added {
			added = append(added, c)
		} else {
			removed = append(removed, c)
		}
		counts.add(source.followers, c.Target.ID, step(c.Added))
		counts.add(source.followed, c.User, step(c.Added))
		entry := func(of social.Ref) social.Entry {
			return social.Entry{Position: social.Position{Time: c.CreatedAt, ID: of.ID}, Kind: of.Kind}
		}
		lists = append(lists,
			listChange(social.List{Name: social.Followers, Owner: c.Target.ID}, entry(social.UserRef(c.User)), !c.Added),
			listChange(social.List{Name: source.followedList, Owner: c.User}, entry(c.Target), !c.Added))
	}
	if err := t.insertFollows(added); err != nil {
		return err
	}
	if len(removed) > 0 {
		if err := t.exec(deletePairsSQL("follows", "follower_id", "target_id"), pairArgs(column(removed, FollowChange.Pair))); err != nil {
			return err
		}
	}
	if err := t.changeCounts(counts); err != nil {
		return err
	}
	return t.changeLists(lists)
}

func (t *Tx) insertFollows(follows []FollowChange) error {
	if len(follows) == 0 {
		return nil
	}
	args := pairArgs(column(follows, FollowChange.Pair))
	args["kinds"] = column(follows, func(f FollowChange) string { return string(f.Target.Kind) })
	args["times"] = column(follows, func(f FollowChange) int64 { return int64(f.CreatedAt) })
	return t.exec(`
		INSERT INTO follows (follower_id, target_id, target_kind, created_ms)
		SELECT * FROM unnest(@a::bigint[], @b::bigint[], @kinds::text[]::kind[], @times::bigint[])`, args)
}

// MaxFollowsDroppedAtOnce bounds DropFollowers. Dropping a follow locks its follower, and for more than
// this many that would hold up too many writes for too long.
const MaxFollowsDroppedAtOnce = 10_000

// DropFollowers removes every follow of a question or a topic that is being deleted.
func (t *Tx) DropFollowers(source social.Ref) error {
	_, err := t.dropFollowers(source.Kind, []social.ID{source.ID}, nil)
	return err
}

// QueueDropFollowers leaves DropFollowers to a job. Meanwhile reads leave out follows of a missing source.
func (t *Tx) QueueDropFollowers(question social.ID) error {
	return t.enqueue(DropFollowersJob, jobs.Bulk, DropFollowersArgs{Question: question})
}

// DropSomeFollowers is one chunk of DropFollowers. It reports whether it found any.
func (t *Tx) DropSomeFollowers(source social.Ref) (bool, error) {
	return t.dropFollowers(source.Kind, []social.ID{source.ID}, new(clearChunk))
}

func (t *Tx) dropFollowers(kind social.Kind, ids []social.ID, limit *int) (bool, error) {
	source, err := sourceKindOf(kind)
	if err != nil {
		return false, err
	}
	return t.dropCounted(source.followed, `r.target_id IN (?0)`, bun.List(ids), limit)
}
