// Package limit keeps one client from using up a process. It bounds how many requests run at once,
// how many a client may send in a minute, how many subscriptions it may keep open, and how much
// memory large requests and replies may take. The limits on the size of a single query are in package query.
package limit

import (
	"fmt"
	"net/netip"
	"strconv"
	"time"

	"github.com/feedline/feedline/internal/social"
)

const (
	// MaxRequestBytes is the size of the largest request body or websocket message.
	MaxRequestBytes = 1 << 20
	// MaxServiceRequestBytes is the size of the largest body that a service may send. It fits a batch of
	// 1,000 posts with the longest title, content and metadata, in any script.
	MaxServiceRequestBytes = 256 << 20
	// MaxReplyText is the most text that one reply may hold, in bytes after escaping. The cost limit
	// bounds the rest of a reply.
	MaxReplyText = 64 << 20

	// budgetBytes is the size of each of the three memory budgets.
	budgetBytes = 128 << 20
)

// ErrRequestTooLarge refuses a body or a websocket message.
var ErrRequestTooLarge = social.Errorf(social.CodeTooComplex,
	"the request is larger than %d MiB; a service may send %d MiB over HTTP", MaxRequestBytes>>20, MaxServiceRequestBytes>>20)

// Settings are the limits that an operator can change. The tags make them flags, and hold their defaults.
type Settings struct {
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

// Limits is the state of all the limits of one process.
type Limits struct {
	Settings
	Slots         *Slots
	Rates         *Rates
	Subscriptions *Quota
	Websockets    *Quota
	Exports       *Exports

	// The memory budgets. A request takes room in them in this order.
	Bodies  *Budget // for the large bodies of services
	Posts   *Budget // for the posts that running operations have loaded
	Replies *Budget // for finished replies, until their clients have read them
}

// New checks the settings and returns their limits. counter is not used if rate limits are off.
func New(settings Settings, counter *Counter) (*Limits, error) {
	if err := settings.check(); err != nil {
		return nil, err
	}
	maxWaiting := max(1, settings.MaxInFlight/4)
	return &Limits{
		Settings:      settings,
		Slots:         newSlots(settings.MaxInFlight),
		Rates:         &Rates{settings: settings, counter: counter},
		Replies:       newBudget(budgetBytes, maxWaiting),
		Bodies:        newBudget(budgetBytes, maxWaiting),
		Posts:         newBudget(budgetBytes, maxWaiting),
		Subscriptions: newQuota(settings.MaxSubscriptions, "subscriptions"),
		Websockets:    newQuota(settings.MaxSubscriptions, "websockets"),
		Exports:       &Exports{},
	}, nil
}

func (s Settings) check() error {
	for _, setting := range []struct {
		name  string
		value int64
	}{
		{"FEEDLINE_REQUEST_TIMEOUT", int64(s.RequestTimeout)},
		{"FEEDLINE_MAX_COST", s.MaxCost},
		{"FEEDLINE_MAX_IN_FLIGHT", int64(s.MaxInFlight)},
		{"FEEDLINE_MAX_SUBSCRIPTIONS", int64(s.MaxSubscriptions)},
		{"FEEDLINE_RATE_LIMIT_USER", s.RateLimitUser},
		{"FEEDLINE_RATE_LIMIT_ADDRESS", s.RateLimitAddress},
		{"FEEDLINE_RATE_LIMIT_PASSWORDS", s.RateLimitPasswords},
		{"FEEDLINE_RATE_LIMIT_GUESSES", s.RateLimitGuesses},
	} {
		if setting.value <= 0 {
			return fmt.Errorf("%s must be more than zero", setting.name)
		}
	}
	return nil
}

// Client is whom a limit counts against: the user if there is one, and otherwise the address.
type Client struct {
	Caller  social.Caller
	Address netip.Addr
}

func (c Client) key() string {
	if c.Caller.UserID != 0 {
		return "user:" + strconv.FormatInt(int64(c.Caller.UserID), 10)
	}
	return "address:" + c.Network()
}

// Network returns the address as the limits count it. For IPv6 that is the /64, because one subscriber
// has all the addresses in it.
func (c Client) Network() string {
	if c.Address.Is6() {
		return netip.PrefixFrom(c.Address, 64).Masked().String()
	}
	return c.Address.String()
}
