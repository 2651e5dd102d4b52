package testenv

import (
	"math/rand/v2"
	"net"
	"syscall"
	"testing"
)

// FreePort returns a loopback TCP port that stays this test's own, even while nothing listens on it.
// It lies below the ports of outgoing connections, as does the Redis Cluster bus 10,000 above it.
// Test binaries keep out of each other's way by holding the UDP port of the same number.
func FreePort(t testing.TB) int {
	t.Helper()
	loopback := net.IPv4(127, 0, 0, 1)
	for range 100 {
		port := 10000 + rand.IntN(10000)
		claim, err := net.ListenUDP("udp", &net.UDPAddr{IP: loopback, Port: port})
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		if listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback, Port: port}); err == nil {
			closeUnshared(listener)
			return port
		}
	}
	t.Fatal("no free port on 127.0.0.1 between 10000 and 19999")
	return 0
}

// closeUnshared stops listening at once. After Close alone, a child process that a parallel test
// is just starting would keep the port for a moment.
func closeUnshared(listener *net.TCPListener) {
	if raw, err := listener.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.Shutdown(int(fd), syscall.SHUT_RDWR) })
	}
	_ = listener.Close()
}
