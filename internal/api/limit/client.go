package limit

import (
	"net/netip"
	"strconv"

	"github.com/feedline/feedline/internal/social"
)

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
