package httpapi

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/feedline/feedline/internal/social"
)

const (
	tokenCheckEvery = time.Second
	heartbeatEvery  = 15 * time.Second // well within the idle time-out of common proxies
)

// watched is an open connection's side of watch.
type watched struct {
	authorization string
	expiresAt     time.Time
	heartbeat     func()
	end           context.CancelCauseFunc // is told why the token's access has ended
}

// watch looks after an open connection, on a timer, until ctx ends. Call wait after that: once it has
// returned, the connection is left alone.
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

// checkAccess fails if a token's access has ended. One that cannot be checked for now stays good
// until it expires.
func (s *Server) checkAccess(ctx context.Context, authorization string, expiresAt time.Time) error {
	if !expiresAt.IsZero() && time.Now().After(expiresAt) {
		return social.Errorf(social.CodeUnauthenticated, "the token has expired; connect again with a new one")
	}
	caller, err := s.authenticateConnection(ctx, authorization)
	if err = cmp.Or(err, caller.CheckNotSuspended()); endsAccess(err) {
		return err
	}
	return nil
}

// endsAccess reports whether an error says that a token has expired or been revoked, or its user suspended.
func endsAccess(err error) bool {
	return err != nil && (social.CodeOf(err) == social.CodeUnauthenticated || social.CodeOf(err) == social.CodeForbidden)
}

// authenticateConnection is authenticate outside a request, whose time-out and recovery it replaces.
func (s *Server) authenticateConnection(ctx context.Context, authorization string) (caller social.Caller, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = recovered(ctx, value)
			s.deps.Log.ErrorContext(ctx, "check a token", "error", err)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, s.cfg.RequestTimeout)
	defer cancel()
	return s.authenticate(ctx, authorization)
}
