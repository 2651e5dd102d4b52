package apptest

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Eventually waits until ok, for long enough that a busy machine does not matter.
func Eventually(t testing.TB, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !ok(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Exec runs SQL behind the server's back.
func (s *Storage) Exec(t testing.TB, query string, args ...any) {
	t.Helper()
	_, err := s.DB.Exec(context.Background(), query, args...)
	require.NoError(t, err)
}

// Count counts the rows of a FROM clause.
func (s *Storage) Count(t testing.TB, from string, args ...any) (n int) {
	t.Helper()
	require.NoError(t, s.DB.QueryRow(context.Background(), `SELECT count(*) FROM `+from, args...).Scan(&n))
	return n
}

// AwaitJobs waits until the workers have nothing left to do.
func (s *Storage) AwaitJobs(t testing.TB) {
	t.Helper()
	Eventually(t, "all jobs are done", func() bool { return s.Count(t, `river_job WHERE finalized_at IS NULL`) == 0 })
}

// SetClock stops the database's clock at ms, for every time that Feedline records from then on.
func (s *Storage) SetClock(t testing.TB, ms int64) {
	t.Helper()
	s.stopClock.Do(func() {
		s.Exec(t, `
			CREATE TABLE test_clock AS SELECT now_ms() AS ms;
			CREATE OR REPLACE FUNCTION now_ms() RETURNS bigint LANGUAGE sql VOLATILE AS 'SELECT ms FROM test_clock'`)
	})
	s.Exec(t, `UPDATE test_clock SET ms = $1`, ms)
}

// WindowKey gives the Redis key of a list, such as "inbox", of a user or a question.
func (s *Storage) WindowKey(t testing.TB, list, ownerID string) string {
	t.Helper()
	return s.Column(t, `SELECT concat_ws(':', 'feedline', database_instance(), generation, $1::text, $2::bigint) FROM generation`, list, Number(ownerID))[0]
}

// AwaitWindow calls read until a list's window has been built, and gives its key.
func (s *Storage) AwaitWindow(t testing.TB, list, ownerID string, read func()) string {
	t.Helper()
	key := s.WindowKey(t, list, ownerID)
	Eventually(t, key+" is built", func() bool {
		read()
		head := s.Redis.Client.ZRange(context.Background(), key, -1, -1).Val()
		return len(head) == 1 && !strings.Contains(head[0], ":")
	})
	return key
}

// Metric sums the server's counters or gauges of a name that have all the given label values.
func (s *Server) Metric(name string, labels ...string) (sum float64) {
	families, err := s.App.Metrics.Gather()
	require.NoError(s.t, err)
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			wanted := slices.Clone(labels)
			for _, label := range metric.GetLabel() {
				wanted = slices.DeleteFunc(wanted, func(value string) bool { return value == label.GetValue() })
			}
			if family.GetName() == name && len(wanted) == 0 {
				sum += metric.GetCounter().GetValue() + metric.GetGauge().GetValue()
			}
		}
	}
	return sum
}

// Warm reads until a read of the first entries comes from Redis alone.
func (s *Server) Warm(c *Client, vars Vars) {
	s.t.Helper()
	Eventually(s.t, "the feed is read from Redis", func() bool {
		before := s.Metric("feedline_sql_fallbacks_total", "inbox")
		c.Feed(vars)
		return s.Metric("feedline_sql_fallbacks_total", "inbox") == before
	})
}

// Statements gives the SQL that the server ran while fn did, less what it runs on timers. It first waits for
// the rebuilds that earlier reads have asked for, so that theirs are not counted.
func (s *Server) Statements(fn func()) []string {
	Eventually(s.t, "no window is being rebuilt", func() bool { return !s.App.Windows.Rebuilding() })
	return slices.DeleteFunc(s.AllStatements(fn), runsOnATimer)
}

// AllStatements is Statements with those that run on timers.
func (s *Server) AllStatements(fn func()) []string {
	s.statements.swap([]string{})
	fn()
	return s.statements.swap(nil)
}

func runsOnATimer(sql string) bool {
	return strings.Contains(sql, "FROM changes") || strings.Contains(sql, "fingerprint") || strings.Contains(sql, "river_") ||
		strings.Contains(sql, "event_log") || strings.Contains(sql, "number_events") || strings.Contains(sql, "first.number") || indexesNames(sql) ||
		indexesPosts(sql)
}

// indexesNames reports whether a statement is about the search index, and is not a search.
func indexesNames(sql string) bool {
	return strings.Contains(sql, "search_entries") && !strings.Contains(sql, "ORDER BY followers")
}

// indexesPosts is indexesNames for the search index of posts.
func indexesPosts(sql string) bool {
	return strings.Contains(sql, "unindexed_posts") || strings.Contains(sql, "AS bytes_so_far") || (strings.Contains(sql, "post_terms") && !strings.Contains(sql, "LIKE ALL"))
}

type statementLog struct {
	mu   sync.Mutex
	seen []string // nil while nobody is counting
}

func (l *statementLog) swap(next []string) (seen []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	seen, l.seen = l.seen, next
	return seen
}

func (l *statementLog) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.seen != nil {
		l.seen = append(l.seen, data.SQL)
	}
	return ctx
}

func (*statementLog) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}
