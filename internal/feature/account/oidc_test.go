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

// testIssuer is an issuer on loopback, and a verifier for it whose clock stands still.
type testIssuer struct {
	t         *testing.T
	url       string
	published atomic.Pointer[[]map[string]string] // nil while the issuer is down
	fetches   atomic.Int64
	now       time.Time
	verifier  *oidcVerifier
}

func newTestIssuer(t *testing.T) *testIssuer {
	i := &testIssuer{t: t, now: time.Now()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.fetches.Add(1)
		keys, url := i.published.Load(), "http://"+r.Host
		if keys == nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		// One document serves as the discovery and as the key set.
		_ = json.NewEncoder(w).Encode(map[string]any{
			"issuer": url, "jwks_uri": url, "id_token_signing_alg_values_supported": []string{"EdDSA"}, "keys": keys,
		})
	}))
	t.Cleanup(server.Close)
	i.url, i.verifier = server.URL, newOIDCVerifier(Issuer{URL: server.URL, Audience: Claim{Name: "aud", Values: []string{"feedline"}}})
	i.verifier.transport.now = func() time.Time { return i.now }
	return i
}

func (i *testIssuer) claims() jwt.MapClaims {
	return jwt.MapClaims{"iss": i.url, "aud": "feedline", "exp": time.Now().Add(time.Hour).Unix()}
}

func (i *testIssuer) newKey() (jwk map[string]string, token string) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(i.t, err)
	token, err = jwt.NewWithClaims(jwt.SigningMethodEdDSA, i.claims()).SignedString(private)
	require.NoError(i.t, err)
	return map[string]string{"kty": "OKP", "crv": "Ed25519", "x": base64.RawURLEncoding.EncodeToString(public)}, token
}

func (i *testIssuer) verify(token string) error {
	return i.verifier.verify(i.t.Context(), token, i.claims())
}

func TestBadTokensFetchTheKeysSeldom(t *testing.T) {
	t.Parallel()
	i := newTestIssuer(t)
	oldKey, oldToken := i.newKey()
	nextKey, nextToken := i.newKey()
	flood := func(want social.Code) {
		for range 50 {
			_, forged := i.newKey()
			require.Equal(t, want, social.CodeOf(i.verify(forged)))
		}
	}
	// go-oidc may still hand out its previous fetch for a moment.
	accepts := func(token string) {
		require.Eventually(t, func() bool { return i.verify(token) == nil }, 10*time.Second, time.Millisecond)
	}

	flood(social.CodeUnavailable)
	assert.EqualValues(t, fetchBurst, i.fetches.Swap(0), "discovery, while the issuer is down")

	i.published.Store(&[]map[string]string{oldKey})
	i.now = i.now.Add(fetchInterval)
	flood(social.CodeUnauthenticated)
	require.NoError(t, i.verify(oldToken))
	assert.LessOrEqual(t, i.fetches.Swap(0), int64(1+fetchBurst))

	i.published.Store(&[]map[string]string{nextKey})
	i.now = i.now.Add(fetchInterval)
	flood(social.CodeUnauthenticated)
	accepts(nextToken)
	assert.EqualValues(t, 1, i.fetches.Load(), "a rotation gets through a flood within one interval")
}

// An issuer publishes its next key ahead of use, so no token has a key that the verifier lacks.
func TestWithdrawnKeyStopsWorking(t *testing.T) {
	t.Parallel()
	i := newTestIssuer(t)
	oldKey, oldToken := i.newKey()
	nextKey, nextToken := i.newKey()
	age := func() { i.verifier.keys.Load().askedAt = time.Now().Add(-recheckAfter) }

	i.published.Store(&[]map[string]string{oldKey, nextKey})
	require.NoError(t, i.verify(oldToken))

	i.published.Store(nil)
	age()
	require.NoError(t, i.verify(oldToken), "known keys outlast an outage")

	i.published.Store(&[]map[string]string{nextKey})
	age()
	for range 2 {
		err := i.verify(oldToken)
		require.Error(t, err)
		assert.Equal(t, social.CodeUnauthenticated, social.CodeOf(err))
		require.NoError(t, i.verify(nextToken))
	}
}
