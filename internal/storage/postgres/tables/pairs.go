// Package tables describes the tables of pairs and the stored counts. Flags, lists, counts, account
// deletion, `feedline check`, import and export all take their SQL from these descriptions.
package tables

import (
	"slices"

	"github.com/feedline/feedline/internal/social"
)

// Pairs is a table with one row for each user and object that stand in a relation. The row's time is in
// the column created_ms.
type Pairs struct {
	Table        string
	User, Object string // the two columns, which are unique together
	KindColumn   string // holds the object's kind, if the objects are of more than one table
	HasReaction  bool   // it has the column reaction, which holds what social.Reactions.Stored returns
	HasAsOf      bool   // a backend can sync it, so it has the column as_of_ms
	EndsForGood  bool   // the end of a pair is never forgotten, so that an old file cannot bring it back

	Relation social.Relation
	Reverse  social.Relation // the relation as the object sees it, if that is ever asked

	ObjectKinds []social.Kind
	// UserList lists a user's objects, and ObjectList an object's users. Either may be empty.
	UserList, ObjectList social.ListName
	// UserCounts are kept in the user's row, and ObjectCounts in the object's.
	UserCounts, ObjectCounts []Count

	// Doer and Done are the words from which an import file's headers are made, as in liker_id and liked_at.
	// A table without them has no `feedline import` of its own. Every table is exported and restored.
	Doer, Done string
}

// Count is a column that counts the pairs of its row.
type Count struct {
	Column string
	// Kind, if set, counts only the pairs with an object of this kind. The table must have the column target_kind.
	Kind social.Kind
}

var users, groups = []social.Kind{social.KindUser}, []social.Kind{social.KindGroup}

