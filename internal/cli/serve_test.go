package cli

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheDemoIsOnByDefaultOnlyOnLoopback(t *testing.T) {
	for ip, want := range map[string]bool{"127.0.0.1": true, "::1": true, "::": false, "0.0.0.0": false, "192.0.2.1": false} {
		addr := &net.TCPAddr{IP: net.ParseIP(ip)}
		assert.Equal(t, want, ServeSettings{}.allowsDemo(addr), ip)
		assert.True(t, ServeSettings{Demo: "on"}.allowsDemo(addr), ip)
		assert.False(t, ServeSettings{Demo: "off"}.allowsDemo(addr), ip)
	}
}
