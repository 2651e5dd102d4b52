package main

import (
	"context"
	"slices"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/bench/report"
	"github.com/feedline/feedline/bench/stats"
)

// trial is one case, prepared for one build of Feedline.
type trial struct {
	*bench
	build *build

	entrants []*entrant
	figures  []figure
	checks   []func(context.Context)
	cleanups []func()
}

// entrant is one thing that is timed. In every round, each entrant of a case gets one turn.
type entrant struct {
	report.Series
	server *server // nil for work that the benchmark does itself
	turn   turnFunc

	standbys stats.Rounds // their CPU time for each operation, in microseconds
}

// turnFunc does an entrant's work for about the length of a turn.
type turnFunc func(context.Context) load.Result

// figure is one row of a case's table. Its text is asked for after the last turn.
type figure struct {
	label string
	text  func() string
}

// enter adds an entrant. Its name must be unique in the case.
func (t *trial) enter(name string, srv *server, turn turnFunc) *entrant {
	e := &entrant{Series: report.Series{Name: name}, server: srv, turn: turn}
	t.entrants = append(t.entrants, e)
	return e
}

// afterTurns adds a step that runs after the last turn.
func (t *trial) afterTurns(check func(context.Context)) { t.checks = append(t.checks, check) }

// onClose adds a step that runs when the case ends. The steps run in reverse order, as deferred calls do.
func (t *trial) onClose(cleanup func()) { t.cleanups = append(t.cleanups, cleanup) }

func (t *trial) close() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}

// show adds a row with the median and the range of a figure that is measured in every round.
func (t *trial) show(label, unit string, rounds func() stats.Rounds) {
	t.figures = append(t.figures, figure{label, func() string { return report.Spread(rounds(), unit) }})
}

// showCount adds a row such as "99 of 100".
func (t *trial) showCount(label string, part, whole *int) {
	t.figures = append(t.figures, figure{label, func() string { return number(*part) + " of " + number(*whole) }})
}

// showRate adds a row with an entrant's operations a second.
func (t *trial) showRate(label string, e *entrant) {
	t.show(label, "", func() stats.Rounds { return e.Rate })
}

// showRateRatio adds a row that says how many times as fast e is as base.
func (t *trial) showRateRatio(label string, e, base *entrant) {
	t.show(label, " ×", func() stats.Rounds { return e.Rate.Over(base.Rate) })
}

// showTimeRatio adds a row that says how many times as long e takes as base, with the machine kept busy.
func (t *trial) showTimeRatio(label string, e, base *entrant) { t.showRateRatio(label, base, e) }

// showLatencyRatio adds a row that compares median latencies. It suits work that is sent one request at a time.
func (t *trial) showLatencyRatio(label string, e, base *entrant) {
	t.show(label, " ×", func() stats.Rounds { return e.P50.Over(base.P50) })
}
