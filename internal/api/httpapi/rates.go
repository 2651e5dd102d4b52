package httpapi

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"sync"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

const (
	costPerOperation = 1_000 // a dearer operation counts as several
	quotaRetryAfter  = 5 * time.Second
)

// charge counts n operations against the user, or without one against the address. A service is the
// operator's own backend, and has no limit.
func (s *Server) charge(ctx context.Context, c *call, n int64) error {
	if s.limiter == nil || c.caller.Service || n == 0 {
		return nil
	}
	limit := s.cfg.RateLimitAddress
	if c.caller.UserID != 0 {
		limit = s.cfg.RateLimitUser
	}
	return s.take(ctx, clientKey(c.caller, c.address), n, limit, "requests")
}

// chargeOperation counts what an operation weighs beyond the one that it was charged unread. It
// looks at every root field, so that aliases and batches buy no extra guesses at a password.
func (s *Server) chargeOperation(ctx context.Context, c *call, op *query.Operation) error {
	if s.limiter == nil {
		return nil
	}
	extra := op.Cost / costPerOperation
	if op.Type == ast.Mutation {
		for i, root := range op.RootFields {
			if err := s.chargePassword(ctx, c, root, op.Variables); err != nil {
				return err
			}
			if i > 0 {
				extra++
			}
		}
	}
	return s.charge(ctx, c, extra)
}

func (s *Server) chargePassword(ctx context.Context, c *call, root *ast.Field, variables map[string]any) error {
	var account string
	switch root.Name {
	case "signUp":
	case "signIn":
		// Per address too, so that a stranger's guesses do not lock the owner out. Hashed, because a
		// handle here is unchecked text, and sometimes a password typed into the wrong box.
		handle, _ := root.ArgumentMap(variables)["handle"].(string)
		sum := sha256.Sum256([]byte(social.HandleKey(handle)))
		account = network(c.address) + ":" + hex.EncodeToString(sum[:12])
	case "changePassword":
		account = clientKey(c.caller, c.address)
	default:
		return nil
	}
	err := s.take(ctx, "passwords:"+network(c.address), 1, s.cfg.RateLimitPasswords, "sign-ins and sign-ups from this address")
	if err != nil || account == "" {
		return err
	}
	return s.take(ctx, "guesses:"+account, 1, s.cfg.RateLimitGuesses, "attempts at this account's password")
}

func (s *Server) take(ctx context.Context, key string, n, limit int64, what string) error {
	if wait := s.limiter.Take(ctx, key, n, limit); wait > 0 {
		err := social.Errorf(social.CodeRateLimited, "too many %s; try again in %d s", what, roundUp(wait, time.Second))
		err.RetryAfter = wait
		return err
	}
	return nil
}

// quota counts what each client holds open on this process.
type quota struct {
	mu   sync.Mutex
	held map[string]int
}

// take must be followed by release, unless it fails.
func (q *quota) take(key string, limit int, what string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.held[key] >= limit {
		err := social.Errorf(social.CodeRateLimited, "%d %s are open, which is the most allowed; close one first", limit, what)
		err.RetryAfter = quotaRetryAfter
		return err
	}
	if q.held == nil {
		q.held = map[string]int{}
	}
	q.held[key]++
	return nil
}

func (q *quota) release(key string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.held[key]--; q.held[key] == 0 {
		delete(q.held, key)
	}
}
