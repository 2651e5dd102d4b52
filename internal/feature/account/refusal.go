package account

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/feedline/feedline/internal/social"
)

// refusal is the cause of a refused token. It tells the operator what the client is not told, and
// never holds the token or its signature.
type refusal struct {
	reason string // one of a few fixed texts, by which the log is limited
	detail string
}

// newRefusal cuts the detail short, since a token's sender or an issuer's reply may have written it.
func newRefusal(reason, detail string) *refusal {
	return &refusal{reason, fmt.Sprintf("%.400s", detail)}
}

func (r *refusal) Error() string { return strings.TrimSuffix(r.reason+": "+r.detail, ": ") }

// badToken refuses a token, and tells the client and the log the same reason.
func badToken(why string) error { return refuse(why, "the token "+why, "") }

// refuse refuses a token. The client is told why; only the log gets reason and detail.
func refuse(why, reason, detail string) error {
	return &social.Error{
		Code: social.CodeUnauthenticated, Message: fmt.Sprintf("the token %s; sign in again", why), Cause: newRefusal(reason, detail),
	}
}

const refusalLogInterval = time.Minute

// refusalLog logs each reason at most once in each interval, with a count of the times that it did not.
type refusalLog struct {
	log *slog.Logger
	now func() time.Time

	mu      sync.Mutex
	reasons map[string]loggedReason
}

type loggedReason struct {
	at      time.Time
	skipped int
}

func newRefusalLog(log *slog.Logger) *refusalLog {
	return &refusalLog{log: log, now: time.Now, reasons: map[string]loggedReason{}}
}

// note logs err if it is a refusal.
func (l *refusalLog) note(err error) {
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		return
	}
	if skipped, due := l.count(refused.reason); due {
		l.log.Info("refused a token", "reason", refused.reason, "detail", refused.detail, "unlogged", skipped)
	}
}

func (l *refusalLog) count(reason string) (skipped int, due bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := l.reasons[reason]
	if l.now().Sub(last.at) < refusalLogInterval {
		l.reasons[reason] = loggedReason{last.at, last.skipped + 1}
		return 0, false
	}
	l.reasons[reason] = loggedReason{at: l.now()}
	return last.skipped, true
}
