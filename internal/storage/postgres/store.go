// Package postgres holds every query and transaction, a file for each noun. PostgreSQL is the truth: it
// also holds all that decides whether Redis and the caches in the process may be believed.
//
// Plain reads and writes use bun's builder on the models in models.go. Lists, the feed, and the statements
// that run for every page, like, follow or publish are SQL text, which pgx prepares.
package postgres

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	"github.com/feedline/feedline/internal/base/coalesce"
	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/base/pace"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
	"github.com/feedline/feedline/internal/storage/postgres/eventlog"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
	"github.com/feedline/feedline/internal/storage/postgres/migrate"
	"github.com/feedline/feedline/internal/storage/postgres/repeats"
	"github.com/feedline/feedline/migrations"
)

// Options tune a Store.
type Options struct {
	Timeout    time.Duration // for one read or one transaction
	CacheBytes uint64        // for rows, Store.ReaderMemory and Store.Repeats together
	Log        *slog.Logger
	Fallback   fallback.Report // by default it only logs
	Tracer     pgx.QueryTracer // sees every statement; may be nil
	Spans      trace.Tracer    // starts the spans of jobs; nil turns those and the spans of statements off
	Pace       *pace.Pace      // by default one of its own

	StandbyURLs []string
	Metrics     prometheus.Registerer // may be nil

	RecordEvents bool     // without it, Tx.Record does nothing
	Reactions    []string // the names that a like can have; by default social.DefaultReactions
}

// Store reads and writes the database.
type Store struct {
	Discovery *discovery.Store // ranks, search and suggestions
	Events    *eventlog.Log
	Repeats   *repeats.Finder // which reposts a feed shows
	// ReaderMemory is for what a process keeps for each reader. Much of that takes hundreds of rows to make again,
	// so it is apart from the rows, which would push it out.
	ReaderMemory *memory.Pool

	opts      Options
	db        *db.DB
	jobs      jobs.Queue
	reactions social.Reactions

	commits   chan struct{}
	usable    context.Context
	stopUsing context.CancelCauseFunc

	changes     *cache.ChangeLog
	users       *cache.Rows[social.User]
	posts       *cache.Rows[cachedPost]
	wholePosts  *cache.Rows[cachedPost]
	topics      *cache.Rows[social.Topic]
	groups      *cache.Rows[social.Group]
	reposts     *cache.Rows[social.Repost]
	closedRoots *cache.Rows[struct{}]
	blocked     *cache.Rows[struct{}] // the users whom someone has blocked
	sessions    *cache.Rows[social.Session]
	latePosts   cache.Clock

	listListeners []func(context.Context, []social.ListChange) error

	undelivered  atomic.Pointer[undeliveredCursor]
	feedStates   coalesce.Func[social.ID, FeedState]
	activations  coalesce.Func[activation, int64]
	listVersions coalesce.Func[social.List, social.ListVersion]
	marks        coalesce.Func[social.Pair, social.Marks]
	relations    map[social.Relation]coalesce.Func[social.Pair, bool]
}

// Open connects to the database at url. It does not migrate.
func Open(ctx context.Context, url string, opts Options) (_ *Store, err error) {
	if opts.Fallback == nil {
		opts.Fallback = fallback.New(opts.Log, nil)
	}
	if opts.Pace == nil {
		opts.Pace = pace.New()
	}
	if opts.Reactions == nil {
		opts.Reactions = social.DefaultReactions()
	}
	s := &Store{opts: opts, reactions: social.Reactions{Names: opts.Reactions}, commits: make(chan struct{}, 1)}
	s.usable, s.stopUsing = context.WithCancelCause(context.Background())
	if s.db, err = db.Open(ctx, url, db.Options{
		Timeout: opts.Timeout, Log: opts.Log, Fallback: opts.Fallback, Tracer: opts.Tracer, Spans: opts.Spans != nil, AfterCommit: s.noteCommit,
		Standbys: db.StandbyOptions{
			URLs: opts.StandbyURLs, RunSQL: postgresFingerprintSQL, StoredRunSQL: `SELECT postgres_fingerprint FROM generation`,
			ForgetRows: func() { s.changes.Forget() }, Metrics: opts.Metrics,
		},
	}); err != nil {
		return nil, err
	}
	s.jobs = jobs.Open(s.db.SQL(), opts.Pace, opts.Log, opts.Spans)
	s.Events = eventlog.New(s.db, opts.Timeout)
	s.Repeats = repeats.New(s.db, opts.CacheBytes/32)
	s.ReaderMemory = memory.NewPool(opts.CacheBytes / 2)
	rows := memory.NewPool(opts.CacheBytes * 15 / 32)
	s.changes = cache.NewChangeLog(s.db, opts.Log, opts.Fallback)
	s.Discovery = discovery.New(s.db, s.changes, rows, s.ReaderMemory, opts.Log, opts.Fallback)
	s.users = cache.NewRows(s.changes, rows, "users", userBytes, fetchRows(s, cachedUsersSQL, (*cachedUserRow).entry, "NOT deleted"))
	s.openPostCache(rows)
	s.topics = cache.NewRows(s.changes, rows, "topics", topicBytes, fetchRows(s, "topics", (*topicRow).entry))
	s.groups = cache.NewRows(s.changes, rows, "groups", groupBytes, fetchRows(s, "groups", (*groupRow).entry))
	s.reposts = cache.NewRows(s.changes, rows, "reposts", func(*social.Repost) int { return 32 }, fetchRows(s, withArrival("reposts"), (*arrivedRepostRow).entry))
	s.sessions = cache.NewRows(s.changes, rows, "sessions", sessionBytes, fetchRows(s, "sessions", (*sessionRow).entry))
	noBytes := func(*struct{}) int { return 0 }
	s.closedRoots = cache.NewRows(s.changes, rows, "closed_roots", noBytes, s.fetchPresent(`SELECT FROM closed_roots WHERE id = wanted.id`))
	// Each block gives both its users a new inbox version, so the changes of readers tell of it.
	s.blocked = cache.NewRows(s.changes, rows, "readers", noBytes, s.fetchPresent(`SELECT FROM blocks WHERE target_id = wanted.id`))
	s.changes.ListenToDatabase(s.checkMigrations)
	s.changes.ListenToDatabase(func(cache.Database) { s.Repeats.Forget() })
	s.changes.Listen("late_posts", s.latePosts.Mark)
	s.feedStates = coalesce.New(s.fetchFeedStates)
	s.activations = coalesce.New(s.activateAll)
	if len(opts.StandbyURLs) > 0 {
		s.activations = coalesce.Paced(activationPause, s.activateAll)
	}
	s.listVersions = coalesce.New(s.fetchListVersions)
	s.marks = coalesce.New(s.fetchMarks)
	s.relations = s.relationReaders()
	return s, nil
}

