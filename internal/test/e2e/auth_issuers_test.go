package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/test/apptest"
)

// Each case has the settings that docs/authentication.md gives, and the claims that the provider documents.
func TestAuthTokensOfRealIssuers(t *testing.T) {
	t.Parallel()
	issuer, key, storage := newLoopbackIssuer(t), newIssuerKey(t), apptest.NewStorage(t)
	issuer.key.Store(&key)
	type claims = jwt.MapClaims
	for name, c := range map[string]struct {
		flags                  string
		user, service, machine claims
	}{
		"Auth0": {
			"--oidc-audience=feedline --oidc-service-clients=backend",
			claims{"sub": "auth0|1", "azp": "app", "scope": "feedline:service", "name": "ada@example.com", "aud": []string{"feedline", "userinfo"}},
			claims{"sub": "backend@clients", "azp": "backend", "scope": "read feedline:service"},
			claims{"sub": "backend@clients", "azp": "backend", "scope": "read"},
		},
		"Cognito": {
			"--oidc-audience=app,backend --oidc-audience-claim=client_id --oidc-service-value=feedline/service",
			claims{"sub": "cognito-1", "aud": nil, "client_id": "app", "scope": "feedline:service"},
			claims{"sub": "backend", "aud": nil, "client_id": "backend", "scope": "feedline/service"},
			claims{"sub": "backend", "aud": nil, "client_id": "backend", "scope": "feedline/services"},
		},
		"Entra": {
			"--oidc-audience=feedline --oidc-service-claim=roles --oidc-service-value=Feedline.Service",
			claims{"sub": "entra-1", "azpacr": "0", "scp": "Feedline.Service", "preferred_username": "ada@example.com", "name": "Ada <ada＠example.com>"},
			claims{"sub": "principal", "azpacr": "1", "roles": []string{"Feedline.Service"}},
			claims{"sub": "principal", "azpacr": "1"},
		},
		"Keycloak": {
			"--oidc-audience=feedline --oidc-service-claim=realm_access.roles --oidc-service-value=feedline:service",
			claims{"sub": "keycloak-1", "azp": "app", "realm_access": claims{"roles": []string{"offline_access"}}},
			claims{"sub": "account", "azp": "Backend", "realm_access": claims{"roles": []string{"feedline:service"}}},
			claims{"sub": "account", "azp": "Backend", "preferred_username": "service-account-backend"},
		},
		"a claim named by a URL": {
			"--oidc-audience=feedline --oidc-service-claim=https://example.com/scp --oidc-service-value=feedline:service",
			claims{"sub": "other-1"},
			claims{"sub": "robot", "https://example.com/scp": "feedline:service"},
			claims{"sub": "robot", "client_id": "robot", "scope": "feedline:service"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := storage.Start(t, append(strings.Fields(c.flags), "--no-workers", "--oidc-issuer", issuer.URL)...)
			with := func(changes claims) *apptest.Client { return s.WithToken(issuer.sign(t, key, changes)) }
			const asService = `query($id: String) { user(externalId: $id) { id } }`
			id, users := apptest.Vars{"id": c.user["sub"]}, s.Count(t, `users`)

			viewer := with(c.user).Must(`{ viewer { id handle name } }`)
			assert.NotContains(t, viewer.Raw, "example.com")
			assert.Equal(t, "FORBIDDEN", with(c.user).Do(asService, id).Code())
			assert.Equal(t, viewer.Get("viewer.id").String(), with(c.service).Must(asService, id).Get("user.id").String())
			s.Service().Must(asService, id)
			assert.Equal(t, "UNAUTHENTICATED", whoIs(with(c.machine)))
			assert.Equal(t, "UNAUTHENTICATED", whoIs(with(claims{"aud": "not feedline", "client_id": "not app"})))
			assert.Equal(t, users+1, s.Count(t, `users`))
		})
	}
}

func TestAuthTheOperatorChoosesTheIDClaim(t *testing.T) {
	t.Parallel()
	issuer, key := newLoopbackIssuer(t), newIssuerKey(t)
	issuer.key.Store(&key)
	s := apptest.Start(t, "--no-workers", "--oidc-issuer", issuer.URL, "--oidc-audience=feedline", "--oidc-id-claim=oid")
	who := func(claims jwt.MapClaims) string { return whoIs(s.WithToken(issuer.sign(t, key, claims))) }

	ada := who(jwt.MapClaims{"oid": "ada", "sub": "in the web app"})
	assert.Equal(t, ada, who(jwt.MapClaims{"oid": "ada", "sub": "in the phone app"}))
	assert.Equal(t, ada, s.User("ada").ID, "HS256 tokens go on using sub")
	assert.Equal(t, "UNAUTHENTICATED", who(jwt.MapClaims{"sub": "ada"}), "sub does not stand in for the chosen claim")
	assert.Equal(t, 1, s.Count(t, `users`))
}

func TestAuthAMachineMayBeAUserThatExists(t *testing.T) {
	t.Parallel()
	issuer, key := newLoopbackIssuer(t), newIssuerKey(t)
	issuer.key.Store(&key)
	s := apptest.Start(t, "--no-workers", "--oidc-issuer", issuer.URL, "--oidc-audience", "feedline")
	bot := s.User("bot@clients")
	assert.Equal(t, bot.ID, whoIs(s.WithToken(issuer.sign(t, key, jwt.MapClaims{"sub": "bot@clients"}))))
	named := s.WithToken(issuer.sign(t, key, jwt.MapClaims{"name": "Ada @ home. Mostly"}))
	assert.Equal(t, "Ada @ home. Mostly", named.Must(`{ viewer { name } }`).Get("viewer.name").String())
}

func TestAuthLogsWhyATokenWasRefused(t *testing.T) {
	t.Parallel()
	issuer, key := newLoopbackIssuer(t), newIssuerKey(t)
	issuer.key.Store(&key)
	s := apptest.Start(t, "--no-workers", "--log-level=debug", "--oidc-issuer", issuer.URL, "--oidc-audience", "feedline")
	for reason, token := range map[string]string{
		"want feedline in the claim aud, which is null": issuer.sign(t, key, jwt.MapClaims{"aud": nil}),
		"and iss is " + issuer.URL + "/":                issuer.sign(t, key, jwt.MapClaims{"iss": issuer.URL + "/"}),
		"has expired":                                   issuer.sign(t, key, jwt.MapClaims{"exp": unixIn(-time.Minute)}),
		"does not fit the issuer's keys":                issuer.sign(t, newIssuerKey(t), nil),
		"until FEEDLINE_OIDC_SERVICE_CLIENTS":           issuer.sign(t, key, jwt.MapClaims{"sub": "a@clients"}),
		"has a wrong signature":                         signedToken(t, jwt.SigningMethodHS256, []byte("another"), issuer.claims(nil)),
		"is unknown or has been revoked":                "fl_1_SECRETOFASESSION",
	} {
		for range 10 {
			assert.Equal(t, "UNAUTHENTICATED", whoIs(s.WithToken(token)))
		}
		assert.NotContains(t, s.WithToken(token).Do(`{ viewer { id } }`).Raw, "want ", "the settings are not the client's business")
		logged := 0
		for line := range strings.Lines(s.Log()) {
			if strings.Contains(line, "refused a token") && strings.Contains(line, reason) {
				logged++
			}
		}
		assert.Equal(t, 1, logged, reason)
		for part := range strings.SplitSeq(token, ".") {
			assert.NotContains(t, s.Log(), part)
		}
	}
}
