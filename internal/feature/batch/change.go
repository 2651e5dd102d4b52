package batch

import (
	"cmp"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/feature/follow"
	"github.com/feedline/feedline/internal/feature/group"
	"github.com/feedline/feedline/internal/feature/moderate"
	"github.com/feedline/feedline/internal/feature/post"
	"github.com/feedline/feedline/internal/feature/topic"
	"github.com/feedline/feedline/internal/social"
)

// Change is one change of any kind. The functions in this file make one.
type Change struct {
	kind   *kind
	value  any                // what the kind's feature takes
	writes key                // the object or the pair that it changes
	names  []social.Reference // every object that it names
	err    error              // set if it is malformed
}

// key is an object, or with a second reference a pair.
type key [2]social.Reference

// kind is how the changes of one kind are applied.
type kind struct {
	apply func(*external.Batch, []Change) ([]external.Result, error)
	traits
}

type traits struct {
	// perTransaction keeps a transaction short, because users' own writes wait for the rows that it holds.
	perTransaction int
	// reachesFurther is set if a change may affect, or depend on, objects and pairs that it does not name.
	reachesFurther bool
	createsTopics  bool
	// choosesReaders is set for a relation that decides who is sent the next posts of its target.
	choosesReaders bool
}

// Most kinds take a fixed number of statements for a whole transaction. The rest take some for each change.
const many, few = 250, 25

func kindOf[T any](apply func(*external.Batch, []T) ([]external.Result, error), t traits) *kind {
	return &kind{traits: t, apply: func(b *external.Batch, changes []Change) ([]external.Result, error) {
		return apply(b, collect.Map(changes, func(c Change) T { return c.value.(T) }))
	}}
}

// RelationKind is a relation that a backend can turn on and off. Its values are those of the API's enum.
type RelationKind string

// The kinds of relation that other code names.
const (
	Follow RelationKind = "FOLLOW"
	Like   RelationKind = "LIKE"
	Mute   RelationKind = "MUTE"
)

var (
	users       = kindOf(account.SyncUsers, traits{perTransaction: many})
	topics      = kindOf(topic.SyncTopics, traits{perTransaction: many})
	groups      = kindOf(group.SyncGroups, traits{perTransaction: few})
	pins        = kindOf(post.SyncPins, traits{perTransaction: few, reachesFurther: true})
	posts       = kindOf(post.SyncPosts, traits{perTransaction: many, createsTopics: true})
	hides       = kindOf(moderate.SyncHides, traits{perTransaction: few, reachesFurther: true})
	removals    = kindOf(syncRemovals, traits{perTransaction: few, reachesFurther: true})
	threadMutes = kindOf(post.SyncMutedThreads, traits{perTransaction: many})
	relations   = map[RelationKind]*kind{
		Follow:           kindOf(follow.SyncFollows, traits{perTransaction: many, createsTopics: true, choosesReaders: true}),
		"FOLLOW_REQUEST": kindOf(follow.SyncRequests, traits{perTransaction: many}),
		Like:             kindOf(post.SyncLikes, traits{perTransaction: many}),
		"REPOST":         kindOf(post.SyncReposts, traits{perTransaction: few, reachesFurther: true}),
		"ADMIN":          kindOf(follow.SyncAdmins, traits{perTransaction: many, choosesReaders: true}),
		"BAN":            kindOf(follow.SyncBans, traits{perTransaction: many, choosesReaders: true}),
		"BOOKMARK":       kindOf(post.SyncBookmarks, traits{perTransaction: many}),
		Mute:             kindOf(follow.SyncMutes, traits{perTransaction: many, choosesReaders: true}),
		"BLOCK":          kindOf(follow.SyncBlocks, traits{perTransaction: many, reachesFurther: true}),
	}
)

// User creates or updates a user.
func User(u account.Upsert) Change { return ofObject(users, u, u.User) }

// Topic creates or updates a topic.
func Topic(u topic.Upsert) Change { return ofObject(topics, u, u.Topic) }

// Group creates or updates a group.
func Group(u group.Upsert) Change { return ofObject(groups, u, u.Group) }

// Pin pins a post, or unpins it.
func Pin(p post.Pin) Change { return ofObject(pins, p, p.Post) }

// Post creates or updates a post.
func Post(u post.Upsert) Change { return ofObject(posts, u, u.Post, u.Others()...) }

// Hide hides a post or suspends a user, or undoes that.
func Hide(h moderate.Hide) Change { return ofObject(hides, h, h.Target) }

// Remove deletes a user, a topic, a group or a post.
func Remove(target social.Reference) Change { return ofObject(removals, target, target) }

// Relation turns a relation on or off. A mute of a post is one of its thread.
func Relation(kind RelationKind, r external.Relation) Change {
	change := Change{kind: relations[kind], value: r, writes: key{r.User, r.Target}, names: []social.Reference{r.User, r.Target}}
	if kind == Mute && r.Target.Kind.IsPost() {
		change.kind = threadMutes
	}
	return change
}

// Unless marks the change as malformed if err is not nil. It is then not applied, and has err as its result.
func (c Change) Unless(err error) Change {
	c.err = err
	return c
}

// Target returns the object that the change is about, or for a relation its target.
func (c Change) Target() social.Reference { return cmp.Or(c.writes[1], c.writes[0]) }

func ofObject(kind *kind, value any, object social.Reference, others ...social.Reference) Change {
	return Change{kind: kind, value: value, writes: key{object}, names: append(others, object)}
}
