//go:build soak

package e2e

import "testing"

func TestSoakAccountWith100000FollowersAndPostsCanBeDeleted(t *testing.T) {
	deleteLargeAccount(t, 100_000)
}
