// Package httpapi serves the GraphQL schema over HTTP, server-sent events and websockets, and answers
// health checks. It only reads requests and writes replies: package operation runs them.
//
// The transports are our own, because those of gqlgen v0.17.98 fall short in these ways:
//
//   - POST and GET take no batch. They choose a status before the operation runs and from its codes
//     alone, so there is no 429 or 503 with Retry-After, and a query that cannot run gets 422 where
//     application/json needs 200.
//   - SSE takes no GET, and has no write deadline. It ends every stream with "complete", which tells
//     the client of a stopping server not to come back. It logs a body that it cannot decode,
//     password and all.
//   - Websocket closes with 1002 for each breach of the protocol, where graphql-ws expects 4400, 4401,
//     4408 or 4429, and lets a second operation take an id in use (4409). An open socket can be closed
//     only with 1000, so not for a revoked token (4403) or a subscriber that fell behind (1013). It
//     sends "complete" after "error", runs any number of operations at once, and writes without a
//     deadline.
//   - All of them pass the finished reply through encoding/json, which parses and copies it, and hold
//     that copy for as long as the client does not read.
package httpapi
