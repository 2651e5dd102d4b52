package rule

import (
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
)

// Part is some of the posts of a source, which one index has in the order of (created_ms, id). The posts of
// a rare kind are a part of their own, so that they are not looked for among all the others.
type Part struct {
	// Posts is a table p with the columns of posts that the rules read, and a WHERE clause that picks those of
	// the source named owner. If the part has lanes, it picks those in Lane.
	Posts string
	// Kind is set only in a TopicPart.
	Kind social.Kind
	// Lanes is the zero value for a part that has none.
	Lanes Lanes
}

// authorParts returns the parts that hold a user's posts of some kinds.
func authorParts(kinds social.KindSet) []Part {
	if kinds == social.AllPostKinds() {
		return []Part{authorPart(`true`)}
	}
	return collect.Map(kinds.Kinds(), func(kind social.Kind) Part { return authorPart(`kind = '` + string(kind) + `'`) })
}

// authorPart returns those of a user's posts whose kind meets a condition.
func authorPart(ofKind string) Part {
	list := `author_id = owner AND ` + ofKind
	return Part{Lanes: Lanes{Table: "posts", Column: CircleSQL, List: list}, Posts: `posts p WHERE ` + list + ` AND ` + CircleSQL + ` = ` + Lane}
}

// questionParts returns the part that holds the comments on a question, if those are among some kinds.
func questionParts(kinds social.KindSet) []Part {
	if !kinds.Has(social.KindComment) {
		return nil
	}
	return []Part{{Posts: `posts p WHERE p.subject_id = owner`}}
}

// topicParts returns the parts that hold the posts of some kinds of a topic or a group.
func topicParts(kinds social.KindSet) []Part {
	return collect.Map((kinds & social.SetOf(social.SubjectKinds()...)).Kinds(), func(kind social.Kind) Part { return TopicPart("owner", kind) })
}

// TopicPart returns the posts of one kind of a topic, a group or a list of a label, given SQL for its id. Topic 0 has every post.
func TopicPart(topic string, kind social.Kind) Part {
	part := Part{Kind: kind, Lanes: Lanes{Table: "topic_posts", Column: "lane", List: `topic_id = ` + topic + ` AND kind = '` + string(kind) + `'`}}
	part.Posts = `(
		SELECT entry.*, post.* FROM (` + part.Entries() + `) entry,
			LATERAL (SELECT ` + ruleColumnsSQL + ` FROM posts WHERE id = entry.id OFFSET 0) post
	) p WHERE true`
	return part
}

// Entries returns a query for the time, id and kind of the posts in one lane of a TopicPart. It reads only an index.
func (p Part) Entries() string {
	return `SELECT created_ms, post_id AS id, kind FROM topic_posts WHERE ` + p.Lanes.List + ` AND lane = ` + Lane
}

// OutboxParts returns parts that between them hold the posts of some kinds of the source named owner. If its
// kind is not known they are those of every kind of source, of which all but its own are empty.
func OutboxParts(owner social.Kind, kinds social.KindSet) []Part {
	switch {
	case owner == social.KindUser:
		return authorParts(kinds)
	case owner != "" && owner != social.KindQuestion:
		return topicParts(kinds)
	default:
		return slices.Concat(authorParts(kinds), questionParts(kinds), topicParts(kinds))
	}
}

// MaySeeLaneOf is MaySeeLane for a part. For an author's own list it is cheaper, because whoever reads that
// has asked already whether the viewer can see the author's posts.
func (v Viewer) MaySeeLaneOf(part Part) string {
	if part.Lanes.Column == CircleSQL {
		return v.isInCircle()
	}
	return v.MaySeeLane(part.Kind)
}
