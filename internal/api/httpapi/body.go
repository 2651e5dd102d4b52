package httpapi

import (
	"bytes"
	"io"
	"net/http"

	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/operation"
	"github.com/feedline/feedline/internal/social"
)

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
