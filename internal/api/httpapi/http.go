package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

const maxBodyBytes = 1 << 20

// envelope is the GraphQL requests in an HTTP request.
type envelope struct {
	requests []query.Request
	isBatch  bool
}

// serveGraphQL follows the GraphQL over HTTP specification, and adds Apollo's batches.
func (s *Server) serveGraphQL(serving context.Context, w http.ResponseWriter, r *http.Request) {
	c := s.newCall(s.peerOf(r), overHTTP)
	defer c.reply.share.Release()
	c.readOnly = r.Method == http.MethodGet
	w.Header()[requestIDHeader] = []string{c.requestID}
	if c.readOnly {
		if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			s.serveWebsocket(serving, w, r, c.peer)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
	}

	accept := parseAccept(r.Header.Get("Accept"))
	media := cmp.Or(accept.json, mediaJSON)
	e, status, err := readEnvelope(w, r, accept)
	if err != nil {
		malformed := result{status: status}
		malformed.refuse(err)
		s.record(r.Context(), c, nil, malformed.response.Errors)
		c.writeResult(w, media, malformed)
		return
	}
	if e.isBatch {
		c.writeBatch(w, media, s.answer(r.Context(), c, e.requests...))
		return
	}

	c.canStream = accept.events
	if accept.json == "" {
		c.transport = overSSE
	}
	answer := s.answer(r.Context(), c, e.requests...)[0]
	if answer.response == nil || c.transport == overSSE && answer.status == 0 {
		c.transport = overSSE
		s.serveEvents(serving, w, r, c, answer)
		return
	}
	c.writeResult(w, media, answer)
}

// readEnvelope fails with the HTTP status for a request that is not well formed.
func readEnvelope(w http.ResponseWriter, r *http.Request, accept accepted) (envelope, int, error) {
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodPost:
		return envelope{}, http.StatusMethodNotAllowed, social.BadInput("method", "use POST, or GET for a query")
	case accept == accepted{}:
		return envelope{}, http.StatusNotAcceptable,
			social.BadInput("Accept", "Accept must allow %s, %s or %s", mediaResponse, mediaJSON, mediaEvents)
	case r.Method == http.MethodGet:
		request, err := query.DecodeURL(r.URL.RawQuery)
		return envelope{requests: []query.Request{request}}, http.StatusBadRequest, err
	case !isJSON(r.Header.Get("Content-Type")):
		return envelope{}, http.StatusUnsupportedMediaType,
			social.BadInput("Content-Type", "send the request in UTF-8 with Content-Type: %s", mediaJSON)
	case r.ContentLength > maxBodyBytes:
		return envelope{}, http.StatusRequestEntityTooLarge, errTooLarge()
	}

	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return envelope{}, http.StatusRequestEntityTooLarge, errTooLarge()
	}
	if err != nil {
		return envelope{}, http.StatusBadRequest, social.BadInput("body", "the body did not arrive whole and in time")
	}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		requests, err := query.DecodeBatch(body)
		return envelope{requests: requests, isBatch: true}, http.StatusBadRequest, err
	}
	request, err := query.Decode(body)
	return envelope{requests: []query.Request{request}}, http.StatusBadRequest, err
}

func errTooLarge() error {
	return social.Errorf(social.CodeTooComplex, "the request is larger than %d MiB", maxBodyBytes>>20)
}
