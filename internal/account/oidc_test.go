package account

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
)

// An issuer publishes its next key ahead of use, so no token has a key that the verifier lacks.
func TestWithdrawnKeyStopsWorking(t *testing.T) {
	t.Parallel()
	var published atomic.Pointer[[]map[string]string] // nil while the issuer is down
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys, url := published.Load(), "http://"+r.Host
		if keys == nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		// One document serves as the discovery and as the key set.
		_ = json.NewEncoder(w).Encode(map[string]any{
			"issuer": url, "jwks_uri": url, "id_token_signing_alg_values_supported": []string{"EdDSA"}, "keys": keys,
		})
	}))
	defer issuer.Close()
	newKey := func() (jwk map[string]string, token string) {
		public, private, err := ed25519.GenerateKey(nil)
		require.NoError(t, err)
		claims := jwt.MapClaims{"iss": issuer.URL, "aud": "feedline", "exp": time.Now().Add(time.Hour).Unix()}
		token, err = jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(private)
		require.NoError(t, err)
		return map[string]string{"kty": "OKP", "crv": "Ed25519", "x": base64.RawURLEncoding.EncodeToString(public)}, token
	}
	oldKey, oldToken := newKey()
	nextKey, nextToken := newKey()
	o := newOIDCVerifier(issuer.URL, "feedline")
	age := func() { o.keys.Load().askedAt = time.Now().Add(-recheckAfter) }

	published.Store(&[]map[string]string{oldKey, nextKey})
	require.NoError(t, o.verify(t.Context(), oldToken))

	published.Store(nil)
	age()
	require.NoError(t, o.verify(t.Context(), oldToken), "known keys outlast an outage")

	published.Store(&[]map[string]string{nextKey})
	age()
	for range 2 {
		err := o.verify(t.Context(), oldToken)
		require.Error(t, err)
		assert.Equal(t, social.CodeUnauthenticated, social.CodeOf(err))
		require.NoError(t, o.verify(t.Context(), nextToken))
	}
}
