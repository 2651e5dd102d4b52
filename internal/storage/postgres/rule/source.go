package rule

import (
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Source is one kind of thing that can be followed. part.go says where its posts are listed.
type Source struct {
	kind         social.Kind
	FollowedList social.ListName

	// posts are the kinds of post that can have such a source.
	posts social.KindSet
	// isSourceOf is the condition that the post p has a source among the ids of the query %s. A feed may try it
	// on thousands of posts, so it first tests for null, which costs less than a look-up.
	isSourceOf string
	// visible returns the condition that a source exists, and that the viewer can see it.
	visible func(v Viewer, id string) string
}

// Sources returns every kind of source.
func Sources() []Source {
	return []Source{userSource(), questionSource(), topicSource(), groupSource()}
}

func userSource() Source {
	return Source{
		kind: social.KindUser, FollowedList: social.FollowedUsers, posts: social.AllPostKinds(),
		isSourceOf: `p.author_id IN (%s)`,
		visible:    Viewer.CanSeeUser,
	}
}

func questionSource() Source {
	return Source{
		kind: social.KindQuestion, FollowedList: social.FollowedQuestions, posts: social.SetOf(social.KindComment),
		isSourceOf: `(p.subject_id IS NOT NULL AND p.subject_id IN (%s))`,
		visible: func(v Viewer, id string) string {
			return `EXISTS (SELECT FROM posts q WHERE q.id = ` + id + ` AND ` + v.CanSeePost("q") + ` OFFSET 0)`
		},
	}
}

func topicSource() Source {
	return Source{
		kind: social.KindTopic, FollowedList: social.FollowedTopics, posts: social.SetOf(social.SubjectKinds()...),
		// IS TRUE has the followed topics hashed once, not joined again for each post.
		isSourceOf: `(p.topic_ids IS NOT NULL AND EXISTS (SELECT FROM (SELECT unnest(p.topic_ids)) of_post (topic) WHERE (topic IN (%s)) IS TRUE))`,
		visible: func(_ Viewer, id string) string {
			return `EXISTS (SELECT FROM topics WHERE id = ` + id + ` OFFSET 0)`
		},
	}
}

// groupSource takes a private group as visible only to its members, so that others do not learn who is in it.
func groupSource() Source {
	return Source{
		kind: social.KindGroup, FollowedList: social.FollowedGroups, posts: social.SetOf(social.SubjectKinds()...),
		isSourceOf: `(p.group_id IS NOT NULL AND p.group_id IN (%s))`,
		visible: func(v Viewer, id string) string {
			open := `true`
			if !v.Service {
				open = `(NOT g.is_private OR ` + tables.Follows.Has(v.ID, "g.id") + `)`
			}
			return `EXISTS (SELECT FROM groups g WHERE g.id = ` + id + ` AND ` + open + ` OFFSET 0)`
		},
	}
}

// Follows returns a FROM clause for the follows of this kind that a user has, of sources that v can see.
func (s Source) Follows(v Viewer, follower string) string {
	return fmt.Sprintf(`follows WHERE follower_id = %s AND target_kind = '%s' AND %s`, follower, s.kind, s.visible(v, "target_id"))
}

// TurnedOff returns a query for the sources that a user follows without the option for entries of a kind.
func TurnedOff(follower string, kind social.Kind) string {
	option := `posts`
	if kind == social.KindComment || kind == social.KindRepost {
		option = string(kind) + `s`
	}
	return `SELECT target_id FROM follow_options WHERE follower_id = ` + follower + ` AND NOT ` + option
}

// Brings returns the condition that a user who follows a source has the option for entries of a kind.
func Brings(follower, source string, kind social.Kind) string {
	return source + ` NOT IN (` + TurnedOff(follower, kind) + `)`
}

// bringsKindIn is Brings for the kind of post that a column has.
func bringsKindIn(follower, source, column string) string {
	return `CASE WHEN ` + column + ` = 'comment' THEN ` + Brings(follower, source, social.KindComment) + ` ELSE ` + Brings(follower, source, social.KindBlog) + ` END`
}

// OfKinds returns the condition that the post p is of one of some kinds. As text, the kind is a filter
// that cannot draw the planner to another index.
func OfKinds(kinds social.KindSet) string {
	if kinds == social.AllPostKinds() {
		return `true`
	}
	return `p.kind::text = ANY ('` + kindList(kinds) + `')`
}

// kindList returns some kinds as PostgreSQL writes an array.
func kindList(kinds social.KindSet) string {
	var names []string
	for _, kind := range kinds.Kinds() {
		names = append(names, string(kind))
	}
	return `{` + strings.Join(names, ",") + `}`
}
