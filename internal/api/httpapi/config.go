package httpapi

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/feedline/feedline/internal/api/operation"
)

// Config is the settings of the transports. The tags make them flags, and hold their defaults.
type Config struct {
	CORSOrigins    []string `name:"cors-origins" env:"FEEDLINE_CORS_ORIGINS" placeholder:"ORIGIN" help:"Origins whose pages may call the API and open websockets, such as https://app.example.com, https://*.example.com or *."`
	TrustedProxies []string `name:"trusted-proxies" env:"FEEDLINE_TRUSTED_PROXIES" placeholder:"CIDR" help:"Addresses or CIDR ranges of the proxies whose X-Forwarded-For is believed."`
}

// Deps is what the transports need from the rest of the program.
type Deps struct {
	Runner *operation.Runner
	// Ready reports which of the two databases cannot be used.
	Ready func(ctx context.Context) (postgresErr, redisErr error)
	// Usable ends when the server can no longer answer, which ends its subscriptions. It may be nil.
	Usable context.Context
	Log    *slog.Logger
	// AllowLocalhost lets pages on localhost call the API when no origins are set.
	AllowLocalhost bool
	// App is served at / and Playground at /playground, with their paths unchanged. Nil turns one off.
	App, Playground http.Handler
}
