// Package report writes the benchmark's figures as Markdown.
package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/feedline/feedline/bench/stats"
)

// Report holds the results of one run.
type Report struct {
	Setup []string // the machine, the versions, the data and the settings
	Cases []Case
}

// Case holds the results of one case.
type Case struct {
	Name, Question string
	Figures        [][]string // rows of a label and a result
	Series         []Series   // those of the first build come first
}

// Series holds what was measured in the turns of one entrant. A figure that does not apply is nil.
type Series struct {
	Name, Build string
	Rate        stats.Rounds // operations a second
	P50, P99    stats.Rounds // milliseconds
	Megabytes   stats.Rounds // the server's resident memory

	// These are the CPU time for each operation, in microseconds.
	Server, Postgres, Redis, Generator stats.Rounds
}

// Markdown writes a table for each question and then the setup, as docs/performance.md has them.
// After those come the costs of every entrant, and the comparison of two builds if there were two.
func (r *Report) Markdown(w io.Writer) {
	var costs, comparisons [][]string
	for _, c := range r.Cases {
		table(w, c.Question, []string{"Measure", "Result"}, c.Figures)
		for i, s := range c.Series {
			costs = append(costs, []string{
				c.Name, s.Name, s.Build, Spread(s.Rate, ""), median(s.P50), median(s.P99),
				median(s.Server), median(s.Postgres), median(s.Redis), median(s.Generator), median(s.Megabytes),
			})
			for _, other := range c.Series[i+1:] {
				if other.Name == s.Name {
					rate, latency := s.Rate.Over(other.Rate), s.P50.Over(other.P50)
					comparisons = append(comparisons, []string{c.Name, s.Name, Spread(rate, " ×"), Spread(latency, " ×")})
				}
			}
		}
	}
	fmt.Fprintf(w, "## Setup\n\n- %s\n\n", strings.Join(r.Setup, "\n- "))
	table(w, "Costs, with the CPU time for each operation", []string{
		"Case", "Entrant", "Build", "A second", "p50 ms", "p99 ms", "Server µs", "PostgreSQL µs", "Redis µs", "Generator µs", "RSS MB",
	}, costs)
	table(w, "This build against the other", []string{"Case", "Entrant", "Rate", "Median latency"}, comparisons)
}

// table writes a section, unless it has no rows.
func table(w io.Writer, title string, head []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(w, "## %s\n\n", title)
	for _, cells := range append([][]string{head, slices.Repeat([]string{"---"}, len(head))}, rows...) {
		fmt.Fprintln(w, "| "+strings.Join(cells, " | ")+" |")
	}
	fmt.Fprintln(w)
}

const none = "–"

// Number writes a figure with three significant digits, or whole with commas from 1,000 up.
func Number(n float64) string {
	if math.Abs(n) < 999.5 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64)
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return message.NewPrinter(language.English).Sprintf("%.0f", n)
}

func median(r stats.Rounds) string {
	if len(r) == 0 {
		return none
	}
	return Number(r.Median())
}

// Spread writes the median of some rounds, and then their lowest and highest.
func Spread(r stats.Rounds, unit string) string {
	if len(r) == 0 {
		return none
	}
	if len(r) == 1 {
		return median(r) + unit
	}
	return median(r) + unit + " (" + Number(slices.Min(r)) + "–" + Number(slices.Max(r)) + ")"
}
