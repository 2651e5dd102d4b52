package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/transfer"
	"github.com/feedline/feedline/internal/test/apptest"
	"github.com/feedline/feedline/internal/test/testenv"
)

func TestAuthTheDemoAccountIsClosedWhenPORTIsSet(t *testing.T) {
	t.Parallel()
	home, port := newStackHome(t), fmt.Sprint(testenv.FreePort(t))
	command := home.command("serve")
	command.Env = append(command.Env, "PORT="+port)
	server := home.start(command)
	apptest.Eventually(t, "the server is ready", func() bool { return server.ended() || strings.Contains(server.output(), "/graphql") })
	signIn := func(at apptest.Endpoint) string {
		return at.Anonymous().Do(`mutation($handle: String!, $password: String!) { signIn(handle: $handle, password: $password) { token } }`,
			apptest.Vars{"handle": transfer.DemoHandle, "password": transfer.DemoPassword}).Code()
	}
	public := apptest.NewEndpoint(t, "http://127.0.0.1:"+port)
	assert.Equal(t, "INVALID_CREDENTIALS", signIn(public), "the demo is not loaded")

	// A run on loopback loads the demo into the same database.
	local := home.serve()
	assert.Empty(t, signIn(local.Endpoint))
	assert.Equal(t, "FORBIDDEN", signIn(public))

	off := home.serve("--demo=off")
	assert.Equal(t, "FORBIDDEN", signIn(off.Endpoint))
	assert.NotContains(t, off.output(), transfer.DemoPassword)
	for _, process := range []*stackProcess{off.stackProcess, local.stackProcess, server} {
		process.interrupt()
		require.NoError(t, process.wait(), process.output())
	}
}
