// Bench measures Feedline on servers that it starts and stops, and prints Markdown. docs/performance.md
// describes the method, and cases.go says how to add a case. Run it with make bench ARGS=--help.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Cases   []string `default:"${cases}" enum:"${cases}" placeholder:"CASE" help:"Cases to run: ${enum}. Default: all. The case large takes minutes to load."`
	Rivals  []string `default:"batched,postgraphile,floor" enum:"batched,postgraphile,floor" placeholder:"NAME" help:"What to compare the warm page with: ${enum}. Default: all. --rivals= means none."`
	Rounds  int      `default:"3" help:"Turns that each entrant takes in each case."`
	Seconds int      `default:"5" help:"The length of a turn."`
	Scale   float64  `default:"1" help:"The size of the data set, from 0.1: 1 is 10,000 users and 300,000 posts."`
	Readers int      `default:"2000" help:"Different signed-in readers; at most half the users."`
	Clients int      `default:"32" help:"Keep-alive connections."`
	Keep    string   `type:"path" placeholder:"DIR" help:"Keep loaded data sets in this folder, and reuse them."`
	Profile string   `type:"path" placeholder:"DIR" help:"Save a CPU profile of each of Feedline's last turns in this folder."`
	Binary  string   `type:"existingfile" placeholder:"FILE" help:"A Feedline binary to measure. Default: build one."`
	Against string   `type:"existingfile" placeholder:"FILE" help:"Another Feedline binary to compare with. It gets its own database, and the two take turns."`
}

// Validate is called by kong.
func (o *options) Validate() error {
	switch {
	case min(o.Rounds, o.Seconds, o.Readers, o.Clients) < 1:
		return errors.New("--rounds, --seconds, --readers and --clients must be 1 or more")
	case o.Scale < 0.1:
		return errors.New("--scale must be 0.1 or more")
	}
	return nil
}

func (o *options) turn() time.Duration { return time.Duration(o.Seconds) * time.Second }

func main() {
	var opts options
	kong.Parse(&opts, kong.Name("bench"), kong.Vars{"cases": strings.Join(caseNames(), ",")},
		kong.Description("Measure Feedline. FEEDLINE_* and Go's runtime settings, such as GOGC, go to Feedline alone."))
	log.SetFlags(log.Ltime)
	debug.SetGCPercent(400) // The load generator's own cost must not follow a GOGC meant for Feedline.

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := catchFailure(func() { run(ctx, opts) })
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
