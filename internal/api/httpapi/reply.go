package httpapi

import (
	"net/http"
	"strconv"
	"time"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

func (c *call) writeResult(w http.ResponseWriter, media string, r result) {
	c.writeReply(w, media, statusOf(r, media), r.response.Errors, make(output, 0, 3).response(r.response))
}

// writeBatch gives each operation its own reply, so the status is 200 whatever they hold.
func (c *call) writeBatch(w http.ResponseWriter, media string, results []result) {
	var body output
	before := "["
	for _, r := range results {
		body, before = body.text(before).response(r.response), ","
	}
	c.writeReply(w, media, http.StatusOK, nil, body.text("]"))
}

func (c *call) writeReply(w http.ResponseWriter, media string, status int, errs gqlerror.List, body output) {
	header := w.Header()
	header["Content-Type"] = []string{media + "; charset=utf-8"}
	header["Content-Length"] = []string{strconv.Itoa(body.size())}
	switch status {
	case http.StatusMethodNotAllowed:
		header.Set("Allow", "GET, POST")
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	case http.StatusTooManyRequests:
		ms, _ := errs[0].Extensions["retryAfterMs"].(int64)
		header.Set("Retry-After", strconv.FormatInt(roundUp(time.Duration(ms)*time.Millisecond, time.Second), 10))
	}
	w.WriteHeader(status)
	_ = body.send(w, c.reply.share) // A failure means that the client has left.
}

// statusOf is 200 for whatever has run. For a query that could not, the specification asks for 400
// with its own media type, and for 200 with plain JSON, whose clients distrust any other reply.
func statusOf(r result, media string) int {
	if r.status != 0 {
		return r.status
	}
	if r.response.Data != nil {
		return http.StatusOK
	}
	switch code := codeOf(r.response.Errors[0]); {
	case code == social.CodeRateLimited:
		return http.StatusTooManyRequests
	case code == social.CodeUnavailable:
		return http.StatusServiceUnavailable
	case code == social.CodeInternal:
		return http.StatusInternalServerError
	case code == query.CodePersistedQueryNotFound, media == mediaJSON:
		return http.StatusOK
	}
	return http.StatusBadRequest
}
