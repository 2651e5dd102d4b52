package rule

import (
	"strings"

	"github.com/feedline/feedline/internal/social"
)

// Merge is a part, and the sources for which a feed or a timeline reads it.
type Merge struct {
	Part
	// Owners is a query for the lists to read, with the columns of MergeColumns.
	Owners string
}

const (
	// MergeColumns are a source, the kind of post that is wanted of it, and a lane. A part may have no use for the last two.
	MergeColumns = `owner, wanted, ` + Lane
	// PostColumns are all that every part has of a post.
	PostColumns = `created_ms, id, kind, ` + ruleColumnsSQL
)

// Merges returns what a feed merges, and the condition that a post p of those parts is wanted. Between them they hold all its posts.
func (r Feed) Merges() (merges []Merge, keeps string) {
	switch {
	case r.filter.namesSources():
		owners := func(source Source, _ social.Kind) string { return r.filter.sources(source) }
		return mergesByKind(r.Kinds, r.filter, owners, r.MayKeepLane), r.Reaches() + ` AND ` + r.Keeps()
	case r.filter.HasLabelLists():
		return mergesByKind(r.Kinds, r.filter, r.owners, r.MayKeepLane), r.Keeps()
	}
	merges = r.userMerges()
	for _, kind := range r.Kinds.Kinds() {
		merges = append(merges, placeMerge(kind, r.owners, r.MayKeepLane))
	}
	return merges, r.Keeps()
}

// userMerges returns the merges of the followed users. A user whose every post is wanted is read as one list,
// and any other as one list for each kind that is.
func (r Feed) userMerges() (merges []Merge) {
	users := `(` + r.followedSince(userSource()) + `) users (owner)`
	withLanes := func(part Part, owners string) Merge {
		// A followee's drafts are in no feed. Their posts in a private group come by way of that group, unless
		// the reader has turned its posts off.
		readsAllCircles := `EXISTS (SELECT FROM (` + TurnedOff(Reader, social.KindBlog) + `) quiet WHERE (SELECT is_private FROM groups WHERE id = target_id))`
		if r.IncludeOwn {
			readsAllCircles += ` OR owner = ` + Reader
		}
		circles := `CASE WHEN ` + readsAllCircles + ` THEN ` + part.Lanes.array(r.viewer.isInCircle()) + `
			ELSE ARRAY[owner, owner | (` + followersCircle + `::bigint << 53)] END`
		return Merge{Part: part, Owners: `SELECT *, unnest(` + circles + `) AS ` + Lane + ` FROM (` + owners + `) owners`}
	}
	byKind := `SELECT owner, wanted FROM ` + users + `, unnest('` + kindList(r.Kinds) + `'::kind[]) wanted WHERE ` + bringsKindIn(Reader, "owner", "wanted")
	if r.Kinds == social.AllPostKinds() {
		inPart := TurnedOff(Reader, social.KindBlog) + ` UNION ALL ` + TurnedOff(Reader, social.KindComment)
		merges = append(merges, withLanes(authorPart(`true`), `SELECT owner, NULL::kind FROM `+users+` WHERE owner NOT IN (`+inPart+`)`))
		byKind += ` AND EXISTS (` + inPart + `) AND (owner IN (` + inPart + `)) IS TRUE`
	}
	return append(merges, withLanes(authorPart(`kind = wanted`), byKind))
}

// ownersFunc returns a query for the sources of one kind whose posts of one kind are to be read.
type ownersFunc func(Source, social.Kind) string

// mergesByKind returns merges that read the posts of some sources, each kind apart. They read the lists of a
// filter's labels if it has such. mayKeepLane fails only for a lane of which no post is wanted.
func mergesByKind(kinds social.KindSet, filter Filter, owners ownersFunc, mayKeepLane func(social.Kind) string) (merges []Merge) {
	for _, kind := range kinds.Kinds() {
		if filter.HasLabelLists() {
			lists := filter.LabelLists(unionOf(Sources(), kind, owners))
			merges = append(merges, laneMerge(TopicPart("owner", kind), lists, mayKeepLane(kind)))
			continue
		}
		merges = append(merges, laneMerge(authorParts(social.SetOf(kind))[0], owners(userSource(), kind), mayKeepLane(kind)), placeMerge(kind, owners, mayKeepLane))
	}
	return merges
}

// placeMerge returns the merge of one kind of post from the sources that are not users.
func placeMerge(kind social.Kind, owners ownersFunc, mayKeepLane func(social.Kind) string) Merge {
	if kind == social.KindComment {
		return Merge{Part: questionParts(social.SetOf(kind))[0], Owners: `SELECT *, NULL::kind, 0::bigint FROM (` + owners(questionSource(), kind) + `) owners`}
	}
	return laneMerge(TopicPart("owner", kind), unionOf([]Source{topicSource(), groupSource()}, kind, owners), mayKeepLane(kind))
}

func laneMerge(part Part, owners, mayKeepLane string) Merge {
	return Merge{Part: part, Owners: `SELECT owner, NULL::kind, ` + Lane + ` FROM (` + owners + `) owners (owner), LATERAL ` + part.Lanes.Where(mayKeepLane)}
}

// unionOf returns a query for the owners among those of some kinds of source that can have a post of a kind.
func unionOf(sources []Source, kind social.Kind, owners ownersFunc) string {
	var queries []string
	for _, source := range sources {
		if source.posts.Has(kind) {
			queries = append(queries, owners(source, kind))
		}
	}
	return strings.Join(queries, ` UNION ALL `)
}
