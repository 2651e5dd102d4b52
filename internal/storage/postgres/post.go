package postgres

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

func postBytes(p *social.Post) int {
	n := 250 + len(p.ImportKey) + 8*(len(p.TopicIDs)+len(p.MentionIDs)) + len(p.Title) + len(p.Content) + len(p.Metadata)
	for _, url := range p.ImageURLs {
		n += 16 + len(url)
	}
	return n
}

func (s *Store) fetchPosts(ctx context.Context, ids []social.ID) (map[social.ID]*social.Post, error) {
	var rows []*postRow
	err := s.db.ScanPrepared(ctx, s.db.Select(&rows).
		ColumnExpr("?TableColumns, subject_id IS NOT NULL AND "+hidden("p.subject_id")+" AS subject_is_hidden").Where(idInSQL), db.Int64s(ids))
	posts := make(map[social.ID]*social.Post, len(rows))
	for _, row := range rows {
		posts[row.ID] = &row.Post
	}
	return posts, err
}

// Posts returns the posts with ids that have existed, in order, with nil for each that is deleted.
// It does not ask who may see them: package gate does.
func (s *Store) Posts(ctx context.Context, ids []social.ID) ([]*social.Post, error) {
	return s.posts.Load(ctx, ids)
}

// FindPosts is Posts for ids from a client.
func (s *Store) FindPosts(ctx context.Context, ids []social.ID) ([]*social.Post, error) {
	return s.posts.Find(ctx, ids)
}

// LockPost locks the post with this id and kind, and returns it, or nil unless the viewer can see it.
func (t *Tx) LockPost(viewer social.Caller, ref social.Ref) (*social.Post, error) {
	if !ref.Kind.IsPost() {
		return nil, nil
	}
	args := viewerArgs(viewer)
	args["id"], args["kind"] = int64(ref.ID), string(ref.Kind)
	rows, err := selectModels[postRow](t, t.lockPostSQL(viewerParameter(viewer), "@id::bigint", "@kind::text"), args)
	if len(rows) == 0 || err != nil {
		return nil, err
	}
	return &rows[0].Post, nil
}

// lockPostSQL returns LockPost's statement from FROM on.
func (t *Tx) lockPostSQL(v viewerSQL, id, kind string) string {
	return `FROM posts p WHERE p.id = ` + id + ` AND p.kind::text = ` + kind + ` AND ` + v.canSeePost("p") + ` FOR ` + t.rowLock(forWrite)
}

// Aim is a user and what they act on.
type Aim struct {
	User   social.ID
	Target social.Ref
}

// Pair returns the two ids.
func (a Aim) Pair() social.Pair { return social.Pair{User: a.User, Object: a.Target.ID} }

// LockPosts is LockPost for the target of each aim, as its user or else a service sees it. It returns
// the author of each that it found.
func (t *Tx) LockPosts(aims []Aim, asService bool) (map[Aim]social.ID, error) {
	authors := map[Aim]social.ID{}
	if len(aims) == 0 {
		return authors, nil
	}
	args := pairArgs(column(aims, Aim.Pair))
	args["kinds"] = column(aims, func(a Aim) string { return string(a.Target.Kind) })
	var n, author int64
	return authors, t.each(`
		SELECT n, post.author_id FROM unnest(@a::bigint[], @b::bigint[], @kinds::text[]) WITH ORDINALITY aim (viewer, id, kind, n),
			LATERAL (SELECT author_id `+t.lockPostSQL(viewerSQL{id: "aim.viewer", service: asService}, "aim.id", "aim.kind")+`) post`,
		args, []any{&n, &author}, func() { authors[aims[n-1]] = social.ID(author) })
}

// IsPublic reports whether everyone can see a post.
func (t *Tx) IsPublic(post social.ID) (bool, error) {
	found, err := t.idSet(`SELECT id FROM posts p WHERE id = @id AND `+IsPublicSQL("p"), db.Args{"id": int64(post)})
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
		_, err = t.scan(t.bun.NewSelect().Model((*postRow)(nil)).Column("author_id").Where("id = ?", post), &author)
	}
	return author, err
}

