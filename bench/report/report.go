// Package report holds the benchmark's figures, and writes them as Markdown and as a chart.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/feedline/feedline/bench/stats"
)

// Report is one run.
type Report struct {
	Setup   []string
	Targets []Target
	Series  []*Series
	Notes   []string
}

// Series is one contender's rounds in one case. A figure that does not apply, or that the system
// does not tell, is nil.
type Series struct {
	Case, Name string
	Rate       stats.Rounds // operations a second
	P50, P99   stats.Rounds // milliseconds
	// CPU time for each operation, in microseconds.
	Server, Postgres, Redis, Generator stats.Rounds

	Megabytes        stats.Rounds // the server's resident memory
	Pages, Fallbacks int          // in all rounds; Fallbacks went on in SQL
}

// Target is a result, and what it should be.
type Target struct {
	Measure, Result, Goal, Verdict string
}

// AtLeast records a figure whose median should reach a limit.
func (r *Report) AtLeast(measure string, figure stats.Rounds, limit float64, unit string) {
	r.judge(measure, spread(figure, unit), "at least "+Number(limit)+unit, figure.Median() >= limit)
}

// AtMost records a figure whose median should not pass a limit.
func (r *Report) AtMost(measure string, figure stats.Rounds, limit float64, unit string) {
	r.judge(measure, spread(figure, unit), "at most "+Number(limit)+unit, figure.Median() <= limit)
}

// All records how many of some trials went well, which should be all of them.
func (r *Report) All(measure string, good, trials int) {
	r.judge(measure, Number(float64(good))+" of "+Number(float64(trials)), "all", good == trials)
}

// State records a figure that has no target.
func (r *Report) State(measure string, figure stats.Rounds, unit string) {
	r.Targets = append(r.Targets, Target{measure, spread(figure, unit), none, none})
}

func (r *Report) judge(measure, result, goal string, met bool) {
	verdict := "**miss**"
	if met {
		verdict = "pass"
	}
	r.Targets = append(r.Targets, Target{measure, result, goal, verdict})
}

// Note says how a case was measured.
func (r *Report) Note(name, format string, args ...any) {
	r.Notes = append(r.Notes, "**"+name+".** "+fmt.Sprintf(format, args...))
}

// Markdown writes the report.
func (r *Report) Markdown(w io.Writer) {
	row := func(cells ...string) { fmt.Fprintln(w, "| "+strings.Join(cells, " | ")+" |") }
	head := func(cells ...string) {
		fmt.Fprintln(w)
		row(cells...)
		row(slices.Repeat([]string{"---"}, len(cells))...)
	}
	list := func(items []string) {
		for _, item := range items {
			fmt.Fprintln(w, "- "+item)
		}
	}
	list(r.Setup)

	head("Measure", "Median (lowest–highest round)", "Target", "Verdict")
	for _, t := range r.Targets {
		row(t.Measure, t.Result, t.Goal, t.Verdict)
	}
	if len(r.Series) > 0 {
		head("Case", "Contender", "Per second", "p50 ms", "p99 ms", "Server µs", "PostgreSQL µs", "Redis µs", "Generator µs", "RSS MB", "SQL fallback")
	}
	for _, s := range r.Series {
		fallback := none
		if s.Pages > 0 {
			fallback = fmt.Sprintf("%.1f%%", 100*float64(s.Fallbacks)/float64(s.Pages))
		}
		row(s.Case, s.Name, spread(s.Rate, ""), median(s.P50), median(s.P99),
			median(s.Server), median(s.Postgres), median(s.Redis), median(s.Generator), median(s.Megabytes), fallback)
	}
	fmt.Fprint(w, "\nThe µs columns are CPU time for each operation, background work included. "+
		"RSS is the server's resident memory. SQL fallback is the share of pages that Redis could not give in full.\n\n")
	list(r.Notes)
}
