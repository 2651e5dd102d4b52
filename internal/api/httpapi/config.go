package httpapi

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/feedline/feedline/internal/api/httpapi/ratelimit"
	"github.com/feedline/feedline/internal/social"
)

// Config is the endpoint's settings. The tags make them flags, and hold their defaults.
type Config struct {
	CORSOrigins    []string `name:"cors-origins" env:"FEEDLINE_CORS_ORIGINS" placeholder:"ORIGIN" help:"Origins whose pages may call the API and open websockets, such as https://app.example.com, https://*.example.com or *."`
	TrustedProxies []string `name:"trusted-proxies" env:"FEEDLINE_TRUSTED_PROXIES" placeholder:"CIDR" help:"Addresses or CIDR ranges of the proxies whose X-Forwarded-For is believed."`

	RequestTimeout   time.Duration `name:"request-timeout" env:"FEEDLINE_REQUEST_TIMEOUT" default:"10s" help:"How long a request may run, and how long a subscriber may take to accept an event."`
	MaxCost          int64         `name:"max-cost" env:"FEEDLINE_MAX_COST" default:"50000" help:"The highest cost of a request: about the number of values that it can return."`
	MaxInFlight      int           `name:"max-in-flight" env:"FEEDLINE_MAX_IN_FLIGHT" default:"256" help:"Queries that one process runs at once; it runs 16 times as many mutations. Others wait up to a second, then get UNAVAILABLE."`
	MaxSubscriptions int           `name:"max-subscriptions" env:"FEEDLINE_MAX_SUBSCRIPTIONS" default:"100" help:"Subscriptions, and websockets, that one user may have open on one process."`

	RateLimit          string `name:"rate-limit" env:"FEEDLINE_RATE_LIMIT" default:"on" enum:"on,off" help:"Whether rate limits apply: on or off."`
	RateLimitUser      int64  `name:"rate-limit-user" env:"FEEDLINE_RATE_LIMIT_USER" default:"3000" help:"Operations a minute for one signed-in user."`
	RateLimitAddress   int64  `name:"rate-limit-address" env:"FEEDLINE_RATE_LIMIT_ADDRESS" default:"3000" help:"Operations a minute from one address without a valid token."`
	RateLimitPasswords int64  `name:"rate-limit-passwords" env:"FEEDLINE_RATE_LIMIT_PASSWORDS" default:"300" help:"Calls a minute of signUp, signIn and changePassword from one address."`
	RateLimitGuesses   int64  `name:"rate-limit-guesses" env:"FEEDLINE_RATE_LIMIT_GUESSES" default:"20" help:"Calls a minute of signIn for one handle from one address, and of changePassword by one user."`
}

// Deps is what the endpoint needs from the rest of the program.
type Deps struct {
	Schema graphql.ExecutableSchema
	// Extensions are added to gqlgen's executor, and run on every transport. One that intercepts fields
	// turns the schema's writers off.
	Extensions []graphql.HandlerExtension
	// Authenticate runs for each request, and every second for each open subscription. It fails with
	// UNAUTHENTICATED or UNAVAILABLE.
	Authenticate func(ctx context.Context, token string) (social.Caller, error)
	Ready        func(ctx context.Context) (postgresErr, redisErr error)
	Limiter      *ratelimit.Limiter
	Log          *slog.Logger
	Metrics      prometheus.Registerer
	// AllowLocalhost admits pages on localhost when no origins are set.
	AllowLocalhost bool
	// App is served at / and Playground at /playground, with their paths unchanged. Nil turns one off.
	App, Playground http.Handler
}

func (c Config) check() error {
	for _, setting := range []struct {
		name  string
		value int64
	}{
		{"FEEDLINE_REQUEST_TIMEOUT", int64(c.RequestTimeout)},
		{"FEEDLINE_MAX_COST", c.MaxCost},
		{"FEEDLINE_MAX_IN_FLIGHT", int64(c.MaxInFlight)},
		{"FEEDLINE_MAX_SUBSCRIPTIONS", int64(c.MaxSubscriptions)},
		{"FEEDLINE_RATE_LIMIT_USER", c.RateLimitUser},
		{"FEEDLINE_RATE_LIMIT_ADDRESS", c.RateLimitAddress},
		{"FEEDLINE_RATE_LIMIT_PASSWORDS", c.RateLimitPasswords},
		{"FEEDLINE_RATE_LIMIT_GUESSES", c.RateLimitGuesses},
	} {
		if setting.value <= 0 {
			return fmt.Errorf("%s must be more than zero", setting.name)
		}
	}
	return nil
}
