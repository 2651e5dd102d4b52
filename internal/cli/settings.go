package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/feedline/feedline/graph"
	"github.com/feedline/feedline/internal/base/tracing"
	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/feature/events"
	"github.com/feedline/feedline/internal/feature/feed"
	"github.com/feedline/feedline/internal/social"
)

// Settings are the flags that every command takes.
type Settings struct {
	DatabaseURL string        `name:"database-url" env:"DATABASE_URL" placeholder:"URL" group:"Storage" help:"PostgreSQL to use. With neither this nor REDIS_URL, Feedline runs private servers."`
	RedisURL    string        `name:"redis-url" env:"REDIS_URL" placeholder:"URL" group:"Storage" help:"Redis to use: redis://, rediss://, unix://, redis+cluster:// or redis+sentinel://."`
	StandbyURLs []string      `name:"standby-urls" env:"FEEDLINE_STANDBY_URLS" placeholder:"URL" group:"Storage" help:"Streaming standbys of DATABASE_URL to read from. Reads stay exact."`
	DataDir     string        `name:"data-dir" env:"FEEDLINE_DATA_DIR" placeholder:"DIR" group:"Storage" help:"Where the private servers keep their data and a generated JWT secret. Default: ./.feedline."`
	SQLTimeout  time.Duration `name:"sql-timeout" env:"FEEDLINE_SQL_TIMEOUT" default:"8s" group:"Storage" help:"How long one query or transaction may take. Imports, exports and migrations have no limit."`
	CacheMB     uint64        `name:"cache-mb" env:"FEEDLINE_CACHE_MB" default:"128" group:"Storage" help:"Megabytes of rows and of readers' lists that each process keeps; 0 keeps none."`

	Fanout        feed.Mode     `name:"fanout" env:"FEEDLINE_FANOUT" default:"hybrid" enum:"hybrid,push,pull" group:"Delivery" help:"How posts reach readers: hybrid, push or pull. All give the same pages."`
	PullThreshold int           `name:"pull-threshold" env:"FEEDLINE_PULL_THRESHOLD" default:"10000" group:"Delivery" help:"In hybrid, a source with more active followers than this is pulled, not pushed."`
	Window        int           `name:"window" env:"FEEDLINE_WINDOW" default:"120" group:"Delivery" help:"Entries kept in each Redis sorted set. Reads go on in SQL past them."`
	ActiveFor     time.Duration `name:"active-for" env:"FEEDLINE_ACTIVE_FOR" default:"72h" group:"Delivery" help:"How long a reader counts as active, and keeps an inbox, after a read."`

	RankHalfLife time.Duration `name:"rank-half-life" env:"FEEDLINE_RANK_HALF_LIFE" default:"6h" group:"Discovery" help:"In the ranked feed, a post this much older needs twice the likes to rank the same."`

	Reactions []string `name:"reactions" env:"FEEDLINE_REACTIONS" default:"like,love,laugh,wow,sad,angry" placeholder:"NAME" group:"Likes" help:"The names that a like can have. A new like without one gets the first."`

	JWTSecret string `name:"jwt-secret" env:"FEEDLINE_JWT_SECRET" placeholder:"SECRET" group:"Identity" help:"Accept HS256 tokens signed with this secret of at least 32 bytes."`

	EventsFor time.Duration          `name:"events-for" env:"FEEDLINE_EVENTS_FOR" default:"168h" group:"Events" help:"How long events are kept; 0 records none."`
	Webhook   events.WebhookSettings `embed:"" group:"Events"`

	LogLevel  slog.Level `name:"log-level" env:"FEEDLINE_LOG_LEVEL" default:"info" group:"Logging" help:"debug, info, warn or error. debug logs every request."`
	LogFormat string     `name:"log-format" env:"FEEDLINE_LOG_FORMAT" default:"text" enum:"text,json" group:"Logging" help:"text or json."`
}

// Validate is called by kong.
func (s Settings) Validate() error {
	switch {
	case s.DatabaseURL != "" && s.RedisURL == "":
		return errors.New("DATABASE_URL is set but REDIS_URL is not; set both, or neither for private servers")
	case s.DatabaseURL == "" && s.RedisURL != "":
		return errors.New("REDIS_URL is set but DATABASE_URL is not; set both, or neither for private servers")
	case s.DatabaseURL == "" && len(s.StandbyURLs) > 0:
		return errors.New("FEEDLINE_STANDBY_URLS needs DATABASE_URL, which names their primary")
	case s.JWTSecret != "" && len(s.JWTSecret) < account.MinSecretBytes:
		return fmt.Errorf("FEEDLINE_JWT_SECRET has %d bytes and needs at least %d", len(s.JWTSecret), account.MinSecretBytes)
	case s.PullThreshold < 0:
		return errors.New("FEEDLINE_PULL_THRESHOLD must be 0 or more")
	case s.Window < 1:
		return errors.New("FEEDLINE_WINDOW must be 1 or more")
	case s.ActiveFor < time.Millisecond:
		return errors.New("FEEDLINE_ACTIVE_FOR must be 1ms or more")
	case s.RankHalfLife < time.Millisecond:
		return errors.New("FEEDLINE_RANK_HALF_LIFE must be 1ms or more")
	case s.EventsFor < 0:
		return errors.New("FEEDLINE_EVENTS_FOR must be 0 or more")
	case s.EventsFor == 0 && s.Webhook.URL != "":
		return errors.New("FEEDLINE_WEBHOOK_URL needs events, and FEEDLINE_EVENTS_FOR=0 records none")
	case s.SQLTimeout <= 0:
		return errors.New("FEEDLINE_SQL_TIMEOUT must be more than zero")
	}
	_, err := s.Webhook.Endpoint(graph.EventKinds())
	return cmp.Or(err, social.CheckReactionNames("FEEDLINE_REACTIONS", s.Reactions))
}

func (s Settings) private() bool { return s.DatabaseURL == "" }

func (s Settings) logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: s.LogLevel}
	if s.LogFormat == "json" {
		return slog.New(tracing.LogIDs(slog.NewJSONHandler(w, options)))
	}
	return slog.New(tracing.LogIDs(slog.NewTextHandler(w, options)))
}
