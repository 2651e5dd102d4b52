package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// counter says what a stored count counts: table.column is the number of rows r of counted for which
// filter holds and r.key is the owner's id.
type counter struct{ table, column, counted, key, filter string }

//nolint:gochecknoglobals // Constants, were Go to allow them for structs.
var (
	userFollowerCounter     = counter{"users", "follower_count", "follows", "target_id", "r.target_kind = 'user'"}
	followedUserCounter     = counter{"users", "followed_user_count", "follows", "follower_id", "r.target_kind = 'user'"}
	followedQuestionCounter = counter{"users", "followed_question_count", "follows", "follower_id", "r.target_kind = 'question'"}
	followedTopicCounter    = counter{"users", "followed_topic_count", "follows", "follower_id", "r.target_kind = 'topic'"}
	topicFollowerCounter    = counter{"topics", "follower_count", "follows", "target_id", "r.target_kind = 'topic'"}
	userCommentCounter      = counter{"users", "comment_count", "posts", "author_id", "r.kind = 'comment'"}
	postFollowerCounter     = counter{"posts", "follower_count", "follows", "target_id", "r.target_kind = 'question'"}
	postCommentCounter      = counter{"posts", "comment_count", "posts", "subject_id", "r.subject_id IS NOT NULL"}
	sentRequestCounter      = counter{"users", "sent_request_count", "follow_requests", "follower_id", "true"}
	receivedRequestCounter  = counter{"users", "received_request_count", "follow_requests", "target_id", "true"}
	reporterCounter         = counter{"reports", "reporter_count", "complaints", "report_id", "true"}
	replyCounter            = counter{"posts", "reply_count", "posts", "reply_to_id", "r.reply_to_id IS NOT NULL"}
	repostCounter           = counter{"posts", "repost_count", "reposts", "post_id", "true"}
	likeCounter             = counter{"posts", "like_count", "likes", "post_id", "true"}
)

// counters lists every stored count. Checks, imports and restores go by it.
func counters() []counter {
	return []counter{
		userFollowerCounter, followedUserCounter, followedQuestionCounter, followedTopicCounter, userCommentCounter, topicFollowerCounter,
		postFollowerCounter, postCommentCounter, likeCounter, replyCounter, repostCounter, sentRequestCounter, receivedRequestCounter, reporterCounter,
	}
}

// count returns the statement that adds delta to an owner's count.
func (t *Tx) count(c counter, owner social.ID, delta int) statement {
	return t.bun.NewUpdate().Table(c.table).Set("?0 = ?0 + ?1", bun.Ident(c.column), delta).Where("id = ?", owner)
}

// countChanges has what to add to each owner's counts.
type countChanges map[counter]map[social.ID]int

func (cs countChanges) add(c counter, owner social.ID, delta int) {
	if cs[c] == nil {
		cs[c] = map[social.ID]int{}
	}
	cs[c][owner] += delta
}

// changeCounts runs one statement for each counter. The owners must be locked.
func (t *Tx) changeCounts(changes countChanges) error {
	for c, byOwner := range changes {
		var owners, deltas []int64
		for owner, delta := range byOwner {
			owners, deltas = append(owners, int64(owner)), append(deltas, int64(delta))
		}
		if err := t.exec(fmt.Sprintf(`
			UPDATE %[1]s SET %[2]s = %[2]s + (@deltas::bigint[])[array_position(@owners::bigint[], id)] WHERE id = ANY (@owners::bigint[])`,
			c.table, c.column), db.Args{"owners": owners, "deltas": deltas}); err != nil {
			return err
		}
	}
	return nil
}

func step(up bool) int {
	if up {
		return 1
	}
	return -1
}

// dropCounted deletes the counted rows r for which where holds, with ?0 as arg, and lowers their
// owners' counts. It takes about limit rows, or all if that is nil, and reports whether it found any.
func (t *Tx) dropCounted(c counter, where string, arg any, limit *int) (bool, error) {
	rows := fmt.Sprintf(`%s r WHERE %s AND %s`, c.counted, c.filter, where)
	var owners []social.ID
	if _, err := t.scan(t.bun.NewRaw(fmt.Sprintf(`
		SELECT id FROM %[1]s WHERE id = ANY (ARRAY(
			SELECT r.%[2]s FROM %[3]s AND EXISTS (SELECT FROM %[1]s o WHERE o.id = r.%[2]s OFFSET 0) LIMIT ?1))
		ORDER BY id FOR NO KEY UPDATE`, c.table, c.key, rows), arg, limit), &owners); err != nil || len(owners) == 0 {
		return false, err
	}
	return true, t.run(t.bun.NewRaw(fmt.Sprintf(`
		WITH gone AS (DELETE FROM %[3]s AND r.%[2]s IN (?1) RETURNING r.%[2]s AS id)
		UPDATE %[1]s o SET %[4]s = o.%[4]s - g.n FROM (SELECT id, count(*) AS n FROM gone GROUP BY id) g WHERE o.id = g.id`,
		c.table, c.key, rows, c.column), arg, bun.List(owners)))
}

// Miscount is a stored count that differs from the rows it counts.
type Miscount struct {
	Owner          social.Ref
	Stored, Actual int
	counter        counter
}

// Counter names the count.
func (m Miscount) Counter() string { return m.counter.column }

// Miscounts recounts everything. It takes as long as it takes: no time-out applies. The counts of a
// deleted account and its posts are not kept up while it is cleared, and are passed over.
func (s *Store) Miscounts(ctx context.Context) ([]Miscount, error) {
	var all []Miscount
	for _, c := range counters() {
		kind, user := "o.kind::text", "o.author_id"
		if c.table != "posts" {
			kind, user = "'"+strings.TrimSuffix(c.table, "s")+"'", "o.id"
		}
		rows, _ := s.db.Pool().Query(ctx, fmt.Sprintf(`
			SELECT %[6]s, o.id, o.%[2]s, coalesce(g.n, 0) FROM %[1]s o
			LEFT JOIN (SELECT r.%[4]s AS id, count(*) AS n FROM %[3]s r WHERE %[5]s GROUP BY 1) g USING (id)
			WHERE o.%[2]s <> coalesce(g.n, 0) AND %[7]s ORDER BY o.id`,
			c.table, c.column, c.counted, c.key, c.filter, kind, notDeleted(user)))
		m := Miscount{counter: c}
		if _, err := pgx.ForEachRow(rows, []any{&m.Owner.Kind, &m.Owner.ID, &m.Stored, &m.Actual}, func() error {
			all = append(all, m)
			return nil
		}); err != nil {
			return nil, db.Translate(err)
		}
	}
	summaries, err := s.wrongSummaries(ctx)
	return append(all, summaries...), err
}

// Recount repairs a count. It locks the owner first, so that no write slips between the count and the update.
func (t *Tx) Recount(m Miscount) error {
	if m.Owner.Kind == social.KindNotification {
		return t.summarize(m.Owner.ID)
	}
	c := m.counter
	actual := t.bun.NewSelect().TableExpr("? r", bun.Ident(c.counted)).ColumnExpr("count(*)").
		Where("r.? = ?", bun.Ident(c.key), m.Owner.ID).Where(c.filter)
	return t.run(
		t.bun.NewSelect().Table(c.table).Column("id").Where("id = ?", m.Owner.ID).For(forWrite),
		t.bun.NewUpdate().Table(c.table).Set("? = (?)", bun.Ident(c.column), actual).Where("id = ?", m.Owner.ID))
}
