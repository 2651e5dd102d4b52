package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/feedline/feedline/bench/load"
)

// writers is the number of clients that like or follow at once.
const writers = 64

func prepareLikes(ctx context.Context, s *site)   { s.prepareActs(ctx, liking()) }
func prepareFollows(ctx context.Context, s *site) { s.prepareActs(ctx, following()) }

// prepareActs times likes or follows that are spread over many targets, that all go to one target, and
// that are sent to PostgreSQL as bare transactions.
func (s *site) prepareActs(ctx context.Context, kind actKind) {
	s.startFeedline(ctx, "FEEDLINE_EVENTS_FOR=168h")
	acts := s.newActs(ctx, kind)
	s.afterTurns(acts.checkStored)
	spread := acts.enterFeedline(ctx, "Spread out", acts.spread, acts.plainRequest)
	crowded := acts.enterFeedline(ctx, "On one "+kind.target, acts.crowded, acts.plainRequest)
	if s.build.isOther {
		return
	}
	bare := acts.enterBareActs(ctx)
	s.showRate(kind.name+"s a second", spread)
	s.showRateRatio("Rate on one "+kind.target+" against spread out", crowded, spread)
	s.showRateRatio("Rate against a bare transaction", spread, bare)
}

// actKind describes one kind of act, which is a like or a follow. In its SQL, $1 is a user and $2 their target, unless said otherwise.
type actKind struct {
	name, target string
	mutation     string
	targetsSQL   string // the id, public id and owner of public targets, none of which is among the first $1 users
	insertSQL    string
	countSQL     string // raises the count of the target $1
	storedSQL    string // the number of rows, and the sum of their targets' counts
	doneSQL      string // finds the act of the user a on the target b
}

const openUserSQL = `NOT (u.is_private OR u.is_suspended) AND u.id > $1`

func liking() actKind {
	return actKind{
		name: "Like", target: "post",
		mutation: `mutation ($id: ID!) { like(postId: $id) { post { likeCount } } }`,
		targetsSQL: `SELECT p.id, kind || '_' || p.id, u.id FROM posts p JOIN users u ON u.id = author_id
			WHERE kind <> 'comment' AND NOT is_hidden AND ` + openUserSQL + ` ORDER BY p.id DESC LIMIT 20000`,
		insertSQL: `INSERT INTO likes (user_id, post_id) VALUES ($1, $2)`,
		countSQL:  `UPDATE posts SET like_count = like_count + 1 WHERE id = $1`,
		storedSQL: `SELECT (SELECT count(*) FROM likes), (SELECT sum(like_count) FROM posts)`,
		doneSQL:   `SELECT FROM likes WHERE user_id = a AND post_id = b`,
	}
}

func following() actKind {
	return actKind{
		name: "Follow", target: "user",
		mutation:   `mutation ($id: ID!) { follow(targetId: $id) { target { followerCount } } }`,
		targetsSQL: `SELECT id, 'user_' || id, id FROM users u WHERE ` + openUserSQL + ` ORDER BY id`,
		insertSQL:  `INSERT INTO follows (follower_id, target_id, target_kind) VALUES ($1, $2, 'user')`,
		countSQL:   `UPDATE users SET follower_count = follower_count + 1 WHERE id = $1`,
		storedSQL:  `SELECT (SELECT count(*) FROM follows WHERE target_kind = 'user'), (SELECT sum(follower_count) FROM users)`,
		doneSQL:    `SELECT FROM follows WHERE follower_id = a AND target_id = b`,
	}
}

type actTarget struct {
	ID       int64
	PublicID string
	Owner    int64
}

type act struct {
	user   int64
	target actTarget
}

// acts hands out likes or follows in waves. In one wave, each reader acts once. No act is handed out twice.
type acts struct {
	*site
	kind    actKind
	targets []actTarget
	dealt   map[[2]int64]bool
	next    int // among targets

	rows, counted int // what storedSQL should give
}

func (s *site) newActs(ctx context.Context, kind actKind) (a *acts) {
	a = &acts{site: s, kind: kind, dealt: map[[2]int64]bool{}}
	rows, _ := s.db.Query(ctx, kind.targetsSQL, len(s.readers))
	a.targets = must(pgx.CollectRows(rows, pgx.RowToStructByPos[actTarget]))
	if len(a.targets) == 0 {
		failf("the data set has no public %s", kind.target)
	}
	failOn(s.db.QueryRow(ctx, kind.storedSQL).Scan(&a.rows, &a.counted))
	return a
}

// wave returns the target of each reader, by their place among the readers.
type wave func() func(reader int) actTarget

func (a *acts) crowded() func(int) actTarget {
	a.next++
	target := a.targets[a.next%len(a.targets)]
	return func(int) actTarget { return target }
}

