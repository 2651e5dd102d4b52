package account

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"

	"github.com/feedline/feedline/internal/social"
)

const issuerTimeout = 5 * time.Second

// oidcVerifier checks tokens against an issuer's keys. It first asks the issuer when a token comes,
// so that the server starts while the issuer is away.
type oidcVerifier struct {
	issuer, audience string
	discovery        singleflight.Group
	keys             atomic.Pointer[issuerKeys]
}

// issuerKeys is a verifier, which holds the keys that it has fetched.
type issuerKeys struct {
	provider *oidc.Provider
	verifier *oidc.IDTokenVerifier
	askedAt  time.Time
}

func newOIDCVerifier(issuer, audience string) *oidcVerifier {
	return &oidcVerifier{issuer: issuer, audience: audience}
}

func (o *oidcVerifier) verify(ctx context.Context, token string) error {
	if err := o.discover(ctx); err != nil {
		return issuerUnavailable(err)
	}
	err := o.check(ctx, token)
	if err == nil {
		return nil
	}
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return badToken("has expired")
	}
	if failedToFetchKeys(err) {
		return issuerUnavailable(err)
	}
	return badToken("is not signed by the configured issuer for this audience")
}

// check starts afresh once the keys are old. go-oidc fetches them again only for a token that none
// of them fits, so by itself it would go on trusting a key that the issuer has withdrawn.
func (o *oidcVerifier) check(ctx context.Context, token string) error {
	held := o.keys.Load()
	if time.Since(held.askedAt) >= recheckAfter {
		fresh := o.newKeys(ctx, held.provider)
		_, err := fresh.verifier.Verify(ctx, token)
		if err == nil {
			o.keys.Store(fresh)
		}
		if err == nil || !failedToFetchKeys(err) || ctx.Err() != nil {
			return err
		}
		// The issuer is away, so the old keys get another term.
		o.keys.CompareAndSwap(held, &issuerKeys{held.provider, held.verifier, time.Now()})
	}
	_, err := held.verifier.Verify(ctx, token)
	return err
}

func (o *oidcVerifier) newKeys(ctx context.Context, provider *oidc.Provider) *issuerKeys {
	return &issuerKeys{provider, provider.VerifierContext(issuerContext(ctx), &oidc.Config{ClientID: o.audience}), time.Now()}
}

func (o *oidcVerifier) discover(ctx context.Context) error {
	if o.keys.Load() != nil {
		return nil
	}
	_, err, _ := o.discovery.Do("", func() (any, error) {
		provider, err := oidc.NewProvider(issuerContext(ctx), o.issuer)
		if err == nil {
			o.keys.Store(o.newKeys(ctx, provider))
		}
		return nil, err
	})
	return err
}

func issuerContext(ctx context.Context) context.Context {
	return oidc.ClientContext(context.WithoutCancel(ctx), &http.Client{Timeout: issuerTimeout})
}

// failedToFetchKeys reads the message, because go-oidc gives this failure no type of its own.
func failedToFetchKeys(err error) bool {
	return strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys")
}

func issuerUnavailable(cause error) error {
	return &social.Error{Code: social.CodeUnavailable, Message: "the sign-in provider cannot be reached; try again shortly", Cause: cause}
}
