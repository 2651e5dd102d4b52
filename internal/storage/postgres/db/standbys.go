package db

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/feedline/feedline/internal/base/coalesce"
)

// This file sends each read to a standby or to the primary. Either way it sees all that was committed when it began.

// StandbyOptions set up reading from standbys.
type StandbyOptions struct {
	URLs []string
	// RunSQL is an expression that names the primary's database, and that changes with each restart and failover.
	// StoredRunSQL is a query for a copy of it in a table. A standby has that only if it follows this very primary.
	RunSQL, StoredRunSQL string
	// ForgetRows is called when the primary may have lacked, for a while, rows that a standby had shown.
	ForgetRows func()
	Metrics    prometheus.Registerer // may be nil
}

type standbys struct {
	db   *DB
	opts StandbyOptions
	all  []*standby
	turn atomic.Uint64

	// Concurrent reads share these statements on the primary.
	position coalesce.Func[struct{}, position]
	flush    func(context.Context) error
	commits

	reads *prometheus.CounterVec
	open  context.Context // ends the work in the background
	close context.CancelFunc
}

// openStandbys connects to none of them yet, so one that is down keeps no process from starting.
func (d *DB) openStandbys(ctx context.Context) error {
	s := &standbys{db: d, opts: d.opts.Standbys}
	s.open, s.close = context.WithCancel(context.WithoutCancel(ctx))
	s.position = coalesce.New(func(ctx context.Context, _ []struct{}) (map[struct{}]position, error) {
		at, err := QueryRow[position](ctx, d.Reserved(), s.positionSQL(), nil)
		return map[struct{}]position{{}: at}, err
	})
	s.flush = coalesce.Step(func(ctx context.Context) error { return Exec(ctx, d.Reserved(), flushSQL, nil) })
	s.settle = coalesce.Step(s.awaitCommits)
	s.reads = promauto.With(s.opts.Metrics).NewCounterVec(prometheus.CounterOpts{
		Namespace: "feedline", Name: "postgres_reads_total", Help: "Statements that read, by the server that answered and the reason. It needs standbys.",
	}, []string{"server", "reason"})
	d.standbys = s

	for i, url := range s.opts.URLs {
		one := &standby{name: fmt.Sprint("standby ", i+1)}
		config, err := parseConfig(fmt.Sprintf("URL %d of FEEDLINE_STANDBY_URLS", i+1), url)
		if err != nil {
			return err
		}
		config.ConnConfig.ValidateConnect, config.ConnConfig.DefaultQueryExecMode = nil, pgx.QueryExecModeExec
		config.ConnConfig.Tracer, config.AfterConnect = d.opts.queryTracer(), setUpSession(sessionSettingsSQL+"; "+planOnceSQL)
		if one.pool.pgx, err = pgxpool.NewWithConfig(ctx, config); err != nil {
			return err
		}
		one.pool.bun = bun.NewDB(openSQL(one.pool.pgx, false), pgdialect.New())
		one.rest.Store(&rest{reason: unchecked})
		s.all = append(s.all, one)
	}
	return nil
}

func (s *standbys) run(ctx context.Context, fn pgxFunc) error {
	return s.read(ctx, func(ctx context.Context, on ModelRunner) error { return on.run(ctx, fn) })
}

func (s *standbys) runSQL(ctx context.Context, fn sqlFunc) error {
	return s.read(ctx, func(ctx context.Context, on ModelRunner) error { return on.runSQL(ctx, fn) })
}

// read calls read with a standby, and with the primary if none is fit or that call fails.
func (s *standbys) read(ctx context.Context, read func(context.Context, ModelRunner) error) error {
	if isBackground(ctx) { // A job is mostly about what has just been written.
		return read(ctx, s.db.Primary())
	}
	one, reason := s.next()
	if one != nil {
		err := s.readFrom(ctx, one, read)
		if err == nil {
			s.answered.Add(1)
			s.reads.WithLabelValues(one.name, "caught_up").Inc()
			return nil
		}
		if ctx.Err() != nil {
			return Translate(err)
		}
		reason = s.putToRest(ctx, one, err)
	}
	s.reads.WithLabelValues("primary", string(reason)).Inc()
	if err := s.awaitUnlessStuck(ctx); err != nil {
		return err
	}
	return read(ctx, s.db.primaryReads(s.db.prepared))
}

// next returns the standbys that are in use in turn, or else why there is none.
func (s *standbys) next() (_ *standby, reason unfit) {
	first := s.turn.Add(1)
	for i := range uint64(len(s.all)) {
		one := s.all[(first+i)%uint64(len(s.all))]
		resting := one.rest.Load()
		if resting == nil {
			return one, ""
		}
		if reason = resting.reason; time.Now().After(resting.until) && resting.ending.CompareAndSwap(false, true) {
			go s.tryAgain(one)
		}
	}
	return nil, reason
}

// tryAgain ends a standby's rest if it is fit, and otherwise begins another.
func (s *standbys) tryAgain(one *standby) {
	if err := s.readFrom(s.open, one, func(context.Context, ModelRunner) error { return nil }); err != nil {
		_ = s.putToRest(s.open, one, err)
	} else {
		one.rest.Store(nil)
	}
}

func (s *standbys) putToRest(ctx context.Context, one *standby, err error) unfit {
	reason := reasonOf(err)
	one.rest.Store(&rest{reason: reason, until: time.Now().Add(restFor)})
	if reason != lagging {
		s.db.opts.Fallback(ctx, "read from a standby", fmt.Errorf("%s: %w", one.name, err))
	}
	return reason
}

// readFrom calls read once a standby has caught up. It leaves the primary half of a read's time.
func (s *standbys) readFrom(ctx context.Context, one *standby, read func(context.Context, ModelRunner) error) error {
	ctx, done, err := s.db.primaryReads(s.db.prepared).start(ctx)
	if err != nil {
		return err
	}
	defer done()
	ctx, cancel := context.WithTimeout(ctx, s.db.opts.Timeout/2)
	defer cancel()
	wanted, err := s.position(ctx)
	if err != nil {
		return fmt.Errorf("ask the primary for its position: %w", err)
	}
	conn, err := one.pool.bun.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	held := heldConn{database: one.pool.bun, conn: conn}
	if err := s.awaitReplay(ctx, held, wanted[struct{}{}]); err != nil {
		return err
	}
	return read(ctx, held)
}

// heldConn runs statements on one connection to a standby.
type heldConn struct {
	database *bun.DB
	conn     bun.Conn
}

func (h heldConn) run(ctx context.Context, fn pgxFunc) error {
	return h.conn.Raw(func(driverConn any) error {
		return fn(ctx, driverConn.(conn).Conn.Conn(), pgx.QueryExecModeCacheStatement)
	})
}

func (h heldConn) runSQL(ctx context.Context, fn sqlFunc) error {
	return fn(ctx, sqlConn{bun: h.database, on: h.conn.Conn, mode: pgx.QueryExecModeCacheStatement})
}
