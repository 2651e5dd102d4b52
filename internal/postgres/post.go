package postgres

import (
	"context"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/feedline/feedline/internal/social"
)

const postColumns = `id, kind, author_id, coalesce(subject_id, 0), title, content, image_urls, coalesce(metadata::text, ''),
	created_ms, edited_ms, like_count, comment_count, follower_count`

// postFields takes the destination of the image URLs, because pgx and bun scan arrays differently.
func postFields(p *social.Post, imageURLs any) []any {
	return []any{
		&p.ID, &p.Kind, &p.AuthorID, &p.SubjectID, &p.Title, &p.Content, imageURLs, &p.Metadata,
		&p.CreatedAt, &p.EditedAt, &p.LikeCount, &p.CommentCount, &p.FollowerCount,
	}
}

func postBytes(p *social.Post) int {
	n := 176 + len(p.Title) + len(p.Content) + len(p.Metadata)
	for _, url := range p.ImageURLs {
		n += 16 + len(url)
	}
	return n
}

func (s *Store) fetchPosts(ctx context.Context, ids []social.ID) (map[social.ID]*social.Post, error) {
	posts := make(map[social.ID]*social.Post, len(ids))
	var row social.Post
	err := s.each(ctx, `SELECT `+postColumns+` FROM posts WHERE id = ANY ((SELECT $1::bigint[])::bigint[])`,
		[]any{int64s(ids)}, postFields(&row, &row.ImageURLs), func() { posts[row.ID] = new(row) })
	return posts, err
}

// Posts implements social.Loader.
func (s *Store) Posts(ctx context.Context, ids []social.ID) ([]*social.Post, error) {
	return s.posts.many(ctx, ids)
}

// Post gives the live post with this id and kind, or nil.
func (s *Store) Post(ctx context.Context, ref social.Ref) (*social.Post, error) {
	post, err := s.posts.find(ctx, ref.ID)
	if post == nil || post.Kind != ref.Kind {
		return nil, err
	}
	author, err := s.User(ctx, post.AuthorID)
	return onlyIf(author != nil, post), err
}

// scanPost gives the post that a statement returns, or nil.
func (t *Tx) scanPost(query string, args ...any) (*social.Post, error) {
	var p social.Post
	found, err := t.scan(query, args, postFields(&p, pgdialect.Array(&p.ImageURLs))...)
	return onlyIf(found, &p), err
}

// LockPost locks the live post with this id and kind, and gives it, or nil.
func (t *Tx) LockPost(ref social.Ref) (*social.Post, error) {
	if !ref.Kind.IsPost() {
		return nil, nil
	}
	return t.scanPost(`
		SELECT `+postColumns+` FROM posts
		WHERE id = ? AND kind = ? AND NOT EXISTS (SELECT FROM deleted_users d WHERE d.id = author_id)
		FOR NO KEY UPDATE`, ref.ID, ref.Kind)
}

// PostByKey gives the post that an author published with an idempotency key, or nil.
func (t *Tx) PostByKey(author social.ID, key string) (*social.Post, error) {
	return t.scanPost(`SELECT `+postColumns+` FROM posts WHERE author_id = ? AND idempotency_key = ?`, author, key)
}

// CreatePost stores a post, and starts its delivery from each of its sources.
// The author and the subject must be locked.
func (t *Tx) CreatePost(d social.Draft) (*social.Post, error) {
	post, err := t.scanPost(`
		INSERT INTO posts (kind, author_id, subject_id, title, content, image_urls, metadata, idempotency_key)
		VALUES (?, ?, nullif(?, 0), ?, ?, coalesce(?::text[], '{}'), nullif(?, '')::json, nullif(?, ''))
		RETURNING `+postColumns,
		d.Kind, d.AuthorID, d.Subject.ID, d.Title, d.Content, pgdialect.Array(d.ImageURLs), d.Metadata, d.IdempotencyKey)
	if err != nil {
		return nil, err
	}
	if err := t.countComment(post, 1); err != nil {
		return nil, err
	}
	event := social.PostEvent{Entry: post.Entry(), Author: post.AuthorID}
	if d.Subject.Kind == social.KindQuestion {
		event.Question = d.Subject.ID
	}
	for _, source := range event.Sources() {
		if err := t.startDelivery(event, source); err != nil {
			return nil, err
		}
	}
	return post, nil
}

func (t *Tx) countComment(post *social.Post, delta int) error {
	if post.Kind != social.KindComment {
		return nil
	}
	if err := t.count("posts", "comment_count", post.SubjectID, delta); err != nil {
		return err
	}
	return t.count("users", "comment_count", post.AuthorID, delta)
}

func (t *Tx) count(table, counter string, id social.ID, delta int) error {
	return t.do(`UPDATE ?0 SET ?1 = ?1 + ?2 WHERE id = ?3`, bun.Ident(table), bun.Ident(counter), delta, id)
}

// EditPost replaces the body of a locked post.
func (t *Tx) EditPost(id social.ID, b social.Body) (*social.Post, error) {
	return t.scanPost(`
		UPDATE posts SET title = ?, content = ?, image_urls = coalesce(?::text[], '{}'), metadata = nullif(?, '')::json, edited_ms = now_ms()
		WHERE id = ? RETURNING `+postColumns, b.Title, b.Content, pgdialect.Array(b.ImageURLs), b.Metadata, id)
}

// DeletePost deletes a locked post with its likes, followers and notifications. Windows keep its
// id, and reads leave it out.
func (t *Tx) DeletePost(post *social.Post) error {
	if err := t.countComment(post, -1); err != nil {
		return err
	}
	var err error
	if post.FollowerCount > maxFollowsDroppedAtOnce {
		err = t.enqueue(dropFollowersJob{Question: post.ID}, queueBulk)
	} else if post.Kind == social.KindQuestion {
		_, err = t.dropFollowers([]social.ID{post.ID}, nil)
	}
	if err != nil {
		return err
	}
	return t.deletePosts([]social.ID{post.ID})
}

// Dropping a follow locks its follower. For more than this many, that would hold up too many writes
// for too long, so a job does it in chunks. Meanwhile reads leave out follows of a missing question.
const maxFollowsDroppedAtOnce = 10_000

// dropFollowers removes about limit follows of questions, or all, and reports whether there were any.
func (t *Tx) dropFollowers(questions []social.ID, limit *int) (bool, error) {
	return t.dropCounted(followedQuestionCounter, `r.target_id IN (?0)`, bun.List(questions), limit)
}

func (t *Tx) deletePosts(ids []social.ID) error {
	// Posts go first: that waits for a job that is adding a notification about one of them.
	if err := t.do(`DELETE FROM posts WHERE id IN (?)`, bun.List(ids)); err != nil {
		return err
	}
	return t.do(`
		WITH likes AS (DELETE FROM likes WHERE post_id IN (?0)),
			notifications AS (DELETE FROM notifications WHERE subject_id IN (?0)),
			versions AS (DELETE FROM list_versions WHERE owner_id IN (?0))
		DELETE FROM pulled WHERE source_id IN (?0)`, bun.List(ids))
}
