package postgres

import (
	"cmp"
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// LockPost locks the post with this id and kind, and returns it, or nil unless the viewer can see it.
func (t *Tx) LockPost(viewer social.Caller, ref social.Ref) (*social.Post, error) {
	if !ref.Kind.IsPost() {
		return nil, nil
	}
	v, args := rule.ViewerOf(viewer)
	args["id"], args["kind"] = int64(ref.ID), string(ref.Kind)
	rows, err := db.Models[postRow](t.ctx, t.tx, t.lockPostSQL(v.CanSeePost("p"), "@id::bigint", "@kind::text"), args)
	if len(rows) == 0 || err != nil {
		return nil, err
	}
	return &rows[0].Post, nil
}

// lockPostSQL returns LockPost's statement from FROM on.
func (t *Tx) lockPostSQL(canSee, id, kind string) string {
	return `FROM posts p WHERE p.id = ` + id + ` AND p.kind::text = ` + kind + ` AND ` + canSee + ` FOR ` + t.rowLock(forWrite)
}

// PostTarget is a post that a user acts on.
type PostTarget struct {
	social.UserTarget
	EvenIfUnseen bool // the act is an undo or a service's, so the user need not be able to see the post
}

// LockedPost is what LockPosts tells of a post. Subject is zero unless it is a comment.
type LockedPost struct {
	Author, Subject, Group social.ID
	WhoCanComment          social.Commenters
}

// LockPosts is LockPost for many targets, and returns the posts that it found. It locks the newest first,
// because every write locks a comment before its subject.
func (t *Tx) LockPosts(targets []PostTarget) (map[social.UserTarget]LockedPost, error) {
	if len(targets) == 0 {
		return nil, nil
	}
	targets = slices.SortedFunc(slices.Values(targets), func(a, b PostTarget) int { return cmp.Compare(b.Target.ID, a.Target.ID) })
	type found struct {
		Place int
		LockedPost
	}
	args := pairArgs(collect.Map(targets, PostTarget.Pair))
	args["kinds"] = collect.Map(targets, func(u PostTarget) string { return string(u.Target.Kind) })
	args["unseen"] = collect.Map(targets, func(u PostTarget) bool { return u.EvenIfUnseen })
	canSee := `CASE WHEN target.unseen THEN ` + rule.Unrestricted.CanSeePost("p") + ` ELSE ` + rule.Viewer{ID: "target.viewer"}.CanSeePost("p") + ` END`
	posts := map[social.UserTarget]LockedPost{}
	return posts, db.ForEach(t.ctx, t.tx, `
		SELECT n - 1, post.* FROM unnest(@a::bigint[], @b::bigint[], @kinds::text[], @unseen::boolean[])
			WITH ORDINALITY target (viewer, id, kind, unseen, n), LATERAL (
				SELECT author_id, coalesce(subject_id, 0) AS subject, coalesce(group_id, 0) AS in_group, coalesce(who_can_comment, '') AS commenters
				`+t.lockPostSQL(canSee, "target.id", "target.kind")+`) post`,
		args, func(row found) { posts[targets[row.Place].UserTarget] = row.LockedPost })
}

// IsPublic reports whether everyone can see a post.
func (t *Tx) IsPublic(post social.ID) (bool, error) {
	found, err := t.idSet(`SELECT id FROM posts p WHERE id = @id AND `+rule.IsPublic("p"), db.Args{"id": int64(post)})
	return found[post], err
}

// WhoCannotSee returns those of some users who cannot see a post.
func (t *Tx) WhoCannotSee(post social.ID, users []social.ID) ([]social.ID, error) {
	if len(users) == 0 {
		return nil, nil
	}
	return db.Query[social.ID](t.ctx, t.tx, `
		SELECT viewer FROM unnest(@users::bigint[]) viewer, posts p WHERE p.id = @post AND NOT (`+rule.Viewer{ID: "viewer"}.CanSeePost("p")+`)`,
		db.Args{"post": post, "users": users})
}

// RequirePost is LockPost for a post that the write needs: without it, it returns NOT_FOUND.
func (t *Tx) RequirePost(viewer social.Caller, ref social.Ref) (*social.Post, error) {
	if err := ref.Expect(social.PostKinds()...); err != nil {
		return nil, err
	}
	post, err := t.LockPost(viewer, ref)
	if err == nil && post == nil {
		return nil, social.NotFound(social.PostKinds()...)
	}
	return post, err
}

// AuthorOf returns the author of a post, or zero for none.
func (t *Tx) AuthorOf(post social.ID) (author social.ID, err error) {
	if post != 0 {
		_, err = t.scan(t.tx.NewSelect().Model((*postRow)(nil)).Column("author_id").Where("id = ?", post), &author)
	}
	return author, err
}

// GroupOf returns the group that a post's root is in, or zero for none.
func (t *Tx) GroupOf(post *social.Post) (group social.ID, err error) {
	if post.SubjectID == 0 {
		return post.GroupID, nil
	}
	_, err = t.scan(t.tx.NewSelect().Model((*postRow)(nil)).ColumnExpr("coalesce(group_id, 0)").Where("id = ?", post.SubjectID), &group)
	return group, err
}

// IsAdminOver reports whether a user is an admin of the group that a post's root is in.
func (t *Tx) IsAdminOver(user social.ID, post *social.Post) (bool, error) {
	return db.QueryRow[bool](t.ctx, t.tx, `
		SELECT true FROM posts root WHERE id = @root AND NOT `+rule.Ended("root")+` AND `+rule.NotDeleted("author_id")+`
			AND `+tables.Admins.Has("@user::bigint", "root.group_id"), db.Args{"user": user, "root": cmp.Or(post.SubjectID, post.ID)})
}

// pinsSQL returns a FROM clause for the pinned posts p of a user or a group.
func pinsSQL(owner string) string {
	return `posts p WHERE coalesce(group_id, author_id) = ` + owner + ` AND pinned_ms IS NOT NULL`
}

// Pins returns the pinned posts of a locked user or group, parted by whether a viewer can see them.
func (t *Tx) Pins(viewer social.Caller, owner social.ID) (seen, unseen []social.ID, err error) {
	v, args := rule.ViewerOf(viewer)
	args["owner"] = owner
	pins, err := db.QueryRow[struct{ Seen, Unseen []social.ID }](t.ctx, t.tx, `
		SELECT array_agg(id) FILTER (WHERE seen), array_agg(id ORDER BY pinned_ms) FILTER (WHERE NOT seen)
		FROM (SELECT id, pinned_ms, `+v.CanSeePost("p")+` AS seen FROM `+pinsSQL("@owner::bigint")+`) pins`, args)
	return pins.Seen, pins.Unseen, err
}

// SetPinned pins a post as of a time, or with nil unpins it.
func (t *Tx) SetPinned(post social.ID, at *social.Millis) error {
	return t.run(t.tx.NewUpdate().Model((*postRow)(nil)).Set("pinned_ms = ?", at).Where("id = ?", post))
}

// countComments adds delta to the counts that include those of some posts that are comments.
func (t *Tx) countComments(delta int, posts ...*social.Post) error {
	counts := countChanges{}
	for _, post := range posts {
		if post.Kind == social.KindComment {
			counts.add(tables.CommentsOnPost, post.SubjectID, delta)
			counts.add(tables.CommentsByUser, post.AuthorID, delta)
			counts.add(tables.Replies, post.ReplyToID, delta)
		}
	}
	return t.changeCounts(counts)
}