// PostByKey returns the post that an author published with an idempotency key, or nil.
func (t *Tx) PostByKey(author social.ID, key string) (*social.Post, error) {
	var row postRow
	found, err := t.scan(t.bun.NewSelect().Model(&row).Where("author_id = ? AND idempotency_key = ?", author, key))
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
	if err := t.each(`
		INSERT INTO posts (kind, author_id, subject_id, reply_to_id, title, content, image_urls, metadata, topic_ids, mention_ids,
			import_key, idempotency_key, created_ms, edited_ms, as_of_ms)
		VALUES (@kind::text::kind, @author, nullif(@subject::bigint, 0), nullif(@reply_to::bigint, 0), @title, @content,
			coalesce(@image_urls::text[], '{}'), nullif(@metadata, '')::json, nullif(@topics::bigint[], '{}'), nullif(@mentions::bigint[], '{}'),
			nullif(@import_key, ''), nullif(@idempotency_key, ''), coalesce(@created, now_ms()), @edited, @as_of)
		ON CONFLICT (import_key, kind) WHERE import_key IS NOT NULL DO NOTHING
		RETURNING id, created_ms, coalesce(subject_kind::text, ''), coalesce(subject_author_id, 0)`,
		db.Args{
			"kind": string(post.Kind), "author": post.AuthorID, "subject": post.SubjectID, "reply_to": post.ReplyToID,
			"title": post.Title, "content": post.Content, "image_urls": post.ImageURLs, "metadata": post.Metadata,
			"topics": db.Int64s(post.TopicIDs), "mentions": db.Int64s(post.MentionIDs),
			"import_key": post.ImportKey, "idempotency_key": draft.IdempotencyKey,
			"created": (*int64)(draft.CreatedAt), "edited": (*int64)(draft.EditedAt), "as_of": (*int64)(draft.AsOf),
		},
		[]any{&post.ID, &post.CreatedAt, &post.SubjectKind, &post.SubjectAuthorID}, func() {}); post.ID == 0 || err != nil {
		return nil, err
	}
	return post, t.countComment(post, 1)
}

func (t *Tx) countComment(post *social.Post, delta int) error {
	if post.Kind != social.KindComment {
		return nil
	}
	if post.ReplyToID != 0 {
		if err := t.run(t.count(replyCounter, post.ReplyToID, delta)); err != nil {
			return err
		}
	}
	return t.run(t.count(postCommentCounter, post.SubjectID, delta), t.count(userCommentCounter, post.AuthorID, delta))
}

// UpdatePost stores the body and the time of edit of a locked post.
func (t *Tx) UpdatePost(post *social.Post) error {
	return t.run(t.bun.NewUpdate().Model(&postRow{Post: *post}).
		Column("title", "content", "image_urls", "metadata", "topic_ids", "mention_ids", "edited_ms").WherePK())
}

// AdvanceAsOf records the time of the application's record of a locked post. It reports false if a
// later one is recorded.
func (t *Tx) AdvanceAsOf(post social.ID, asOf social.Millis) (bool, error) {
	return t.affects(t.bun.NewUpdate().Model((*postRow)(nil)).Set("as_of_ms = ?", asOf).Where("id = ? AND (as_of_ms > ?) IS NOT TRUE", post, asOf))
}

// DeletePost deletes a locked post with its likes, reposts, notifications and report, but not its followers.
// Windows keep its id, and reads leave it out.
func (t *Tx) DeletePost(post *social.Post) error {
	if post.Kind == social.KindComment {
		if err := t.promoteReplies(post.ID); err != nil { // A new reply locks what it answers before the subject.
			return err
		}
	}
	if err := t.countComment(post, -1); err != nil {
		return err
	}
	return t.deletePosts([]social.ID{post.ID})
}

// promoteReplies moves the replies to some comments to the top level, where a client that shows threads still finds them.
func (t *Tx) promoteReplies(comments ...social.ID) error {
	return t.run(t.bun.NewUpdate().Model((*postRow)(nil)).Set("reply_to_id = NULL").Where("reply_to_id IN (?)", bun.List(comments)))
}

func (t *Tx) deletePosts(posts []social.ID) error {
	ids := bun.List(posts)
	// Posts go first: that waits for a job that is adding a notification about one of them.
	if err := t.run(
		t.bun.NewRaw(`
			WITH gone AS (DELETE FROM posts WHERE id IN (?) RETURNING kind, import_key)
			INSERT INTO deleted_keys (kind, key_hash) SELECT kind, sha256(convert_to(import_key, 'UTF8')) FROM gone WHERE import_key IS NOT NULL
			ON CONFLICT DO NOTHING`, ids),
		t.bun.NewDelete().Model((*likeRow)(nil)).Where("post_id IN (?)", ids),
		t.bun.NewDelete().Model((*notificationRow)(nil)).Where("subject_id IN (?)", ids),
		t.bun.NewDelete().Model((*repostRow)(nil)).Where("post_id IN (?)", ids),
		t.bun.NewDelete().Model((*formerMentionRow)(nil)).Where("post_id IN (?)", ids),
		t.deleteReportsOn(posts...),
	); err != nil {
		return err
	}
	return t.forgetSources(posts...)
}
