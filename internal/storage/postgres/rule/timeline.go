package rule

import (
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
)

// Timeline is the condition that the post p is among everyone's posts from the sources that a filter names. It
// has the same two halves as Feed, and is read by the same plans.
type Timeline struct {
	Viewer       Viewer
	Kinds        social.KindSet
	Filter       Filter
	WithoutMuted bool
}

// SourceCount returns SQL for how many sources the timeline has.
func (t Timeline) SourceCount() string {
	return `(SELECT count(*) FROM (` + strings.Join(collect.Map(Sources(), t.Filter.sources), ` UNION ALL `) + `) sources)`
}

// Candidate returns the half that reads only the kind and the sources of the post.
func (t Timeline) Candidate() string { return OfKinds(t.Kinds) + ` AND ` + t.Filter.isFromASource() }

// Keeps returns the other half.
func (t Timeline) Keeps() string {
	return t.Filter.PassesAsReposted() + t.notMuted("p.author_id") + ` AND ` + t.Viewer.CanSeePost("p")
}

// Merges returns parts that between them hold all of the timeline's posts, and the condition that a post p of them is wanted.
func (t Timeline) Merges() (merges []Merge, keeps string) {
	owners := func(source Source, _ social.Kind) string { return t.Filter.sources(source) }
	mayKeepLane := func(kind social.Kind) string { return t.Viewer.MaySeeLane(kind) + t.notMuted(LaneOwner) }
	return mergesByKind(t.Kinds, t.Filter, owners, mayKeepLane), t.Keeps()
}

func (t Timeline) notMuted(user string) string {
	if !t.WithoutMuted {
		return ``
	}
	return ` AND ` + user + ` NOT IN (` + Silenced(t.Viewer.ID) + `)`
}
