package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/operation"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

// envelope is the GraphQL requests in an HTTP request.
type envelope struct {
	requests []query.Request
	isBatch  bool
}

// serveGraphQL follows the GraphQL over HTTP specification, and adds Apollo's batches.
func (s *Server) serveGraphQL(serving context.Context, w http.ResponseWriter, r *http.Request) {
	c := s.runner.NewCall(s.peerOf(r), overHTTP)
	defer c.Release()
	c.ReadOnly = r.Method == http.MethodGet
	w.Header()[requestIDHeader] = []string{c.RequestID}
	if c.ReadOnly {
		if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			s.serveWebsocket(serving, w, r, c.Peer)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
	}

	accept := parseAccept(r.Header.Get("Accept"))
	media := cmp.Or(accept.json, mediaJSON)
	e, status, err := s.readEnvelope(r, c, accept)
	if err != nil {
		writeResponse(w, r, c, media, status, s.runner.Refuse(r.Context(), c, err))
		return
	}
	if e.isBatch {
		writeBatch(w, r, c, media, s.runner.Answer(r.Context(), c, e.requests...))
		return
	}

	c.CanStream = accept.events
	if accept.json == "" {
		c.Transport = overSSE
	}
	answer := s.runner.Answer(r.Context(), c, e.requests...)[0]
	switch {
	case answer.Response != nil && answer.Response.Errors.Is(operation.ErrReadOnly):
		writeResponse(w, r, c, media, http.StatusMethodNotAllowed, answer.Response)
	case answer.Response == nil || c.Transport == overSSE:
		c.Transport = overSSE
		s.serveEvents(serving, w, r, c, answer)
	default:
		writeResponse(w, r, c, media, statusOf(answer.Response, media), answer.Response)
	}
}

// readEnvelope reads the GraphQL requests. If it fails, it also returns the HTTP status to answer with.
func (s *Server) readEnvelope(r *http.Request, c *operation.Call, accept accepted) (envelope, int, error) {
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
	}

	body, err := s.readBody(r, c)
	switch {
	case errors.Is(err, limit.ErrRequestTooLarge):
		return envelope{}, http.StatusRequestEntityTooLarge, err
	case err != nil && social.CodeOf(err) == social.CodeUnavailable:
		return envelope{}, http.StatusServiceUnavailable, err
	case err != nil:
		return envelope{}, http.StatusBadRequest, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		requests, err := query.DecodeBatch(body)
		return envelope{requests: requests, isBatch: true}, http.StatusBadRequest, err
	}
	request, err := query.Decode(body)
	return envelope{requests: []query.Request{request}}, http.StatusBadRequest, err
}

// readBody reads the body of a POST. Only a service may send more than limit.MaxRequestBytes, so the caller
// is identified before anything past that is read.
func (s *Server) readBody(r *http.Request, c *operation.Call) ([]byte, error) {
	var body bytes.Buffer
	if r.ContentLength <= limit.MaxRequestBytes {
		if whole, err := readUpTo(&body, r.Body, limit.MaxRequestBytes); whole || err != nil {
			return body.Bytes(), err
		}
	}

	size := r.ContentLength
	if size < 0 { // The body comes in chunks, so it may be of any size.
		size = limit.MaxServiceRequestBytes
	}
	if err := s.runner.AdmitLargeBody(r.Context(), c, size); err != nil {
		return nil, err
	}
	body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead) // Otherwise it would grow by doubling.
	whole, err := readUpTo(&body, r.Body, size)
	if err == nil && !whole {
		err = limit.ErrRequestTooLarge
	}
	return body.Bytes(), err
}

// readUpTo reads until body holds more than size bytes, and reports whether the source ended before that.
func readUpTo(body *bytes.Buffer, source io.Reader, size int64) (whole bool, err error) {
	if _, err := body.ReadFrom(io.LimitReader(source, size+1-int64(body.Len()))); err != nil {
		return false, social.BadInput("body", "the body did not arrive whole and in time")
	}
	return int64(body.Len()) <= size, nil
}