// Close ends every connection.
func (s *Store) Close() { s.db.Close() }

// Ping returns an error unless the database answers, and takes writes.
func (s *Store) Ping(ctx context.Context) error { return s.db.Ping(ctx) }

// DB returns the connections, for the packages below this one.
func (s *Store) DB() *db.DB { return s.db }

// Migrate brings the database up to date, and returns the names of the migrations that it applied.
func (s *Store) Migrate(ctx context.Context) ([]string, error) {
	applied, err := migrate.Up(ctx, s.db, migrations.Files, s.opts.Log)
	if err != nil {
		return nil, err
	}
	return applied, s.loadUnnamedReaction(ctx)
}

// AwaitPrimary returns once the primary shows all that reads have returned, which a standby may have had first.
func (s *Store) AwaitPrimary(ctx context.Context) error { return s.db.AwaitPrimary(ctx) }

// SyncChanges returns once the caches and listeners have heard of every write committed before the call.
func (s *Store) SyncChanges(ctx context.Context) error { return s.changes.Sync(ctx) }

// HearsChanges reports whether the caches and listeners have heard of every change but those of the last 240 ms.
func (s *Store) HearsChanges() bool { return s.changes.Fresh() }

// RowChanges tells which rows of the cached tables have changed. It is as current as HearsChanges says.
func (s *Store) RowChanges() *cache.Clock { return s.changes.RowChanges() }

// FollowChanges keeps the caches in use until ctx ends. Without it they are bypassed.
func (s *Store) FollowChanges(ctx context.Context) { s.changes.Follow(ctx, s.opts.Pace) }

// fetchRows returns what reads the rows of a table for its cache. entry returns a row's id and its value.
func fetchRows[Row, Value any](s *Store, table string, entry func(*Row) (social.ID, *Value), conditions ...string) cache.Fetch[Value] {
	conditions = append(conditions, `id = ANY ((SELECT @ids::bigint[])::bigint[])`)
	from := `FROM ` + table + ` WHERE ` + strings.Join(conditions, ` AND `)
	return func(ctx context.Context, ids []social.ID) (map[social.ID]*Value, error) {
		rows, err := db.Models[Row](ctx, s.db.Reads(), from, db.Args{"ids": ids})
		return byID(rows, entry), err
	}
}

// lockRows locks rows of a table in the order of their ids, and returns those that exist. entry is as for fetchRows.
func lockRows[Row, Value any](t *Tx, table string, entry func(*Row) (social.ID, *Value), strength string, ids []social.ID) (map[social.ID]*Value, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := db.Models[Row](t.ctx, t.tx, `FROM `+table+` WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR `+t.rowLock(strength), db.Args{"ids": ids})
	return byID(rows, entry), err
}

func byID[Row, Value any](rows []*Row, entry func(*Row) (social.ID, *Value)) map[social.ID]*Value {
	values := make(map[social.ID]*Value, len(rows))
	for _, row := range rows {
		id, value := entry(row)
		values[id] = value
	}
	return values
}

// only returns the one value of a read for one key.
func only[T any](values []*T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// onlyIf returns v if a row was found, and otherwise nil.
func onlyIf[T any](found bool, v *T) *T {
	if found {
		return v
	}
	return nil
}
