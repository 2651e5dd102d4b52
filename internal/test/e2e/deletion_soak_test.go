//go:build soak

package e2e

import "testing"

func TestSoakAccountWith100000FollowersAndPostsCanBeDeleted(t *testing.T) {
	deleteLargeAccount(t, 100_000)
}

func TestSoakAccountWith2000PostsOf1500LikesCanBeDeleted(t *testing.T) {
	erasePopularAccount(t, 2_000, 1_500)
}
