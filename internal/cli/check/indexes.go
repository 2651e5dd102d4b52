package check

import (
	"context"
	"fmt"

	"github.com/feedline/feedline/internal/social"
)

// indexes checks what triggers keep for search, topics, ranks, and the counts of posts and reactions.
func (c Checker) indexes(ctx context.Context) (differences int, err error) {
	repairs := c.repairs()
	for _, index := range []struct {
		name    string
		wrong   func(context.Context) ([]social.ID, error)
		rebuild func(context.Context, []social.ID) error
	}{
		{name: "search", wrong: repairs.WrongSearchEntries, rebuild: repairs.RebuildSearchEntries},
		{name: "post search", wrong: repairs.WrongPostTerms, rebuild: repairs.RebuildPostTerms},
		{name: "topic", wrong: repairs.WrongTopicEntries, rebuild: repairs.RebuildTopicEntries},
		{name: "unranked comment", wrong: repairs.WrongUnrankedComments, rebuild: repairs.ReviewComments},
		{name: "reaction", wrong: repairs.WrongReactionCounts, rebuild: repairs.RecountReactions},
		{name: "post count", wrong: repairs.WrongPostCounts, rebuild: repairs.RecountPosts},
		{name: "rank", wrong: repairs.WrongTiers, rebuild: repairs.RebuildTiers},
	} {
		ids, err := index.wrong(ctx)
		if err != nil {
			return 0, err
		}
		differences += len(ids)
		for _, id := range ids {
			c.Report(fmt.Sprintf("the %s index is wrong about id %d", index.name, id))
		}
		if c.Repair && len(ids) > 0 {
			if err := index.rebuild(ctx, ids); err != nil {
				return 0, err
			}
		}
	}
	return differences, nil
}
