package httpapi

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// With one slot there are 16 places for mutations, and 4 in a quota.
func TestWaitingMutationsHoldUpOnlyTheirOwnKind(t *testing.T) {
	t.Parallel()
	const stranger = 100
	type request struct {
		text string
		user int
	}
	for name, waiter := range map[string]func(i int) request{
		"on one object":             func(i int) request { return request{`mutation { held(id: "hot") }`, i + 1} },
		"on one object in an input": func(i int) request { return request{`mutation { held(input: {text: "t", id: "hot"}) }`, i + 1} },
		"of one user":               func(i int) request { return request{fmt.Sprintf(`mutation { held(id: "%d") }`, i), 1} },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFaulty(t, "--max-in-flight=1", "--request-timeout=1m")
			post := func(r request) int {
				status, _ := f.post(mediaJSON, r.text, r.user)
				return status
			}
			var waiting sync.WaitGroup
			for i := range 4 {
				waiting.Go(func() { assert.Equal(t, http.StatusOK, post(waiter(i))) })
				<-f.entered
			}
			assert.Equal(t, http.StatusServiceUnavailable, post(waiter(4)))
			assert.Equal(t, http.StatusOK, post(request{`{ fine }`, 1}))
			assert.Equal(t, http.StatusOK, post(request{`mutation { fine(id: "other") }`, stranger}))

			close(f.release)
			waiting.Wait()
			assert.Equal(t, http.StatusOK, post(waiter(4)))
		})
	}
}

func TestMutationsAreShedToo(t *testing.T) {
	f := newFaulty(t, "--max-in-flight=1", "--request-timeout=1m")
	var waiting sync.WaitGroup
	for i := range 16 {
		waiting.Go(func() { f.post(mediaJSON, `mutation { held }`, i+1) })
		<-f.entered
	}
	status, _ := f.post(mediaJSON, `mutation { fine }`)
	assert.Equal(t, http.StatusServiceUnavailable, status)
	status, _ = f.post(mediaJSON, `{ fine }`)
	assert.Equal(t, http.StatusOK, status)
	close(f.release)
	waiting.Wait()
}
