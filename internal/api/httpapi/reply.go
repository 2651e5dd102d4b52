package httpapi

import (
	"net/http"
	"strconv"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/api/operation"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

func writeResponse(w http.ResponseWriter, r *http.Request, c *operation.Call, media string, status int, response *graphql.Response) {
	writeReply(w, r, c, media, status, response.Errors, make(output, 0, 3).response(response))
}

// writeBatch gives each operation its own reply, so the status is 200 whatever they hold.
func writeBatch(w http.ResponseWriter, r *http.Request, c *operation.Call, media string, results []operation.Result) {
	var body output
	before := "["
	for _, result := range results {
		body, before = body.text(before).response(result.Response), ","
	}
	writeReply(w, r, c, media, http.StatusOK, nil, body.text("]"))
}

func writeReply(w http.ResponseWriter, r *http.Request, c *operation.Call, media string, status int, errs gqlerror.List, body output) {
	header, size := w.Header(), body.size()
	header["Content-Type"] = []string{media + "; charset=utf-8"}
	header["Content-Length"] = []string{strconv.Itoa(size)}
	switch status {
	case http.StatusMethodNotAllowed:
		header.Set("Allow", "GET, POST")
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	case http.StatusTooManyRequests:
		ms, _ := errs[0].Extensions["retryAfterMs"].(int64)
		header.Set("Retry-After", strconv.FormatInt((ms+999)/1000, 10)) // seconds, rounded up
	}
	w.WriteHeader(status)
	defer joinWrites(w, r, size)()
	_ = body.send(w, c.Share()) // A failure means that the client has left.
}

// statusOf returns 200 for every operation that has run. For one that is not valid, the specification asks
// for 400 with its own media type. With plain JSON it asks for 200, because older clients ignore the body
// of any other status.
func statusOf(response *graphql.Response, media string) int {
	if response.Data != nil {
		return http.StatusOK
	}
	switch code := operation.CodeOf(response.Errors[0]); {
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
