package events

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRequestedWait(t *testing.T) {
	now := time.Date(2026, time.March, 14, 9, 30, 0, 0, time.UTC)
	for _, c := range []struct {
		status int
		header string
		want   time.Duration
	}{
		{429, "120", 2 * time.Minute},
		{503, "Sat, 14 Mar 2026 09:40:00 GMT", 10 * time.Minute},
		{503, "Sat, 14 Mar 2026 09:00:00 GMT", 0},
		{503, "Fri, 31 Dec 9999 23:59:59 GMT", time.Hour},
		{429, "99999999999999999999999", time.Hour},
		{429, "-5", 0},
		{429, "soon", 0},
		{429, "", 0},
		{500, "120", 0},
	} {
		response := &http.Response{StatusCode: c.status, Header: http.Header{"Retry-After": {c.header}}}
		assert.Equal(t, c.want, requestedWait(response, now), "%+v", c)
	}
}