func (a *acts) spread() func(int) actTarget {
	first := a.next
	a.next += len(a.readers)
	if a.next%len(a.targets) < len(a.readers) {
		a.next++ // The next lap pairs them differently.
	}
	return func(reader int) actTarget { return a.targets[(first+reader)%len(a.targets)] }
}

// deal returns some waves, less the acts that would be refused, change nothing or notify nobody.
func (a *acts) deal(ctx context.Context, w wave, waves int) (dealt []act) {
	var all []act
	var users, targets, owners []int64
	for range waves {
		targetOf := w()
		for i, user := range a.readers {
			if t := targetOf(i); !a.dealt[[2]int64{user, t.ID}] {
				a.dealt[[2]int64{user, t.ID}] = true
				all, users, targets, owners = append(all, act{user, t}), append(users, user), append(targets, t.ID), append(owners, t.Owner)
			}
		}
	}
	rows, _ := a.db.Query(ctx, `
		SELECT n - 1 FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]) WITH ORDINALITY act (a, b, owner, n)
		WHERE NOT EXISTS (`+a.kind.doneSQL+`) AND NOT EXISTS (SELECT FROM hidden_users WHERE user_id = owner AND hidden_id = a) ORDER BY n`,
		users, targets, owners)
	var i int
	must(pgx.ForEachRow(rows, []any{&i}, func() error { dealt = append(dealt, all[i]); return nil }))
	a.rows, a.counted = a.rows+len(dealt), a.counted+len(dealt)
	return dealt
}

// checkStored fails unless every act that was dealt has added a row, and raised a count.
func (a *acts) checkStored(ctx context.Context) {
	var rows, counted int
	failOn(a.db.QueryRow(ctx, a.kind.storedSQL).Scan(&rows, &counted))
	if rows != a.rows || counted != a.counted {
		failf("there are %d rows and counts of %d, but should be %d and %d", rows, counted, a.rows, a.counted)
	}
}

// plainRequest returns the request that sends an act with its kind's own mutation.
func (a *acts) plainRequest(act act) load.Request {
	return a.request(act.user, a.kind.mutation, map[string]any{"id": act.target.PublicID})
}

// enterFeedline warms Feedline up and enters it. A turn lasts until the notifications have been made.
func (a *acts) enterFeedline(ctx context.Context, name string, w wave, request func(act) load.Request) *entrant {
	var loads []*load.Load
	for range 1 + a.Rounds {
		dealt := a.deal(ctx, w, a.Seconds)
		l := &load.Load{Addr: a.feedline.addr, Clients: writers}
		for _, act := range dealt {
			l.Requests = append(l.Requests, request(act))
		}
		loads = append(loads, l)
	}
	turn := func(ctx context.Context) load.Result {
		var notified int
		failOn(a.db.QueryRow(ctx, `SELECT count(*) FROM notification_acts`).Scan(&notified))
		start := time.Now()
		result := must(loads[0].Once(ctx))
		loads = loads[1:]
		a.awaitSQL(ctx, "the notifications", `
			SELECT CASE WHEN EXISTS (SELECT FROM river_job WHERE state = 'available') THEN false
			ELSE (SELECT count(*) FROM notification_acts) = $1 END`, notified+result.Count)
		result.Elapsed = time.Since(start)
		return result
	}
	turn(ctx) // to warm up
	return a.enter(name, a.feedline, turn)
}

// enterBareActs enters a bare transaction that inserts the act's row and raises a count.
func (a *acts) enterBareActs(ctx context.Context) *entrant {
	try := func(ctx context.Context, pool *pgxpool.Pool) load.Result {
		dealt := a.deal(ctx, a.spread, 1)
		return a.sendBare(ctx, pool, dealt)
	}
	var turns [][]act
	e := a.enterBare(ctx, writers, try, func(ctx context.Context, pool *pgxpool.Pool) load.Result {
		dealt := turns[0]
		turns = turns[1:]
		return a.sendBare(ctx, pool, dealt)
	})
	// They are dealt now, so that dealing is not counted in a turn's CPU time.
	for range a.Rounds {
		turns = append(turns, a.deal(ctx, a.spread, a.Seconds))
	}
	return e
}

func (a *acts) sendBare(ctx context.Context, pool *pgxpool.Pool, dealt []act) load.Result {
	return runBare(ctx, pool, writers, func(n int) bool { return n < len(dealt) }, func(ctx context.Context, tx pgx.Tx, n int) error {
		_, err := tx.Exec(ctx, a.kind.insertSQL, dealt[n].user, dealt[n].target.ID)
		if err == nil {
			_, err = tx.Exec(ctx, a.kind.countSQL, dealt[n].target.ID)
		}
		return err
	})
}
