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

// LockPosts is LockPost for many targets, in the order of their ids. It returns the author of each post that it found.
func (t *Tx) LockPosts(targets []PostTarget) (map[social.UserTarget]social.ID, error) {
	if len(targets) == 0 {
		return nil, nil
	}
	targets = slices.SortedFunc(slices.Values(targets), func(a, b PostTarget) int { return cmp.Compare(a.Target.ID, b.Target.ID) })
	type found struct {
		Place  int
		Author social.ID
	}
	args := pairArgs(collect.Map(targets, PostTarget.Pair))
	args["kinds"] = collect.Map(targets, func(u PostTarget) string { return string(u.Target.Kind) })
	args["unseen"] = collect.Map(targets, func(u PostTarget) bool { return u.EvenIfUnseen })
	canSee := `CASE WHEN target.unseen THEN ` + rule.Unrestricted.CanSeePost("p") + ` ELSE ` + rule.Viewer{ID: "target.viewer"}.CanSeePost("p") + ` END`
	authors := map[social.UserTarget]social.ID{}
	return authors, db.ForEach(t.ctx, t.tx, `
		SELECT n - 1, post.author_id FROM unnest(@a::bigint[], @b::bigint[], @kinds::text[], @unseen::boolean[])
			WITH ORDINALITY target (viewer, id, kind, unseen, n), LATERAL (SELECT author_id `+t.lockPostSQL(canSee, "target.id", "target.kind")+`) post`,
		args, func(row found) { authors[targets[row.Place].UserTarget] = row.Author })
}

// IsPublic reports whether everyone can see a post.
func (t *Tx) IsPublic(post social.ID) (bool, error) {
	found, err := t.idSet(`SELECT id FROM posts p WHERE id = @id AND `+rule.IsPublic("p"), db.Args{"id": int64(post)})
	return found[post], err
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

// PostByKey returns the post that an author published with an idempotency key, or nil.
func (t *Tx) PostByKey(author social.ID, key string) (*social.Post, error) {
	var row postRow
	found, err := t.scan(t.tx.NewSelect().Model(&row).Where("author_id = ? AND idempotency_key = ?", author, key))
	return onlyIf(found, &row.Post), err
}

// CreatePost stores a post and counts it. It returns nil if the external id is taken. The author, the
// subject and any comment that it answers must be locked.
func (t *Tx) CreatePost(draft social.Draft) (*social.Post, error) {
	post := &social.Post{Kind: draft.Kind, AuthorID: draft.AuthorID, SubjectID: draft.Subject.ID, Body: draft.Body, EditedAt: draft.EditedAt}
	if draft.ReplyTo != nil {
		post.ReplyToID = draft.ReplyTo.ID
	}
	if draft.ExternalID != "" {
		post.ImportKey = social.ImportKey(draft.ExternalID)
	}
	stored, err := db.QueryRow[struct {
		ID, SubjectAuthorID social.ID
		CreatedAt           social.Millis
		SubjectKind         social.Kind
	}](t.ctx, t.tx, `
		INSERT INTO posts (kind, author_id, subject_id, reply_to_id, title, content, image_urls, metadata, topic_ids, mention_ids,
			import_key, idempotency_key, created_ms, edited_ms, as_of_ms)
		VALUES (@kind::text::kind, @author, nullif(@subject::bigint, 0), nullif(@reply_to::bigint, 0), @title, @content,
			coalesce(@image_urls::text[], '{}'), nullif(@metadata, '')::json, nullif(@topics::bigint[], '{}'), nullif(@mentions::bigint[], '{}'),
			nullif(@import_key, ''), nullif(@idempotency_key, ''), coalesce(@created, now_ms()), @edited, @as_of)
		ON CONFLICT (import_key, kind) WHERE import_key IS NOT NULL DO NOTHING
		RETURNING id, coalesce(subject_author_id, 0), created_ms, coalesce(subject_kind::text, '')`,
		db.Args{
			"kind": string(post.Kind), "author": post.AuthorID, "subject": post.SubjectID, "reply_to": post.ReplyToID,
			"title": post.Title, "content": post.Content, "image_urls": post.ImageURLs, "metadata": post.Metadata,
			"topics": post.TopicIDs, "mentions": post.MentionIDs,
			"import_key": post.ImportKey, "idempotency_key": draft.IdempotencyKey,
			"created": (*int64)(draft.CreatedAt), "edited": (*int64)(draft.EditedAt), "as_of": (*int64)(draft.AsOf),
		})
	if stored.ID == 0 || err != nil {
		return nil, err
	}
	post.ID, post.CreatedAt, post.SubjectKind, post.SubjectAuthorID = stored.ID, stored.CreatedAt, stored.SubjectKind, stored.SubjectAuthorID
	return post, t.countComment(post, 1)
}

func (t *Tx) countComment(post *social.Post, delta int) error {
	counts := countChanges{}
	if post.Kind == social.KindComment {
		counts.add(tables.CommentsOnPost, post.SubjectID, delta)
		counts.add(tables.CommentsByUser, post.AuthorID, delta)
		counts.add(tables.Replies, post.ReplyToID, delta)
	}
	return t.changeCounts(counts)
}

// UpdatePost stores the body and the time of edit of a locked post.
func (t *Tx) UpdatePost(post *social.Post) error {
	return t.run(t.tx.NewUpdate().Model(&postRow{Post: *post}).
		Column("title", "content", "image_urls", "metadata", "topic_ids", "mention_ids", "edited_ms").WherePK())
}

// AdvanceAsOf records the time of the application's record of a locked post. It reports false if a
// later one is recorded.
func (t *Tx) AdvanceAsOf(post social.ID, asOf social.Millis) (bool, error) {
	return t.affects(t.tx.NewUpdate().Model((*postRow)(nil)).Set("as_of_ms = ?", asOf).Where("id = ? AND (as_of_ms > ?) IS NOT TRUE", post, asOf))
}
