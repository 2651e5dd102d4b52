package cli

import (
	"errors"
	"strings"

	"github.com/feedline/feedline/internal/feature/account"
)

// identityFlags are the flags of serve that say who may sign up, and which tokens are accepted.
type identityFlags struct {
	SignUp      string `name:"signup" env:"FEEDLINE_SIGNUP" default:"" enum:",on,off" placeholder:"on|off" help:"Whether anyone may sign up with a password. Default: on, but off once a JWT secret or an OIDC issuer is set."`
	JWTAudience string `name:"jwt-audience" env:"FEEDLINE_JWT_AUDIENCE" default:"feedline" help:"What the aud claim of an HS256 token must hold, if the token has one. Separate alternatives with commas."`

	OIDCIssuer        string `name:"oidc-issuer" env:"FEEDLINE_OIDC_ISSUER" placeholder:"URL" help:"Accept tokens signed by this OpenID Connect issuer."`
	OIDCAudience      string `name:"oidc-audience" env:"FEEDLINE_OIDC_AUDIENCE" placeholder:"AUDIENCE" help:"What the audience claim of the issuer's tokens must hold. Separate alternatives with commas."`
	OIDCAudienceClaim string `name:"oidc-audience-claim" env:"FEEDLINE_OIDC_AUDIENCE_CLAIM" default:"aud" help:"The claim that holds the audience, such as client_id for Cognito."`
	OIDCIDClaim       string `name:"oidc-id-claim" env:"FEEDLINE_OIDC_ID_CLAIM" default:"sub" help:"The claim that holds the user's external id, such as oid for Entra."`

	OIDCServiceClients string `name:"oidc-service-clients" env:"FEEDLINE_OIDC_SERVICE_CLIENTS" placeholder:"CLIENT_ID" help:"The issuer's clients whose tokens may be service tokens, separated by commas. With neither this nor --oidc-service-value, none is."`
	OIDCServiceClaim   string `name:"oidc-service-claim" env:"FEEDLINE_OIDC_SERVICE_CLAIM" default:"scope" help:"The claim that marks one of the issuer's tokens as a service's, such as scp, roles or realm_access.roles."`
	OIDCServiceValue   string `name:"oidc-service-value" env:"FEEDLINE_OIDC_SERVICE_VALUE" placeholder:"VALUE" help:"What that claim must hold. Default: feedline:service, if --oidc-service-clients is set."`
}

func (f identityFlags) check() error {
	switch {
	case (f.OIDCIssuer == "") != (f.OIDCAudience == ""):
		return errors.New("FEEDLINE_OIDC_ISSUER and FEEDLINE_OIDC_AUDIENCE go together; set both")
	case f.OIDCServiceClaim != "scope" && f.OIDCServiceValue == "" && f.OIDCServiceClients == "":
		return errors.New("FEEDLINE_OIDC_SERVICE_CLAIM needs FEEDLINE_OIDC_SERVICE_VALUE or FEEDLINE_OIDC_SERVICE_CLIENTS; set one of them")
	}
	return nil
}

func (a *App) accountOptions(s ServeSettings) account.Options {
	f := s.Identity
	hasOwnSignIn := f.OIDCIssuer != "" || (a.settings.JWTSecret != "" && !s.secretIsGenerated)
	return account.Options{
		SignUp:    f.SignUp == "on" || (f.SignUp == "" && !hasOwnSignIn),
		JWTSecret: a.settings.JWTSecret, JWTAudiences: alternatives(f.JWTAudience),
		Issuer: account.Issuer{
			URL:          f.OIDCIssuer,
			Audience:     account.Claim{Name: f.OIDCAudienceClaim, Values: alternatives(f.OIDCAudience)},
			IDClaim:      f.OIDCIDClaim,
			ServiceClaim: f.OIDCServiceClaim, ServiceValue: f.OIDCServiceValue, ServiceClients: alternatives(f.OIDCServiceClients),
		},
		Log: a.log,
	}
}

// alternatives splits a setting at its commas. The whole setting is one more alternative, because it may be
// a single value that has a comma in it.
func alternatives(setting string) (values []string) {
	for value := range strings.SplitSeq(setting, ",") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	if strings.Contains(setting, ",") {
		values = append(values, setting)
	}
	return values
}
