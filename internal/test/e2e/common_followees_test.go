package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestCommonFolloweesWalksTheSmallerSide(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	many, few := s.User("many"), s.User("few")
	common := []string{s.User("a").ID, s.User("b").ID, s.User("c").ID}
	for i := range common {
		s.SetClock(t, int64(1+i))
		many.Act("follow", common[i])
		few.Act("follow", common[len(common)-1-i])
	}
	few.Act("follow", s.User("not common").ID)
	s.Exec(t, `
		WITH others AS (INSERT INTO users (handle, follower_count) SELECT 'u' || i, 1 FROM generate_series(1, 15000) i RETURNING id),
			counted AS (UPDATE users SET followed_user_count = followed_user_count + 15000 WHERE id = $1)
		INSERT INTO follows SELECT $1, id, id, 'user' FROM others`, apptest.Number(many.ID))
	s.Exec(t, `ANALYZE follows, users`)

	// The order is that of the owner's follows, whichever side is walked.
	for _, view := range []struct {
		viewer, owner *apptest.Client
		want          []string
	}{{few, many, newestFirst(common)}, {many, few, common}} {
		for range 4 { // PostgreSQL may change its plan at the sixth call.
			var got []string
			var after any
			for range 2 {
				assert.Less(t, s.Buffers(t, func() {
					page := view.viewer.Must(`query($id: ID!, $after: String) { node(id: $id) { ... on User {
						commonFollowees(first: 2, after: $after) { nodes { id } pageInfo { endCursor } } } } }`,
						vars{"id": view.owner.ID, "after": after}).Get("node.commonFollowees")
					got, after = append(got, apptest.Strings(page.Get("nodes.#.id"))...), page.Get("pageInfo.endCursor").String()
				}), 80)
			}
			require.Equal(t, view.want, got)
		}
	}
}
