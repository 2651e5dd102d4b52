// Package e2e tests Feedline as its users meet it: through GraphQL and the command line, on real
// PostgreSQL and Redis.
package e2e

import (
	"fmt"
	"os"
	"testing"

	"go.uber.org/goleak"

	"github.com/feedline/feedline/internal/test/testenv"
)

func TestMain(m *testing.M) {
	status := testenv.Main(m)
	// otter's housekeeping ends only when the garbage collector has freed its cache.
	if err := goleak.Find(goleak.IgnoreAnyFunction("github.com/maypok86/otter/v2.periodicCleanUp[...]")); status == 0 && err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}