// The tables of pairs.
var (
	Follows = Pairs{
		Table: "follows", User: "follower_id", Object: "target_id", KindColumn: "target_kind", ObjectKinds: social.SourceKinds(), HasAsOf: true,
		Doer: "follower", Done: "followed",
		Relation: social.Follows, Reverse: social.FollowedBy, ObjectList: social.Followers,
		UserCounts: []Count{
			{Column: "followed_user_count", Kind: social.KindUser},
			{Column: "followed_question_count", Kind: social.KindQuestion},
			{Column: "followed_topic_count", Kind: social.KindTopic},
			{Column: "followed_group_count", Kind: social.KindGroup},
		},
		ObjectCounts: []Count{
			{Column: "follower_count", Kind: social.KindUser},
			{Column: "follower_count", Kind: social.KindQuestion},
			{Column: "follower_count", Kind: social.KindTopic},
			{Column: "follower_count", Kind: social.KindGroup},
		},
	}
	FollowRequests = Pairs{
		Table: "follow_requests", User: "follower_id", Object: "target_id", KindColumn: "target_kind", HasAsOf: true,
		ObjectKinds: []social.Kind{social.KindUser, social.KindGroup},
		Relation:    social.Requests, ObjectList: social.FollowRequests,
		UserCounts:   []Count{{Column: "sent_request_count"}},
		ObjectCounts: []Count{{Column: "received_request_count", Kind: social.KindUser}, {Column: "received_request_count", Kind: social.KindGroup}},
	}
	Likes = Pairs{
		Table: "likes", User: "user_id", Object: "post_id", ObjectKinds: social.PostKinds(), HasAsOf: true, HasReaction: true,
		Relation: social.Likes, UserList: social.LikedPosts, ObjectList: social.Likers, Doer: "liker", Done: "liked",
		ObjectCounts: []Count{{Column: "like_count"}},
	}
	Reposts = Pairs{
		Table: "reposts", User: "user_id", Object: "post_id", ObjectKinds: social.PostKinds(), HasAsOf: true,
		Relation: social.Reposts, Doer: "reposter", Done: "reposted",
		ObjectCounts: []Count{{Column: "repost_count"}},
	}
	Bookmarks = Pairs{
		Table: "bookmarks", User: "user_id", Object: "post_id", ObjectKinds: social.PostKinds(), HasAsOf: true,
		Relation: social.Bookmarked, UserList: social.Bookmarks, Doer: "bookmarker", Done: "bookmarked",
	}
	MutedThreads = Pairs{
		Table: "muted_threads", User: "user_id", Object: "post_id", ObjectKinds: social.SubjectKinds(), HasAsOf: true,
		Relation: social.MutesThread,
	}
	Mutes = Pairs{
		Table: "mutes", User: "user_id", Object: "target_id", ObjectKinds: users, HasAsOf: true,
		Relation: social.Mutes, UserList: social.MutedUsers, Doer: "muter", Done: "muted",
	}
	Blocks = Pairs{
		Table: "blocks", User: "user_id", Object: "target_id", ObjectKinds: users, HasAsOf: true,
		Relation: social.Blocks, Reverse: social.BlockedBy, UserList: social.BlockedUsers, Doer: "blocker", Done: "blocked",
	}
	Dismissals = Pairs{
		Table: "dismissals", User: "user_id", Object: "target_id", ObjectKinds: users,
		Relation: social.Dismisses,
	}
	DismissedPosts = Pairs{
		Table: "dismissed_posts", User: "user_id", Object: "post_id", ObjectKinds: social.PostKinds(),
		Relation: social.DismissesPost,
	}
	RemovedFollowers = Pairs{
		Table: "removed_followers", User: "user_id", Object: "follower_id", ObjectKinds: users,
		Relation: social.Removed,
	}
	Admins = Pairs{
		Table: "group_admins", User: "user_id", Object: "group_id", ObjectKinds: groups, HasAsOf: true, EndsForGood: true,
		Relation: social.Administers, ObjectList: social.Admins,
		UserCounts: []Count{{Column: "admin_group_count"}},
	}
	Bans = Pairs{
		Table: "group_bans", User: "user_id", Object: "group_id", ObjectKinds: groups, HasAsOf: true,
		Relation: social.BannedFrom, ObjectList: social.BannedUsers,
	}
	RemovedMembers = Pairs{
		Table: "removed_members", User: "user_id", Object: "group_id", ObjectKinds: groups,
		Relation: social.RemovedFrom,
	}
	Complaints = Pairs{
		Table: "complaints", User: "reporter_id", Object: "report_id", ObjectKinds: []social.Kind{social.KindReport},
		Relation:     social.Complains,
		ObjectCounts: []Count{{Column: "reporter_count"}},
	}
)

// AllPairs lists every table of pairs.
var AllPairs = []Pairs{
	Follows, FollowRequests, Likes, Reposts, Bookmarks, MutedThreads, Mutes, Blocks, Dismissals, DismissedPosts, RemovedFollowers,
	Admins, Bans, RemovedMembers, Complaints,
}

// HasObjects reports whether an object of some kind can be in the table.
func (p Pairs) HasObjects(kind social.Kind) bool { return slices.Contains(p.ObjectKinds, kind) }

// Row returns a FROM clause for the row of a user and an object, given SQL for their ids.
func (p Pairs) Row(user, object string) string {
	return p.Table + " WHERE " + p.User + " = " + user + " AND " + p.Object + " = " + object
}

// Has returns the condition that the table has a pair. OFFSET 0 keeps the plan at one index probe.
func (p Pairs) Has(user, object string) string {
	return "EXISTS (SELECT FROM " + p.Row(user, object) + " OFFSET 0)"
}

// ByRelation has the table of each relation. That of a reverse relation has its two columns exchanged.
var ByRelation = func() map[social.Relation]Pairs {
	all := map[social.Relation]Pairs{}
	for _, p := range AllPairs {
		if all[p.Relation] = p; p.Reverse != "" {
			all[p.Reverse] = Pairs{Table: p.Table, User: p.Object, Object: p.User, Relation: p.Reverse, ObjectKinds: users}
		}
	}
	return all
}()

// Of returns the name of the table that holds the objects of a kind.
func Of(kind social.Kind) string {
	if kind.IsPost() {
		return "posts"
	}
	return string(kind) + "s"
}
