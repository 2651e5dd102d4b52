package httpapi

import (
	"context"
	"sync"
	"time"

	"github.com/feedline/feedline/internal/api/operation"
	"github.com/feedline/feedline/internal/social"
)

const (
	tokenCheckEvery = time.Second
	heartbeatEvery  = 15 * time.Second // well within the idle time-out of common proxies
)

// watched is an open websocket or event stream.
type watched struct {
	authorization string
	expiresAt     time.Time
	heartbeat     func()
	end           context.CancelCauseFunc // is told why the token's access has ended
}

// watch checks a connection's token every second and sends its heartbeats, until ctx ends. It uses a timer,
// so an idle connection costs no goroutine. Call wait after ctx has ended: once wait returns, watch no
// longer uses the connection.
func (s *Server) watch(ctx context.Context, conn watched) (wait func()) {
	var (
		mu       sync.Mutex
		timer    *time.Timer
		lastBeat = time.Now()
	)
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(tokenCheckEvery, func() {
		mu.Lock()
		defer mu.Unlock()
		if ctx.Err() != nil {
			return
		}
		timer.Reset(tokenCheckEvery)
		if err := s.checkAccess(ctx, conn.authorization, conn.expiresAt); err != nil {
			conn.end(err)
		} else if time.Since(lastBeat) >= heartbeatEvery {
			lastBeat = time.Now()
			conn.heartbeat()
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		timer.Stop()
	}
}

// checkAccess fails if a token's access has ended. A token that cannot be checked, because a server
// is down, is accepted until it expires.
func (s *Server) checkAccess(ctx context.Context, authorization string, expiresAt time.Time) error {
	if !expiresAt.IsZero() && time.Now().After(expiresAt) {
		return social.Errorf(social.CodeUnauthenticated, "the token has expired; connect again with a new one")
	}
	if _, err := s.runner.Identify(ctx, authorization); operation.EndsAccess(err) {
		return err
	}
	return nil
}
