package account

import (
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
	Name   string // or a path, such as realm_access.roles
	Values []string
	Words  bool // a string is a list of words, as OAuth writes scopes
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

// compare says for the log what is wanted, and what a token has.
func (c Claim) compare(claims jwt.MapClaims) string {
	found, _ := json.Marshal(findClaim(claims, c.Name)) // it was parsed from JSON
	return fmt.Sprintf("want %s in the claim %s, which is %s", strings.Join(c.Values, " or "), c.Name, found)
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
	text, _ := claims[name].(string)
	return text
}

// isForMachine reports whether an issuer gave the token to a client for itself, with no person behind it.
func isForMachine(claims jwt.MapClaims) bool {
	subject := textClaim(claims, "sub")
	return subject == textClaim(claims, "client_id") || // RFC 9068, and Cognito
		strings.HasSuffix(subject, "@clients") || // Auth0
		claims["idtyp"] == "app" || (claims["azpacr"] != nil && claims["scp"] == nil) || // Entra
		strings.EqualFold(textClaim(claims, "preferred_username"), "service-account-"+textClaim(claims, "azp")) // Keycloak
}

var emailAddress = regexp.MustCompile(`[^\s@]@[^\s@]+\.[^\s@]`)

// wishedProfile returns what a token suggests for a new user. Profiles are public, and some issuers
// fill these claims with the user's email address.
func wishedProfile(claims jwt.MapClaims) social.Profile {
	public := func(name string) string {
		if text := textClaim(claims, name); !emailAddress.MatchString(norm.NFKC.String(text)) {
			return text
		}
		return ""
	}
	return social.Profile{Handle: public("preferred_username"), Name: public("name")}
}
