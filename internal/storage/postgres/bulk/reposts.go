package bulk

import (
	"context"

	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// repostRules says that a repost is of a post that everyone can see.
func repostRules() pairRules {
	return pairRules{barred: blocksEitherWaySQL, checkMore: skipUnlessPublic, stale: staleLists{sources: batchUsersSQL}}
}

// skipUnlessPublic removes the staged reposts of posts that are not public. It needs no lock, because
// reposts stay in any case when their post stops being public, and reads then leave them out.
func skipUnlessPublic(ctx context.Context, run *importRun) error {
	return run.skip(ctx, &run.counts.NotPublic, `
		DELETE FROM staged s USING known k JOIN posts p USING (id)
		WHERE (k.asked, k.external_id) = (s.asked, s.target) AND k.matches = 1 AND (`+rule.IsPublic("p")+`) IS NOT TRUE`)
}
