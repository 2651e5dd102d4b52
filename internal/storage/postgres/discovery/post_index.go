package discovery

import (
	"context"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// One batch indexes this many posts, or fewer if their text has this many bytes.
const (
	postBatch      = 500
	postBatchBytes = 256 << 10
)

// IndexedPost is what the search index takes from a post.
type IndexedPost struct {
	ID             social.ID
	CreatedAt      social.Millis
	Title, Content string
	Sources        []social.ID
	Labels         []string
	HasImages      bool
}

// IndexedPostSQL is the fields of IndexedPost, for the row p of posts.
const IndexedPostSQL = `p.id, p.created_ms, p.title, p.content,
	array_remove(ARRAY[p.author_id, p.subject_id, p.group_id] || p.topic_ids, NULL), p.labels, cardinality(p.image_urls) > 0`

// Terms returns what post_terms stores: the terms of the text, and then one for each source and label, and for
// images. With those the index also narrows a search by its filter. No text has them, because of their punctuation.
func (p IndexedPost) Terms() string {
	more := append(collect.Map(p.Sources, sourceTerm), collect.Map(p.Labels, labelTerm)...)
	if p.HasImages {
		more = append(more, imageTerm)
	}
	return string(social.Body{Title: p.Title, Content: p.Content}.SearchTerms()) + strings.Join(more, " ")
}

const imageTerm = "#"

func sourceTerm(source social.ID) string { return fmt.Sprint("@", int64(source)) }
func labelTerm(label string) string      { return "#" + hex.EncodeToString([]byte(label)) }

// IndexPosts indexes the posts that wait, and returns when none does or another process is at it.
func (s *Store) IndexPosts(ctx context.Context) error {
	const anyWaits = `SELECT true AS posts_wait FROM unindexed_posts ORDER BY last_id - first_id LIMIT 1`
	more, err := db.QueryRow[bool](ctx, s.db.Primary(), anyWaits, nil)
	for more && err == nil {
		err = s.db.InTransaction(ctx, func(ctx context.Context, tx db.Tx) (err error) {
			more, err = indexPostBatch(ctx, tx)
			return err
		})
	}
	return err
}

// waitingRange is a row of unindexed_posts.
type waitingRange struct {
	Position    int64
	First, Last social.ID
}

// indexPostBatch indexes the newest posts of the narrowest ranges that wait, and reports whether more may wait.
func indexPostBatch(ctx context.Context, tx db.Tx) (more bool, err error) {
	// With two at once, one could store a post's old terms after the other has stored its new ones.
	if alone, err := db.QueryRow[bool](ctx, tx, `SELECT pg_try_advisory_xact_lock('post_terms'::regclass::integer, 0)`, nil); !alone {
		return false, err
	}
	args := db.Args{"size": postBatch, "bytes": postBatchBytes}
	ranges, err := db.Query[waitingRange](ctx, tx, `SELECT position, first_id, last_id FROM unindexed_posts ORDER BY last_id - first_id LIMIT @size::int`, args)
	if err != nil || len(ranges) == 0 {
		return false, err
	}
	args["firsts"] = collect.Map(ranges, func(r waitingRange) social.ID { return r.First })
	args["lasts"] = collect.Map(ranges, func(r waitingRange) social.ID { return r.Last })
	type rangedPost struct {
		Range  int // its place in ranges
		IsLast bool
		IndexedPost
	}
	posts, err := db.Query[rangedPost](ctx, tx, `
		SELECT n - 1, place = @size::int OR bytes_so_far >= @bytes::int, `+IndexedPostSQL+` FROM (
			SELECT *, row_number() OVER so_far AS place, sum(bytes) OVER so_far AS bytes_so_far FROM (
				SELECT n, next.* FROM unnest(@firsts::bigint[], @lasts::bigint[]) WITH ORDINALITY ranges (first_id, last_id, n), LATERAL (
					SELECT id, octet_length(title) + octet_length(content) AS bytes FROM posts WHERE id BETWEEN first_id AND last_id
					ORDER BY id DESC LIMIT @size::int) next
				LIMIT @size::int) waiting
			WINDOW so_far AS (ORDER BY n, id DESC)
		) batch, LATERAL (SELECT * FROM posts WHERE id = batch.id OFFSET 0) p WHERE bytes_so_far - bytes < @bytes::int ORDER BY place`, args)
	if err != nil {
		return false, err
	}
	more = len(ranges) == postBatch
	if len(posts) > 0 && posts[len(posts)-1].IsLast { // The batch is full, so its last range is done only from that post on.
		last := posts[len(posts)-1]
		args["position"], args["below"] = ranges[last.Range].Position, last.ID
		if err := db.Exec(ctx, tx, `UPDATE unindexed_posts SET last_id = @below::bigint - 1 WHERE position = @position`, args); err != nil {
			return false, err
		}
		ranges, more = ranges[:last.Range], true
	}
	if err := storeTerms(ctx, tx, collect.Map(posts, func(p rangedPost) IndexedPost { return p.IndexedPost })); err != nil {
		return false, err
	}
	// A deletion leaves a range of one id.
	return more, db.Exec(ctx, tx, `
		WITH done AS (DELETE FROM unindexed_posts WHERE position = ANY (@positions::bigint[]) RETURNING first_id, last_id)
		DELETE FROM post_terms WHERE post_id = ANY (ARRAY(
			SELECT first_id FROM done WHERE first_id = last_id AND NOT EXISTS (SELECT FROM posts WHERE id = first_id OFFSET 0)))`,
		db.Args{"positions": collect.Map(ranges, func(r waitingRange) int64 { return r.Position })})
}

// storeTerms takes a post more than once if ranges overlap.
func storeTerms(ctx context.Context, tx db.Tx, posts []IndexedPost) error {
	return db.Exec(ctx, tx, `
		INSERT INTO post_terms AS stored SELECT DISTINCT ON (id) * FROM unnest(@ids::bigint[], @times::bigint[], @terms::text[]) post (id) ORDER BY id
		ON CONFLICT (post_id) DO UPDATE SET (created_ms, terms) = (excluded.created_ms, excluded.terms)
		WHERE (stored.created_ms, stored.terms) <> (excluded.created_ms, excluded.terms)`, db.Args{
		"ids":   collect.Map(posts, func(p IndexedPost) social.ID { return p.ID }),
		"times": collect.Map(posts, func(p IndexedPost) int64 { return int64(p.CreatedAt) }),
		"terms": collect.Map(posts, IndexedPost.Terms),
	})
}
