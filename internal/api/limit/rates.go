package limit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

// An operation counts once more for every costPerOperation of its cost.
const costPerOperation = 1_000

const exportsPerMinute = 3

// Rates decides what counts against each of the limits per minute. Its methods fail with RATE_LIMITED.
type Rates struct {
	settings Settings
	counter  *Counter
}

// Charge counts n operations against the client. A service is the operator's own backend, so it has no limit.
func (r *Rates) Charge(ctx context.Context, client Client, n int64) error {
	if client.Caller.Service || client.Caller.StandIn || n == 0 {
		return nil
	}
	limit := r.settings.RateLimitAddress
	if client.Caller.UserID != 0 {
		limit = r.settings.RateLimitUser
	}
	return r.take(ctx, client.key(), n, limit, "requests")
}

// ChargeExtra counts what a parsed operation weighs beyond the one that Charge has counted for it. It
// looks at every root field, so that aliases and batches give no extra guesses at a password.
func (r *Rates) ChargeExtra(ctx context.Context, client Client, op *query.Operation) error {
	extra := op.Cost / costPerOperation
	if op.Type == ast.Mutation {
		for i, root := range op.RootFields {
			if err := r.chargePassword(ctx, client, root, op.Variables); err != nil {
				return err
			}
			if i > 0 {
				extra++
			}
		}
	}
	return r.Charge(ctx, client, extra)
}

// ChargeExport counts an export against a user. A service has no limit.
func (r *Rates) ChargeExport(ctx context.Context, client Client) error {
	if client.Caller.Service {
		return nil
	}
	return r.take(ctx, "exports:"+client.key(), 1, exportsPerMinute, "exports")
}

func (r *Rates) chargePassword(ctx context.Context, client Client, root *ast.Field, variables map[string]any) error {
	var account string
	switch root.Name {
	case "signUp":
	case "signIn":
		// Guesses are counted for each address, so that a stranger cannot lock the owner out. The handle is
		// hashed because it is unchecked text, and is sometimes a password typed into the wrong box.
		handle, _ := root.ArgumentMap(variables)["handle"].(string)
		sum := sha256.Sum256([]byte(social.HandleKey(handle)))
		account = client.Network() + ":" + hex.EncodeToString(sum[:12])
	case "changePassword":
		account = client.key()
	default:
		return nil
	}
	err := r.take(ctx, "passwords:"+client.Network(), 1, r.settings.RateLimitPasswords, "sign-ins and sign-ups from this address")
	if err != nil || account == "" {
		return err
	}
	return r.take(ctx, "guesses:"+account, 1, r.settings.RateLimitGuesses, "attempts at this account's password")
}

func (r *Rates) take(ctx context.Context, key string, n, limit int64, what string) error {
	if r.settings.RateLimit == "off" {
		return nil
	}
	if wait := r.counter.Take(ctx, key, n, limit); wait > 0 {
		return errLimited(wait, "too many %s; try again in %.0f s", what, math.Ceil(wait.Seconds()))
	}
	return nil
}

func errLimited(retryAfter time.Duration, format string, args ...any) error {
	return &social.Error{Code: social.CodeRateLimited, Message: fmt.Sprintf(format, args...), RetryAfter: retryAfter}
}
