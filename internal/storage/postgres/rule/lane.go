package rule

import "github.com/feedline/feedline/internal/social"

// The posts of a topic, and all posts under topic 0, are listed by kind and time in the table topic_posts.
// Each such list is kept in lanes. An author who floods it gets a lane of their own, whose number is their
// id, and all other entries are in lane 0. A read merges the lanes, but skips those of authors whom it would
// not show. So it never reads a flood of posts only to drop them.

// Lane is SQL for the lane that is being read.
const Lane = `lane_id`

// Part is some of the posts of a source, which one index has in the order of (created_ms, id).
type Part struct {
	// Posts is a table p with the columns of posts that the rules read, and a WHERE clause that picks those of
	// the source named owner. If the part has lanes, it picks those in Lane.
	Posts string
	// Kind is empty if the part has posts of several kinds.
	Kind social.Kind
	// list is the condition on topic_posts that picks the part's entries. It is empty for a part without lanes.
	list string
}

// TopicPart returns the posts of one kind that have a topic, given SQL for its id. Topic 0 has every post.
func TopicPart(topic string, kind social.Kind) Part {
	list := `topic_id = ` + topic + ` AND kind = '` + string(kind) + `'`
	return Part{Kind: kind, list: list, Posts: `(
		SELECT entry.*, post.* FROM (` + laneEntries(list) + `) entry,
			LATERAL (SELECT ` + ruleColumnsSQL + ` FROM posts WHERE id = entry.id OFFSET 0) post
	) p WHERE true`}
}

func laneEntries(list string) string {
	return `SELECT created_ms, post_id AS id, kind FROM topic_posts WHERE ` + list + ` AND lane = ` + Lane
}

// HasLanes reports whether the part must be read lane by lane.
func (p Part) HasLanes() bool { return p.list != "" }

// Entries returns a query for the time, id and kind of the posts in one lane. It reads only an index.
func (p Part) Entries() string { return laneEntries(p.list) }

// Lanes returns a table whose one column is Lane. It has lane 0, and the other lanes for which a condition
// holds. In that condition, Lane is the id of the lane's author.
func (p Part) Lanes(condition string) string { return Lanes("topic_posts", p.list, condition) }

// Lanes is Part.Lanes for a list in any table whose index has the lane after the columns that pick the list.
// It costs one probe of that index for each lane.
func Lanes(table, list, condition string) string {
	// The array and the null limit change no result. They make the planner expect one lane instead of fifty,
	// which would inflate the statement's cost and have it planned again on every call.
	return `(SELECT unnest(ARRAY(
		WITH RECURSIVE found (` + Lane + `) AS (
			SELECT 0::bigint
			UNION ALL SELECT next.lane FROM found,
				LATERAL (SELECT lane FROM ` + table + ` WHERE ` + list + ` AND lane > ` + Lane + ` ORDER BY lane LIMIT 1) next)
		SELECT * FROM found WHERE CASE WHEN ` + Lane + ` = 0 THEN true ELSE ` + condition + ` END
	)) LIMIT (SELECT NULL::int)) lanes (` + Lane + `)`
}

// MaySeePostsBy returns a condition that fails only if CanSeePost fails for all of an author's posts of a kind.
func (v Viewer) MaySeePostsBy(author string, kind social.Kind) string {
	if v.Service || kind == social.KindComment { // Who sees a comment depends on what it is on.
		return v.CanSeeUser(author)
	}
	return NotDeleted(author) + ` AND (` + author + ` = ` + v.ID + ` OR (` + v.CanSeeListsOf(author) + ` AND NOT ` + v.isBlockedBy(author) + `))`
}

// MayKeepPostsBy returns a condition that fails only if Keeps fails for all of an author's posts of a kind.
func (r Feed) MayKeepPostsBy(author string, kind social.Kind) string {
	condition := r.viewer.MaySeePostsBy(author, kind) + ` AND ` + author + ` NOT IN (` + Silenced(Reader) + `)`
	if !r.IncludeOwn {
		condition += ` AND ` + author + ` <> ` + Reader
	}
	return condition
}
