package e2e

import (
	"net/http"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const ownPostsSubscription = `subscription { feedEntryAdded(includeOwn: true) { edge { node { id content } } } }`

func TestHTTPWebsocket(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	ada := s.User("ada")

	t.Run("operations", func(t *testing.T) {
		socket := wireConnect(t, ada)
		socket.write(`{"type": "ping"}`)
		socket.expect("pong")

		socket.subscribe(`an "id"`, `{ viewer { id } }`)
		assert.Equal(t, ada.ID, socket.expect("next").Get("payload.data.viewer.id").String())
		assert.Equal(t, `an "id"`, socket.expect("complete").Get("id").String())

		socket.subscribe("1", `{ nope }`)
		assert.Equal(t, "GRAPHQL_VALIDATION_FAILED", socket.errorCode())
		socket.subscribe("1", `subscription { feedEntryAdded(after: "junk") { __typename } }`)
		assert.Equal(t, "BAD_USER_INPUT", socket.errorCode())
		socket.subscribe("1", `subscription { feedEntryAdded @skip(if: true) { __typename } }`)
		assert.Equal(t, "BAD_USER_INPUT", socket.errorCode())

		socket.subscribe("1", ownPostsSubscription)
		awaitOpenSubscriptions(t, s, 1)
		blog := ada.Blog("live")
		assert.Equal(t, blog, socket.expect("next").Get("payload.data.feedEntryAdded.edge.node.id").String())
		socket.write(`{"type": "complete", "id": "1"}`)
		awaitOpenSubscriptions(t, s, 0)

		socket.subscribe("1", ownPostsSubscription)
		awaitOpenSubscriptions(t, s, 1)
		require.NoError(t, socket.conn.CloseNow())
		awaitOpenSubscriptions(t, s, 0)
	})

	t.Run("where the token may be", func(t *testing.T) {
		bearer := "Bearer " + ada.Token
		for _, c := range []struct{ header, params string }{
			{"", `{"authorization": "` + bearer + `"}`},
			{"", `{"headers": {"Authorization": "` + bearer + `"}}`},
			{bearer, `null`},
		} {
			socket, err := wireDial(t, s.Endpoint, websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {c.header}}})
			require.NoError(t, err)
			socket.write(`{"type": "connection_init", "payload": ` + c.params + `}`)
			socket.expect("connection_ack")
			socket.subscribe("1", `{ viewer { id } }`)
			assert.Equal(t, ada.ID, socket.expect("next").Get("payload.data.viewer.id").String())
		}
	})

	t.Run("a breach of the protocol closes the socket", func(t *testing.T) {
		const start = `{"type": "connection_init"}`
		subscribe := `{"type": "subscribe", "id": "1", "payload": ` + wireQuery(t, ownPostsSubscription) + `}`
		for _, c := range []struct {
			want     websocket.StatusCode
			messages []string
		}{
			{4400, []string{`not JSON`}},
			{4400, []string{start, `{"type": "start"}`}},
			{4400, []string{start, `{"type": "subscribe"}`}},
			{4401, []string{subscribe}},
			{4409, []string{start, subscribe, subscribe}},
			{4429, []string{start, start}},
		} {
			socket, err := wireDial(t, s.Endpoint, websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + ada.Token}}})
			require.NoError(t, err)
			for _, message := range c.messages {
				socket.write(message)
			}
			assert.Equal(t, c.want, socket.closeCode(), c.messages)
		}
		socket, err := wireDial(t, s.Endpoint, websocket.DialOptions{Subprotocols: []string{"graphql-ws"}})
		require.NoError(t, err)
		assert.EqualValues(t, 4406, socket.closeCode())
	})
}

func TestHTTPEventStream(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	ada := s.User("ada")
	for query, code := range map[string]string{`{ viewer { id } }`: "", `{ nope }`: "GRAPHQL_VALIDATION_FAILED", ownPostsSubscription: "UNAUTHENTICATED"} {
		events := wireSSE(t, s.Anonymous(), query)
		name, reply := events.next()
		assert.Equal(t, "next", name)
		assert.Equal(t, code, reply.Code())
		name, _ = events.next()
		assert.Equal(t, "complete", name)
	}

	t.Run("until the client leaves", func(t *testing.T) {
		events := wireSSE(t, ada, ownPostsSubscription)
		for _, text := range []string{"one", "two\n\nevent: complete\n"} {
			ada.Blog(text)
			_, reply := events.next()
			assert.Equal(t, text, reply.Get("data.feedEntryAdded.edge.node.content").String())
		}
	})
	awaitOpenSubscriptions(t, s, 0)
}

func TestHTTPStoppingMakesSubscribersReconnect(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	ada := s.User("ada")
	events, socket := wireSSE(t, ada, ownPostsSubscription), wireConnect(t, ada)
	socket.subscribe("1", ownPostsSubscription)
	awaitOpenSubscriptions(t, s, 2)

	s.Stop()
	_, err := socket.read()
	assert.Equal(t, websocket.StatusGoingAway, websocket.CloseStatus(err))
	name, _ := events.next()
	assert.Empty(t, name, `"complete" would tell the client not to come back`)
}
