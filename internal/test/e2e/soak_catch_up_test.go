//go:build soak

package e2e

import "testing"

func TestSoakCatchingUpMissesNothing(t *testing.T) { requireCatchingUpMissesNothing(t, 250) }
