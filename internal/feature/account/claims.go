package account

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/text/unicode/norm"

	"github.com/feedline/feedline/internal/social"
)

// Claim is a condition on a token: the claim with this name must hold one of the values.
type Claim struct {
	Name   string // may be a path, such as realm_access.roles
	Values []string
	Words  bool // whether a string counts as a list of words, which is how OAuth writes scopes
}

// heldBy reports whether the claim, a string or a list of them, holds one of the values.
func (c Claim) heldBy(claims jwt.MapClaims) bool {
	wanted := func(value string) bool { return value != "" && slices.Contains(c.Values, value) }
	switch claim := findClaim(claims, c.Name).(type) {
	case string:
		return wanted(claim) || (c.Words && slices.ContainsFunc(strings.Fields(claim), wanted))
	case []any:
		return slices.ContainsFunc(claim, func(item any) bool { word, _ := item.(string); return wanted(word) })
	default:
		return false
	}
}

// compare describes, for the log, what is wanted and what a token has.
func (c Claim) compare(claims jwt.MapClaims) string {
	found, _ := json.Marshal(findClaim(claims, c.Name)) // It was parsed from JSON, so this cannot fail.
	return fmt.Sprintf("want %s in the claim %s, which is %s", strings.Join(c.Values, " or "), c.Name, found)
}

// serviceRule says which tokens are a service's. One without values accepts none.
type serviceRule struct {
	claim   Claim
	clients []string // if there are any, the token must also have been issued to one of them
}

func (r serviceRule) heldBy(claims jwt.MapClaims) bool {
	return r.claim.heldBy(claims) && (len(r.clients) == 0 || slices.Contains(r.clients, clientID(claims)))
}

// compare describes, for the log, why a token is not a service's.
func (r serviceRule) compare(claims jwt.MapClaims) string {
	switch {
	case len(r.claim.Values) == 0:
		return "the issuer's tokens are never a service's until FEEDLINE_OIDC_SERVICE_CLIENTS or FEEDLINE_OIDC_SERVICE_VALUE is set"
	case r.claim.heldBy(claims):
		return fmt.Sprintf("its client %q is not in FEEDLINE_OIDC_SERVICE_CLIENTS", clientID(claims))
	}
	return r.claim.compare(claims)
}

// clientID returns the client to which a token was issued. OpenID Connect names it in azp, RFC 9068 and
// Cognito in client_id, Okta in cid, and Entra's first version of tokens in appid.
func clientID(claims jwt.MapClaims) string {
	return cmp.Or(textClaim(claims, "azp"), textClaim(claims, "client_id"), textClaim(claims, "cid"), textClaim(claims, "appid"))
}

// findClaim follows a path of names joined by dots. A name may hold dots itself, as a URL does.
func findClaim(claims map[string]any, path string) any {
	if claim, ok := claims[path]; ok {
		return claim
	}
	for name, claim := range claims {
		inner, isObject := claim.(map[string]any)
		if rest, ok := strings.CutPrefix(path, name+"."); ok && isObject {
			if found := findClaim(inner, rest); found != nil {
				return found
			}
		}
	}
	return nil
}

func textClaim(claims jwt.MapClaims, name string) string {
	text, _ := findClaim(claims, name).(string)
	return text
}

// isForMachine reports whether an issuer gave the token to a client for itself, with no person behind it.
func isForMachine(claims jwt.MapClaims) bool {
	subject := textClaim(claims, "sub")
	return (subject != "" && subject == textClaim(claims, "client_id")) || // RFC 9068, and Cognito
		strings.HasSuffix(subject, "@clients") || // Auth0
		claims["idtyp"] == "app" || (claims["azpacr"] != nil && claims["scp"] == nil) || // Entra
		strings.EqualFold(textClaim(claims, "preferred_username"), "service-account-"+textClaim(claims, "azp")) // Keycloak
}

var emailAddress = regexp.MustCompile(`[^\s@]@[^\s@]+\.[^\s@]`)

// suggestedProfile returns the handle and name that a token suggests for a new user. It leaves out email
// addresses, which some issuers put in these claims, because profiles are public.
func suggestedProfile(claims jwt.MapClaims) social.Profile {
	public := func(name string) string {
		if text := textClaim(claims, name); !emailAddress.MatchString(norm.NFKC.String(text)) {
			return text
		}
		return ""
	}
	return social.Profile{Handle: public("preferred_username"), Name: public("name")}
}
