package testenv

import (
	"context"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/cli/localstack/daemon"
)

// Relay copies one direction of a connection until it ends.
type Relay func(to io.Writer, from io.Reader)

func relayAll(to io.Writer, from io.Reader) { _, _ = io.Copy(to, from) }

// Proxy is a loopback address in front of one of the test's servers.
type Proxy struct {
	// URL is the server's, through the proxy.
	URL string

	mu            sync.Mutex
	network, addr string
	open          context.Context // ends the connections made so far
	cut           context.CancelFunc
	frozen        sync.RWMutex
}

// Proxy returns an address for the server that can be pointed at another, as a host name can.
func (p *Postgres) Proxy() *Proxy {
	proxy := &Proxy{}
	proxy.PointAt(p)
	proxy.URL = fmt.Sprintf("postgres://%[1]s@%[2]s/%[1]s?sslmode=disable", daemon.Database, proxy.listen(p.t, relayAll, proxy.relayUnlessFrozen))
	return proxy
}

// PointAt sends new connections to a server. Those that are open stay where they are.
func (p *Proxy) PointAt(server *Postgres) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.network, p.addr = "unix", filepath.Join(server.dir, daemon.PostgresSocket)
}

// Freeze holds back all that the server sends until thaw is called, as if the network had gone.
func (p *Proxy) Freeze() (thaw func()) {
	p.frozen.Lock()
	return sync.OnceFunc(p.frozen.Unlock)
}

func (p *Proxy) relayUnlessFrozen(to io.Writer, from io.Reader) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		p.frozen.RLock()
		_, writeErr := to.Write(buffer[:n])
		p.frozen.RUnlock()
		if err != nil || writeErr != nil {
			return
		}
	}
}

// Cut ends the connections that are open.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut()
	p.open, p.cut = context.WithCancel(context.Background())
}

func (p *Proxy) listen(t testing.TB, requests, replies Relay) (addr string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p.open, p.cut = context.WithCancel(context.Background())
	t.Cleanup(func() { _ = listener.Close(); p.Cut() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client, requests, replies)
		}
	}()
	return listener.Addr().String()
}

func (p *Proxy) serve(client net.Conn, requests, replies Relay) {
	defer client.Close()
	p.mu.Lock()
	network, addr, open := p.network, p.addr, p.open
	p.mu.Unlock()
	server, err := net.Dial(network, addr)
	if err != nil {
		return
	}
	defer server.Close()
	ctx, end := context.WithCancel(open)
	go func() { requests(server, client); end() }()
	go func() { replies(client, server); end() }()
	<-ctx.Done()
}
