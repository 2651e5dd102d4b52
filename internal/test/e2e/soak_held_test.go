//go:build soak

package e2e

import "testing"

func TestSoakHeldRows(t *testing.T) {
	t.Parallel()
	faultHeldRows(t, 400)
}
