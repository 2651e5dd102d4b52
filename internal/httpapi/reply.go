package httpapi

import (
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/httpapi/query"
	"github.com/feedline/feedline/internal/social"
)

// appendResponse copies the executor's JSON as it is; encoding/json would parse and compact it again.
func appendResponse(out []byte, response *graphql.Response) []byte {
	out = append(out, '{')
	if len(response.Errors) > 0 {
		out = appendErrors(append(out, `"errors":`...), response.Errors)
		if response.Data != nil {
			out = append(out, ',')
		}
	}
	if response.Data != nil {
		out = append(append(out, `"data":`...), response.Data...)
	}
	return append(out, '}')
}

func appendErrors(out []byte, errs gqlerror.List) []byte {
	encoded, _ := json.Marshal(errs) //nolint:errchkjson // They hold only strings and whole numbers.
	return append(out, encoded...)
}

func writeResult(w http.ResponseWriter, media string, r result) {
	body := appendResponse(make([]byte, 0, len(r.response.Data)+len(`{"data":}`)), r.response)
	writeReply(w, media, statusOf(r, media), r.response.Errors, body)
}

// writeBatch gives each operation its own reply, so the status is 200 whatever they hold.
func writeBatch(w http.ResponseWriter, media string, results []result) {
	body := []byte{'['}
	for _, r := range results {
		body = append(appendResponse(body, r.response), ',')
	}
	body[len(body)-1] = ']'
	writeReply(w, media, http.StatusOK, nil, body)
}

func writeReply(w http.ResponseWriter, media string, status int, errs gqlerror.List, body []byte) {
	header := w.Header()
	header["Content-Type"] = []string{media + "; charset=utf-8"}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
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
	_, _ = w.Write(body) // A failure means that the client has left.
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
