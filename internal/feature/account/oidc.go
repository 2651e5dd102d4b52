package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"

	"github.com/feedline/feedline/internal/social"
)

// Issuer is an OpenID Connect issuer, and how to read its tokens.
type Issuer struct {
	URL      string // empty to accept none
	Audience Claim  // what makes a token one for Feedline
	IDClaim  string // the claim that holds the user's external id

	// A token is a service's if ServiceClaim holds ServiceValue, and it was issued to one of ServiceClients.
	// Either of those two may be empty, but with both empty no token is a service's.
	ServiceClaim, ServiceValue string
	ServiceClients             []string
}

// serviceRule has no default that works by itself, because some issuers give any scope to a user who asks for it.
func (i Issuer) serviceRule() serviceRule {
	if i.ServiceValue == "" && len(i.ServiceClients) == 0 {
		return serviceRule{}
	}
	return serviceRule{
		claim:   Claim{Name: i.ServiceClaim, Values: []string{cmp.Or(i.ServiceValue, serviceScope)}, Words: true},
		clients: i.ServiceClients,
	}
}

// oidcVerifier checks tokens against an issuer's keys. It does not contact the issuer until the first token
// arrives, so that the server can start while the issuer is down.
type oidcVerifier struct {
	issuer    Issuer
	transport *pacedTransport
	discovery singleflight.Group
	keys      atomic.Pointer[issuerKeys]
}

// issuerKeys is a verifier, which holds the keys that it has fetched.
type issuerKeys struct {
	provider *oidc.Provider
	verifier *oidc.IDTokenVerifier
	askedAt  time.Time
}

func newOIDCVerifier(issuer Issuer) *oidcVerifier {
	return &oidcVerifier{issuer: issuer, transport: &pacedTransport{now: time.Now}}
}

// verify checks a token, whose claims have been parsed but are not yet trusted.
func (o *oidcVerifier) verify(ctx context.Context, token string, claims jwt.MapClaims) error {
	if err := o.discover(ctx); err != nil {
		return issuerUnavailable(err)
	}
	const why = "is not signed by the configured issuer for this audience"
	err, audience := o.check(ctx, token), o.issuer.Audience
	switch _, expired := errors.AsType[*oidc.TokenExpiredError](err); {
	case err == nil && audience.heldBy(claims):
		return nil
	case err == nil:
		return refuse(why, "the token is for another audience", audience.compare(claims))
	case expired:
		return badToken("has expired")
	case failedToFetchKeys(err):
		return issuerUnavailable(err)
	case textClaim(claims, "iss") != o.issuer.URL:
		return refuse(why, "the token is from another issuer", fmt.Sprintf("want %s, and iss is %s", o.issuer.URL, textClaim(claims, "iss")))
	default:
		return refuse(why, "the token does not fit the issuer's keys, or is not valid yet", err.Error())
	}
}

// check verifies a token, and first fetches the keys again if they are old. go-oidc fetches them only for a token
// that none of them fits, so by itself it would go on trusting a key that the issuer has withdrawn.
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
		// The issuer is down, so the old keys are used for another recheckAfter.
		o.keys.CompareAndSwap(held, &issuerKeys{held.provider, held.verifier, time.Now()})
	}
	_, err := held.verifier.Verify(ctx, token)
	return err
}

// newKeys leaves the audience to verify, because go-oidc looks only in aud.
func (o *oidcVerifier) newKeys(ctx context.Context, provider *oidc.Provider) *issuerKeys {
	return &issuerKeys{provider, provider.VerifierContext(o.context(ctx), &oidc.Config{SkipClientIDCheck: true}), time.Now()}
}

func (o *oidcVerifier) discover(ctx context.Context) error {
	if o.keys.Load() != nil {
		return nil
	}
	_, err, _ := o.discovery.Do("", func() (any, error) {
		provider, err := oidc.NewProvider(o.context(ctx), o.issuer.URL)
		if err == nil {
			o.keys.Store(o.newKeys(ctx, provider))
		}
		return nil, err
	})
	return err
}

func (o *oidcVerifier) context(ctx context.Context) context.Context {
	return oidc.ClientContext(context.WithoutCancel(ctx), &http.Client{Transport: o.transport})
}

// failedToFetchKeys reads the message, because go-oidc gives this failure no type of its own.
func failedToFetchKeys(err error) bool {
	return strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys")
}

func issuerUnavailable(cause error) error {
	return &social.Error{
		Code: social.CodeUnavailable, Message: "the sign-in provider cannot be reached; try again shortly",
		Cause: newRefusal("the issuer's keys cannot be fetched", cause.Error()),
	}
}
