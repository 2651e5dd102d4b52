package account

import (
	"context"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

const (
	// MinSecretBytes is the least length of the HS256 secret.
	MinSecretBytes = 32
	serviceScope   = "feedline:service"

	// A token's signature is checked again after this long, so that a withdrawn key stops working.
	recheckAfter     = 5 * time.Minute
	verifiedMaxBytes = 32 << 20
)

// IssueToken signs an HS256 token for the user with an external id, or for a service if that is empty.
func IssueToken(secret, externalID string, lifetime time.Duration) (string, error) {
	now := time.Now()
	// iat has a fraction, so that a token issued in the second of a deletion is known to be later.
	claims := jwt.MapClaims{"iat": float64(now.UnixMilli()) / 1000, "exp": now.Add(lifetime).Unix()}
	if externalID == "" {
		claims["scope"] = serviceScope
	} else {
		claims["sub"] = externalID
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
}

// verified is what a JWT with a good signature stands for.
type verified struct {
	caller    social.Caller
	issuedAt  social.Millis // zero if the token does not say
	checkedAt time.Time
}

// predates reports whether the token was issued before its user's tokens were last revoked.
func (v verified) predates(user *social.User) bool {
	return user.TokensValidFrom != 0 && v.issuedAt <= user.TokensValidFrom
}

type jwtVerifier struct {
	secret   []byte
	audience Claim         // what an HS256 token must hold, if it has an audience at all
	oidc     *oidcVerifier // nil without an issuer
	known    memory.Cache[string, verified]
}

func newJWTVerifier(opts Options) *jwtVerifier {
	v := &jwtVerifier{secret: []byte(opts.JWTSecret), known: memory.NewCache[string, verified](verifiedMaxBytes)}
	v.audience = Claim{Name: "aud", Values: opts.JWTAudiences}
	if opts.Issuer.URL != "" {
		v.oidc = newOIDCVerifier(opts.Issuer)
	}
	return v
}

// signedClaims are the claims of a token with a good signature.
type signedClaims struct {
	jwt.MapClaims
	// How to read the claims, which depends on who signed them.
	service    serviceRule
	idClaim    string
	fromIssuer bool
}

// claims checks a token's signature and times. The header's algorithm only chooses between the two
// verifiers: each accepts none but its own.
func (v *jwtVerifier) claims(ctx context.Context, token string) (signedClaims, error) {
	claims := signedClaims{MapClaims: jwt.MapClaims{}, idClaim: "sub"}
	claims.service.claim = Claim{Name: "scope", Values: []string{serviceScope}, Words: true}
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired())
	unverified, _, err := parser.ParseUnverified(token, claims.MapClaims)
	switch {
	case err != nil:
		return claims, badToken("is malformed")
	case unverified.Method != jwt.SigningMethodHS256 && v.oidc != nil:
		claims.service, claims.idClaim, claims.fromIssuer = v.oidc.issuer.serviceRule(), v.oidc.issuer.IDClaim, true
		return claims, v.oidc.verify(ctx, token, claims.MapClaims)
	case unverified.Method != jwt.SigningMethodHS256 || len(v.secret) == 0:
		return claims, badToken("is signed with an algorithm that this server does not accept")
	}
	_, err = parser.Parse(token, func(*jwt.Token) (any, error) { return v.secret, nil })
	switch {
	case err == nil && claims.MapClaims["aud"] != nil && !v.audience.heldBy(claims.MapClaims):
		return claims, refuse("is for another audience", "the HS256 token's audience is not in FEEDLINE_JWT_AUDIENCE", v.audience.compare(claims.MapClaims))
	case err == nil:
		return claims, nil
	case errors.Is(err, jwt.ErrTokenExpired):
		return claims, badToken("has expired")
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		return claims, badToken("has no exp claim, or is not valid yet")
	default:
		return claims, badToken("has a wrong signature")
	}
}

func (s *Service) authenticateJWT(ctx context.Context, token string) (social.Caller, error) {
	if v, ok := s.jwts.known.Get(token); ok && time.Since(v.checkedAt) < recheckAfter && time.Now().Before(v.caller.ExpiresAt) {
		if v.caller.Service {
			return v.caller, nil
		}
		user, err := s.store.User(ctx, v.caller.UserID)
		if err != nil {
			return social.Caller{}, err
		}
		if user != nil && !v.predates(user) {
			v.caller.Suspended = user.IsSuspended
			return v.caller, nil
		}
	}
	claims, err := s.jwts.claims(ctx, token)
	if err != nil {
		return social.Caller{}, err
	}
	v, err := s.identify(ctx, claims)
	if err != nil {
		return social.Caller{}, err
	}
	v.checkedAt = time.Now()
	s.jwts.known.Set(token, v, 100+len(token))
	return v.caller, nil
}

// identify finds the service or user that verified claims name. An unknown user is created.
func (s *Service) identify(ctx context.Context, signed signedClaims) (v verified, err error) {
	claims := signed.MapClaims
	expiry, err := claims.GetExpirationTime()
	if err != nil || expiry == nil {
		return v, badToken("has no exp claim")
	}
	v.caller.ExpiresAt = expiry.Time
	if v.caller.Service = signed.service.heldBy(claims); v.caller.Service {
		return v, nil
	}
	if seconds, ok := claims["iat"].(float64); ok {
		v.issuedAt = social.Millis(seconds * 1000)
	}
	externalID := textClaim(claims, signed.idClaim)
	user, err := s.findOrCheckExternalID(ctx, externalID)
	if err != nil && social.CodeOf(err) == social.CodeBadUserInput {
		return v, badToken("needs a string of 1 to 255 characters in its " + signed.idClaim + " claim")
	}

	revoked := badToken("was issued before its account was deleted or its password changed, or has no iat claim")
	if user == nil && err == nil {
		if signed.fromIssuer && isForMachine(claims) {
			return v, refuse("is a machine's, and lacks the claim that makes a service", "a machine's token is not a service token", signed.service.compare(claims))
		}
		err = s.store.Write(ctx, func(tx *postgres.Tx) error {
			var created bool
			if user, created, err = ensureUser(tx, externalID, suggestedProfile(claims)); !created {
				return err
			}
			if v.predates(user) {
				return revoked
			}
			return tx.Record(social.Event{Kind: social.EventUserCreated, Actor: user.Ref(), Subject: user.Ref()})
		})
	}
	if err != nil {
		return v, err
	}
	if v.predates(user) {
		return v, revoked
	}
	v.caller.UserID, v.caller.Suspended = user.ID, user.IsSuspended
	return v, nil
}
