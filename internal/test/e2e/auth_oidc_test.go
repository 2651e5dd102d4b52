package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

type issuerKey struct {
	id      string
	private *rsa.PrivateKey
}

func newIssuerKey(t *testing.T) issuerKey {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	return issuerKey{rand.Text(), private}
}

// loopbackIssuer publishes OpenID Connect discovery and one key. Without a key it is down.
type loopbackIssuer struct {
	*httptest.Server
	key atomic.Pointer[issuerKey]
}

func newLoopbackIssuer(t *testing.T) *loopbackIssuer {
	issuer := &loopbackIssuer{}
	issuer.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch key := issuer.key.Load(); {
		case key == nil:
			w.WriteHeader(http.StatusBadGateway)
		case r.URL.Path == "/.well-known/openid-configuration":
			_ = json.NewEncoder(w).Encode(apptest.Vars{
				"issuer": issuer.URL, "jwks_uri": issuer.URL + "/keys", "id_token_signing_alg_values_supported": []string{"RS256", "HS256", "none"},
			})
		default:
			modulus := base64.RawURLEncoding.EncodeToString(key.private.N.Bytes())
			_ = json.NewEncoder(w).Encode(apptest.Vars{"keys": []apptest.Vars{{"kty": "RSA", "alg": "RS256", "kid": key.id, "n": modulus, "e": "AQAB"}}})
		}
	}))
	t.Cleanup(issuer.Close)
	return issuer
}

func (i *loopbackIssuer) claims(changes jwt.MapClaims) jwt.MapClaims {
	claims := jwt.MapClaims{"iss": i.URL, "aud": "feedline", "sub": "ada", "exp": unixIn(time.Hour), "jti": rand.Text()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	return claims
}

func (i *loopbackIssuer) sign(t *testing.T, key issuerKey, changes jwt.MapClaims) string {
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, i.claims(changes))
	token.Header["kid"] = key.id
	text, err := token.SignedString(key.private)
	require.NoError(t, err)
	return text
}

func TestAuthOIDC(t *testing.T) {
	t.Parallel()
	issuer, first, second := newLoopbackIssuer(t), newIssuerKey(t), newIssuerKey(t)
	s := apptest.Start(t, "--no-workers", "--oidc-issuer", issuer.URL, "--oidc-audience", "feedline")
	who := func(key issuerKey, changes jwt.MapClaims) string {
		return whoIs(s.WithToken(issuer.sign(t, key, changes)))
	}

	assert.Equal(t, "UNAVAILABLE", who(first, nil), "the server starts while the issuer is down")
	issuer.key.Store(&first)
	ada := who(first, jwt.MapClaims{"preferred_username": "ada.l"})
	assert.Equal(t, ada, s.Anonymous().Must(`{ user(handle: "ada.l") { id } }`).Get("user.id").String())
	assert.Equal(t, ada, who(first, jwt.MapClaims{"aud": []string{"billing", "feedline"}}))
	assert.Equal(t, ada, s.User("ada").ID, "HS256 tokens name the same users")
	withScope := s.WithToken(issuer.sign(t, first, jwt.MapClaims{"scope": "feedline:service"}))
	assert.Equal(t, ada, whoIs(withScope), "a user who asks the issuer for the service scope is still that user")
	assert.Equal(t, "FORBIDDEN", withScope.Do(`{ user(externalId: "ada") { id } }`).Code())

	for name, token := range map[string]string{
		"another issuer":       issuer.sign(t, first, jwt.MapClaims{"iss": issuer.URL + "/other"}),
		"another audience":     issuer.sign(t, first, jwt.MapClaims{"aud": "billing"}),
		"no audience":          issuer.sign(t, first, jwt.MapClaims{"aud": nil}),
		"expired":              issuer.sign(t, first, jwt.MapClaims{"exp": unixIn(-time.Second)}),
		"without exp":          issuer.sign(t, first, jwt.MapClaims{"exp": nil}),
		"not yet valid":        issuer.sign(t, first, jwt.MapClaims{"nbf": unixIn(time.Hour)}),
		"unknown key":          issuer.sign(t, second, nil),
		"another key, same id": issuer.sign(t, issuerKey{first.id, second.private}, nil),
		"unsigned":             signedToken(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, issuer.claims(nil)),
		"public key as secret": signedToken(t, jwt.SigningMethodHS256, x509.MarshalPKCS1PublicKey(&first.private.PublicKey), issuer.claims(nil)),
	} {
		assert.Equal(t, "UNAUTHENTICATED", whoIs(s.WithToken(token)), name)
	}

	issuer.key.Store(&second)
	apptest.Eventually(t, "the new key is accepted", func() bool { return who(second, nil) == ada })
	assert.Equal(t, "UNAUTHENTICATED", who(first, nil), "the old key is withdrawn")

	issuer.key.Store(nil)
	assert.Equal(t, ada, who(second, nil), "known keys work while the issuer is down")
}
