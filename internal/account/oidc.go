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
	verifier         atomic.Pointer[oidc.IDTokenVerifier]
}

func newOIDCVerifier(issuer, audience string) *oidcVerifier {
	return &oidcVerifier{issuer: issuer, audience: audience}
}

func (o *oidcVerifier) verify(ctx context.Context, token string) error {
	if err := o.discover(ctx); err != nil {
		return issuerUnavailable(err)
	}
	_, err := o.verifier.Load().Verify(ctx, token)
	if err == nil {
		return nil
	}
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return badToken("has expired")
	}
	// go-oidc gives this failure no type of its own.
	if strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys") {
		return issuerUnavailable(err)
	}
	return badToken("is not signed by the configured issuer for this audience")
}

func (o *oidcVerifier) discover(ctx context.Context) error {
	if o.verifier.Load() != nil {
		return nil
	}
	_, err, _ := o.discovery.Do("", func() (any, error) {
		ctx := oidc.ClientContext(context.WithoutCancel(ctx), &http.Client{Timeout: issuerTimeout})
		provider, err := oidc.NewProvider(ctx, o.issuer)
		if err == nil {
			o.verifier.Store(provider.Verifier(&oidc.Config{ClientID: o.audience}))
		}
		return nil, err
	})
	return err
}

func issuerUnavailable(cause error) error {
	return &social.Error{Code: social.CodeUnavailable, Message: "the sign-in provider cannot be reached; try again shortly", Cause: cause}
}
