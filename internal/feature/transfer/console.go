package transfer

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// Console prints the messages of an import or export. On a terminal it shows a progress bar below them.
type Console struct {
	out      io.Writer
	terminal bool
	step     string // of the bar that is showing
	drawn    time.Time
}

// NewConsole writes to out.
func NewConsole(out io.Writer) *Console {
	file, ok := out.(*os.File)
	return &Console{out: out, terminal: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

const clearLine = "\r\x1b[K"

// Printf writes a line.
func (c *Console) Printf(format string, args ...any) {
	c.EndProgress()
	_, _ = fmt.Fprintf(c.out, format+"\n", args...)
}

// Progress draws the bar, at most ten times a second. A total of zero is not known.
func (c *Console) Progress(step string, done, total int64) {
	if !c.terminal || (step == c.step && time.Since(c.drawn) < 100*time.Millisecond) {
		return
	}
	c.step, c.drawn = step, time.Now()
	_, _ = fmt.Fprintf(c.out, "%s%-16s %s", clearLine, step, bar(done, total))
}

// EndProgress takes the bar away.
func (c *Console) EndProgress() {
	if c.step != "" {
		c.step = ""
		_, _ = io.WriteString(c.out, clearLine)
	}
}

func bar(done, total int64) string {
	const width = 30
	switch {
	case total > 0:
		done = min(done, total)
		return fmt.Sprintf("[%-*s] %3d%%", width, strings.Repeat("=", int(width*done/total)), 100*done/total)
	case done > 0:
		return fmt.Sprintf("%.1f MB", float64(done)/1e6)
	default:
		return "..."
	}
}
