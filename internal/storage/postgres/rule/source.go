package rule

import (
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/social"
)

// Source is all that SQL knows of one kind of thing that can be followed.
type Source struct {
	kind         social.Kind
	FollowedList social.ListName

	postKinds social.KindSet // that can have such a source
	// MostPerPost is how many sources of this kind one post can have.
	MostPerPost int
	// posts is Part.Posts for all the kinds together. A topic has none, because it has a list for each kind.
	posts string
	// isSourceOf is the condition that the post p has a source among the ids of the query %s.
	isSourceOf string
	// visible returns the condition that a source exists, and that the viewer can see it.
	visible func(v Viewer, id string) string
}

// Sources returns every kind of source.
func Sources() []Source { return []Source{userSource(), questionSource(), topicSource()} }

func userSource() Source {
	return Source{
		kind: social.KindUser, FollowedList: social.FollowedUsers,
		postKinds: social.AllPostKinds(), MostPerPost: 1,
		posts:      `posts p WHERE p.author_id = owner`,
		isSourceOf: `p.author_id IN (%s)`,
		visible:    Viewer.CanSeeUser,
	}
}

func questionSource() Source {
	return Source{
		kind: social.KindQuestion, FollowedList: social.FollowedQuestions,
		postKinds: social.SetOf(social.KindComment), MostPerPost: 1,
		posts:      `posts p WHERE p.subject_id = owner`,
		isSourceOf: `p.subject_id IN (%s)`,
		visible: func(v Viewer, id string) string {
			return `EXISTS (SELECT FROM posts q WHERE q.id = ` + id + ` AND ` + v.CanSeePost("q") + ` OFFSET 0)`
		},
	}
}

func topicSource() Source {
	return Source{
		kind: social.KindTopic, FollowedList: social.FollowedTopics,
		postKinds: social.SetOf(social.SubjectKinds()...), MostPerPost: social.MaxTopics,
		// IS TRUE has the followed topics hashed once, not joined again for each post.
		isSourceOf: `(p.topic_ids IS NOT NULL AND EXISTS (SELECT FROM unnest(p.topic_ids) topic WHERE (topic IN (%s)) IS TRUE))`,
		visible: func(_ Viewer, id string) string {
			return `EXISTS (SELECT FROM topics WHERE id = ` + id + ` OFFSET 0)`
		},
	}
}

// Follows returns a FROM clause for the follows of this kind that a user has, of sources that v can see.
func (s Source) Follows(v Viewer, follower string) string {
	return fmt.Sprintf(`follows WHERE follower_id = %s AND target_kind = '%s' AND %s`, follower, s.kind, s.visible(v, "target_id"))
}

// PostsOf returns parts that between them hold the source's posts of some kinds. Each has an
// index of its own, so that a rare kind is not looked for among all the others.
func (s Source) PostsOf(kinds social.KindSet) (parts []Part) {
	if kinds &= s.postKinds; kinds == s.postKinds && s.kind != social.KindTopic {
		return []Part{{Posts: s.posts}}
	}
	for _, kind := range kinds.Kinds() {
		if s.kind == social.KindTopic {
			parts = append(parts, TopicPart("owner", kind))
		} else {
			parts = append(parts, Part{Kind: kind, Posts: s.posts + ` AND p.kind = '` + string(kind) + `'`})
		}
	}
	return parts
}

// OfKinds returns the condition that the post p is of one of some kinds. As text, the kind is a filter
// that cannot draw the planner to another index.
func OfKinds(kinds social.KindSet) string {
	var names []string
	for _, kind := range kinds.Kinds() {
		names = append(names, string(kind))
	}
	return `p.kind::text = ANY ('{` + strings.Join(names, ",") + `}')`
}
