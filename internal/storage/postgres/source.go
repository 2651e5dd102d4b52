package postgres

import (
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/social"
)

// sourceKind is all that SQL knows of one kind of thing that can be followed.
type sourceKind struct {
	kind                social.Kind
	followedList        social.ListName
	followers, followed counter

	postKinds social.KindSet // that can have such a source
	// posts is a table p with the columns of posts, and a WHERE clause that picks those of the source
	// named owner. An index has those of each kind in the order of (created_ms, id).
	posts string
	// allKindsIndexed says that an index has them in that order across kinds too.
	allKindsIndexed bool
	// isSourceOf is the condition that the post p has a source among the ids of the query %s.
	isSourceOf string
	// visible returns the condition that a source exists, and that the viewer can see it.
	visible func(v viewerSQL, id string) string
}

// sourceKinds returns every kind of source.
func sourceKinds() []sourceKind { return []sourceKind{userSource(), questionSource(), topicSource()} }

func userSource() sourceKind {
	return sourceKind{
		kind: social.KindUser, followedList: social.FollowedUsers, followers: userFollowerCounter, followed: followedUserCounter,
		postKinds: social.AllPostKinds(), allKindsIndexed: true,
		posts:      `posts p WHERE p.author_id = owner`,
		isSourceOf: `p.author_id IN (%s)`,
		visible:    viewerSQL.canSeeUser,
	}
}

func questionSource() sourceKind {
	return sourceKind{
		kind: social.KindQuestion, followedList: social.FollowedQuestions, followers: postFollowerCounter, followed: followedQuestionCounter,
		postKinds: social.SetOf(social.KindComment), allKindsIndexed: true,
		posts:      `posts p WHERE p.subject_id = owner`,
		isSourceOf: `p.subject_id IN (%s)`,
		visible: func(v viewerSQL, id string) string {
			return `EXISTS (SELECT FROM posts q WHERE q.id = ` + id + ` AND ` + v.canSeePost("q") + ` OFFSET 0)`
		},
	}
}

func topicSource() sourceKind {
	return sourceKind{
		kind: social.KindTopic, followedList: social.FollowedTopics, followers: topicFollowerCounter, followed: followedTopicCounter,
		postKinds: social.SetOf(social.SubjectKinds()...),
		posts: `(
			SELECT t.topic_id, t.created_ms, t.post_id AS id, t.kind, post.*
			FROM topic_posts t, LATERAL (SELECT ` + ruleColumnsSQL + ` FROM posts WHERE id = t.post_id OFFSET 0) post
		) p WHERE p.topic_id = owner`,
		// IS TRUE has the followed topics hashed once, not joined again for each post.
		isSourceOf: `(p.topic_ids IS NOT NULL AND EXISTS (SELECT FROM unnest(p.topic_ids) topic WHERE (topic IN (%s)) IS TRUE))`,
		visible: func(_ viewerSQL, id string) string {
			return `EXISTS (SELECT FROM topics WHERE id = ` + id + ` OFFSET 0)`
		},
	}
}

func sourceKindOf(kind social.Kind) (sourceKind, error) {
	for _, source := range sourceKinds() {
		if source.kind == kind {
			return source, nil
		}
	}
	return sourceKind{}, social.UnknownKind(kind)
}

// follows returns a FROM clause for the follows of this kind that a user has, of sources that v can see.
func (s sourceKind) follows(v viewerSQL, follower string) string {
	return fmt.Sprintf(`follows WHERE follower_id = %s AND target_kind = '%s' AND %s`, follower, s.kind, s.visible(v, "target_id"))
}

// postsOf returns FROM clauses that between them hold the source's posts of some kinds. Each has an
// index of its own, so that a rare kind is not looked for among all the others.
func (s sourceKind) postsOf(kinds social.KindSet) (clauses []string) {
	if kinds &= s.postKinds; kinds == s.postKinds && s.allKindsIndexed {
		return []string{s.posts}
	}
	for _, kind := range kinds.Kinds() {
		clauses = append(clauses, s.posts+` AND p.kind = '`+string(kind)+`'`)
	}
	return clauses
}

// ofKinds returns the condition that the post p is of one of some kinds. As text, the kind is a filter
// that cannot draw the planner to another index.
func ofKinds(kinds social.KindSet) string {
	var names []string
	for _, kind := range kinds.Kinds() {
		names = append(names, string(kind))
	}
	return `p.kind::text = ANY ('{` + strings.Join(names, ",") + `}')`
}
