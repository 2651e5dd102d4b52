package load

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyGoodRepliesCount(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		body   string
		good   bool
	}{
		"data":               {200, `{"data":{"a":1}}`, true},
		"chunked":            {200, `{"data":{"a":"` + strings.Repeat("x", 100_000) + `"}}`, true},
		"errors in a string": {200, `{"data":{"a":"\"errors\":"}}`, true},
		"errors first":       {200, `{"errors":[{}],"data":{"a":1}}`, false},
		"errors last":        {200, `{"data":{"a":1},"errors":[{}]}`, false},
		"no data":            {200, `{"data":null}`, false},
		"bad status":         {503, `{"data":{"a":1}}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			var served atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				served.Add(1)
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}))
			defer server.Close()
			request := NewRequest("/", "token", "{ a }", nil)
			l := Load{Addr: server.Listener.Addr().String(), Clients: 2, Requests: []Request{request, request, request}}

			result, err := l.Once(t.Context())

			if !c.good {
				require.ErrorContains(t, err, "bad reply")
				return
			}
			require.NoError(t, err)
			assert.Equal(t, 3, result.Count)
			assert.EqualValues(t, 3, served.Load())
		})
	}
}
