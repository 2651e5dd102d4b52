package postgres

import (
	"context"
	"fmt"
	"unique"

	"github.com/feedline/feedline/internal/base/allowance"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/cache"
)

// A request must reserve memory for posts before it loads them, but their size is not known until then. So
// the first read of a long post leaves out its content and all images but one, and returns their size. A second
// read fetches the whole post once the request has room for it. A short post takes only the first read.
const longPostBytes = 4 << 10

// cachedPost is a post as the cache keeps it.
type cachedPost struct {
	social.Post
	ArrivalNumber social.Arrival
	LeftOutBytes  int // the size of the content and images if they were left out, and otherwise 0
}

func (p *cachedPost) entry() (social.ID, *cachedPost) {
	p.Arrival = p.ArrivalNumber
	p.Kind = unique.Make(p.Kind).Value() // Every page compares it, which is faster if all rows share its bytes.
	return p.ID, p
}

func (p *cachedPost) isPartial() bool { return p.LeftOutBytes > 0 }

func (p *cachedPost) bytes() int {
	n := 300 + 100*len(p.ReactionCounts) + len(p.ImportKey) + 8*(len(p.TopicIDs)+len(p.MentionIDs)) + len(p.Title) + len(p.Content) + len(p.Metadata)
	return n + listBytes(p.ImageURLs) + listBytes(p.Labels)
}

func listBytes(texts []string) (n int) {
	for _, text := range texts {
		n += 16 + len(text)
	}
	return n
}

// openPostCache sets s.posts, which may return partial posts, and s.wholePosts, which never does.
func (s *Store) openPostCache(pool *memory.Pool) {
	fetch := func(posts string) cache.Fetch[cachedPost] {
		return fetchRows(s, withArrival(`(`+posts+`)`), (*cachedPost).entry)
	}
	const size = `octet_length(content) + octet_length(image_urls::text)` // The first does not read a long content.
	isLong := fmt.Sprint(size, " > ", longPostBytes)
	withoutLongText := s.db.Select((*postRow)(nil)).ExcludeColumn("content", "image_urls").
		ColumnExpr(`CASE WHEN ` + isLong + ` THEN '' ELSE content END AS content`).
		ColumnExpr(`CASE WHEN ` + isLong + ` THEN image_urls[:1] ELSE image_urls END AS image_urls`).
		ColumnExpr(`CASE WHEN ` + isLong + ` THEN ` + size + ` ELSE 0 END AS left_out_bytes`)

	s.posts = cache.NewRows(s.changes, pool, "posts", (*cachedPost).bytes, fetch(withoutLongText.String()))
	s.wholePosts = s.posts.Whole((*cachedPost).isPartial, fetch(`SELECT *, 0 AS left_out_bytes FROM posts`))
}

// Posts returns the posts with ids that have existed, in order, with nil for each that is deleted.
// It does not ask who may see them: package gate does.
func (s *Store) Posts(ctx context.Context, ids []social.ID) ([]*social.Post, error) {
	return s.loadPosts(ctx, ids, (*cache.Rows[cachedPost]).Load)
}

// FindPosts is Posts for ids from a client.
func (s *Store) FindPosts(ctx context.Context, ids []social.ID) ([]*social.Post, error) {
	return s.loadPosts(ctx, ids, (*cache.Rows[cachedPost]).Find)
}

// PostOutlines is Posts for a caller that does not show them. A long post may lack its content, and all its
// images but the first.
func (s *Store) PostOutlines(ctx context.Context, ids []social.ID) ([]*social.Post, error) {
	rows, err := s.posts.Load(ctx, ids)
	if err != nil {
		return nil, err
	}
	posts, total := make([]*social.Post, len(rows)), 0
	for i, row := range rows {
		if row != nil { // A post that is whole in the cache costs the request no more than its outline would.
			posts[i], total = &row.Post, total+min(row.bytes(), longPostBytes+len(row.Metadata))
		}
	}
	return posts, allowance.ReserveMemory(ctx, total)
}

func (s *Store) loadPosts(
	ctx context.Context, ids []social.ID, load func(*cache.Rows[cachedPost], context.Context, []social.ID) ([]*cachedPost, error),
) ([]*social.Post, error) {
	rows, err := load(s.posts, ctx, ids)
	if err != nil {
		return nil, err
	}
	total, anyLong := 0, false
	for _, row := range rows {
		if row != nil {
			size := row.bytes() + row.LeftOutBytes
			total, anyLong = total+size, anyLong || size > longPostBytes
		}
	}
	if anyLong {
		rows = nil // A request that waits for room must not keep long posts that the cache has let go of.
	}
	if err := allowance.ReserveMemory(ctx, total); err != nil {
		return nil, err
	}
	if anyLong {
		if rows, err = load(s.wholePosts, ctx, ids); err != nil {
			return nil, err
		}
	}
	posts := make([]*social.Post, len(rows))
	for i, row := range rows {
		if row != nil {
			posts[i] = &row.Post
		}
	}
	return posts, nil
}
