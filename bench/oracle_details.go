package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"
)

// pageCheck fails unless a reply to a reader is what plain SQL gives.
type pageCheck func(ctx context.Context, reader int64, body []byte) error

// checkEntries checks the posts of a first page, and their authors.
func (s *site) checkEntries(ctx context.Context, reader int64, body []byte) error {
	want, err := s.oracle(ctx, reader)
	if err != nil {
		return err
	}
	return expectPage(body, want)
}

const firstPageSQL = ` ORDER BY p.created_ms DESC, p.id DESC LIMIT 20`

// checkHomePage checks the posts, authors and reposters of a first page with includeOwn and includeReposts.
func (s *site) checkHomePage(ctx context.Context, reader int64, body []byte) error {
	return s.expectRows(ctx, reader, gjson.GetBytes(body, "data.feed.edges").Array(),
		[]string{"node.id", "node.author.id", "repost.by.id"}, `
		SELECT ARRAY[post, 'user_' || author_id, reposter] FROM (
			(SELECT p.created_ms, p.id, p.kind || '_' || p.id AS post, p.author_id, '' AS reposter
			FROM posts p WHERE `+inWholeFeedSQL+firstPageSQL+`)
			UNION ALL
			SELECT r.created_ms, r.id, p.kind || '_' || p.id, p.author_id, 'user_' || r.user_id
			FROM reposts r JOIN posts p ON p.id = r.post_id WHERE `+repostInFeedSQL+`
		) p`+firstPageSQL)
}

// expectRows fails unless some objects of a reply have, at some paths, the texts in a query's arrays.
func (s *site) expectRows(ctx context.Context, reader int64, objects []gjson.Result, paths []string, query string) error {
	rows, _ := s.db.Query(ctx, query, reader)
	want, err := pgx.CollectRows(rows, pgx.RowTo[[]string])
	if err != nil {
		return err
	}
	if len(objects) != len(want) {
		return fmt.Errorf("%d objects have %s, not %d", len(objects), strings.Join(paths, ", "), len(want))
	}
	for i, object := range objects {
		for j, path := range paths {
			if got := object.Get(path).String(); got != want[i][j] {
				return fmt.Errorf("%s of object %d is %q, not %q", path, i+1, got, want[i][j])
			}
		}
	}
	return nil
}
