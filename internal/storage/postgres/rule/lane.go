package rule

import (
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Some lists are kept in lanes, so that a read never goes through a flood of entries only to drop them. It
// merges the lanes, and skips those of which it would show nothing.
//
// In a list of posts, the number of a lane is a circle. A circle is a set of posts that the same viewers can
// see: the posts of one private group, or else those of one author that have the same audience. The SQL
// function circle_of gives a post's circle. Its high bits are one of the sorts below, and the rest is the
// id of the author or the group.
//
// An author's own list has a lane for each circle. The table topic_posts lists the posts of each topic and
// group, and all posts under topic 0. There a circle gets a lane only if it floods the list, and all other
// entries are in lane 0.
const (
	openCircle      = `0`
	followersCircle = `1`
	authorCircle    = `2`
	groupCircle     = `3` // of a private group
)

const (
	// Lane is SQL for the lane that is being read.
	Lane = `lane_id`
	// LaneOwner is SQL for the id of the author or the group whose circle that lane is.
	LaneOwner = `(lane_id & ((1::bigint << 53) - 1))`
	// CircleSQL is the circle of a row of posts.
	CircleSQL = `circle_of(author_id, audience, group_id, in_private_group)`
)

// Lanes describes a list that is kept in lanes. An index of the table has the lane after the columns that pick the list.
type Lanes struct {
	Table, Column string
	List          string // the condition that picks the list's entries
}

// Where returns a table whose one column is Lane. It has lane 0, and the other lanes for which a condition
// holds. It costs one probe of the index for each lane.
func (l Lanes) Where(condition string) string {
	// The null limit changes no result. With the array it makes the planner expect one lane instead of fifty,
	// which would inflate the statement's cost and have it planned again on every call.
	return `(SELECT unnest(` + l.array(condition) + `) LIMIT (SELECT NULL::int)) lanes (` + Lane + `)`
}

func (l Lanes) array(condition string) string {
	return `ARRAY(
		WITH RECURSIVE found (` + Lane + `) AS (
			SELECT 0::bigint
			UNION ALL SELECT next.lane FROM found, LATERAL (
				SELECT ` + l.Column + ` FROM ` + l.Table + ` WHERE ` + l.List + ` AND ` + l.Column + ` > ` + Lane + ` ORDER BY 1 LIMIT 1) next (lane))
		SELECT * FROM found WHERE CASE WHEN ` + Lane + ` = 0 THEN true ELSE ` + condition + ` END)`
}

// isInCircle returns a condition that fails only if the audience or the group of the posts in Lane keeps the viewer from them all.
func (v Viewer) isInCircle() string {
	if v.Service {
		return `true`
	}
	follows := tables.Follows.Has(v.ID, LaneOwner)
	return `CASE WHEN ` + Lane + ` >> 53 = ` + openCircle + ` OR ` + LaneOwner + ` = ` + v.ID + ` THEN true
		WHEN ` + Lane + ` >> 53 = ` + authorCircle + ` THEN false
		WHEN ` + follows + ` THEN true
		WHEN ` + Lane + ` >> 53 = ` + followersCircle + ` THEN ` + v.isAnAdmin() + `
		ELSE EXISTS (SELECT FROM posts WHERE author_id = ` + v.ID + ` AND ` + CircleSQL + ` = ` + Lane + ` OFFSET 0) END`
}

// isAnAdmin returns the condition that the viewer is an admin of some group, where they see more than others.
func (v Viewer) isAnAdmin() string {
	return `EXISTS (SELECT FROM ` + tables.Admins.Table + ` WHERE user_id = ` + v.ID + ` OFFSET 0)`
}

// MaySeeLane returns a condition that fails only if CanSeePost fails for all the posts of a kind in Lane.
// What it asks about an author holds for any group.
func (v Viewer) MaySeeLane(kind social.Kind) string {
	if v.Service || kind == social.KindComment { // Who sees a comment depends on what it is on.
		return v.CanSeeUser(LaneOwner)
	}
	return v.CanSeeUser(LaneOwner) + ` AND ` + v.isInCircle() + ` AND (` + LaneOwner + ` = ` + v.ID + ` OR ` + v.isAnAdmin() + `
		OR (` + v.CanSeeListsOf(LaneOwner) + ` AND NOT ` + v.isBlockedBy(LaneOwner) + `))`
}

// MayKeepLane returns a condition that fails only if the feed leaves out all the posts of a kind in Lane.
func (r Feed) MayKeepLane(kind social.Kind) string {
	condition := r.viewer.MaySeeLane(kind) + ` AND ` + LaneOwner + ` NOT IN (` + Silenced(Reader) + `)`
	if r.forInbox && kind != social.KindComment { // An inbox needs no private group's posts before its reader joins that group.
		condition += ` AND (` + Lane + ` >> 53 <> ` + groupCircle + ` OR ` + Viewer{ID: Reader}.isInCircle() + `)`
	}
	if !r.IncludeOwn {
		condition += ` AND ` + LaneOwner + ` <> ` + Reader
	}
	return condition
}
