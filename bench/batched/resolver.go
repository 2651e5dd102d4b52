package main

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/feedline/feedline/bench/batched/generated"
	"github.com/feedline/feedline/bench/batched/model"
)

type resolver struct {
	db      *pgxpool.Pool
	inboxes *redis.Client
	authors *userLoader
}

type (
	queryResolver struct{ *resolver }

	postResolver[P model.Post] struct{ *resolver }
)

func (r *resolver) Query() generated.QueryResolver       { return queryResolver{r} }
func (r *resolver) Blog() generated.BlogResolver         { return postResolver[*model.Blog]{r} }
func (r *resolver) Question() generated.QuestionResolver { return postResolver[*model.Question]{r} }
func (r *resolver) Comment() generated.CommentResolver   { return postResolver[*model.Comment]{r} }

func (r queryResolver) Feed(ctx context.Context, first int) (*generated.FeedConnection, error) {
	posts, err := r.feed(ctx, viewer(ctx), first)
	page := &generated.FeedConnection{Nodes: posts}
	for _, post := range posts {
		if millis := post.Fields().Millis; millis != page.MinTime {
			page.MinTime, page.Offset = millis, 0
		}
		page.Offset++
	}
	return page, err
}

func (r postResolver[P]) Author(ctx context.Context, post P) (*model.User, error) {
	return r.authors.Load(ctx, post.Fields().AuthorKey)()
}

func inboxKey(user int64) string { return "inbox:" + strconv.FormatInt(user, 10) }

func userID(key int64) string { return "user_" + strconv.FormatInt(key, 10) }

func (r *resolver) feed(ctx context.Context, reader int64, size int) ([]model.Post, error) {
	var ids []int64
	newest := redis.ZRangeArgs{Key: inboxKey(reader), Start: 0, Stop: size - 1, Rev: true}
	if err := r.inboxes.ZRangeArgs(ctx, newest).ScanSlice(&ids); err != nil {
		return nil, err
	}
	// Fan-out has applied the feed's rule. Only a mute or a block that came after it is left to check.
	rows, _ := r.db.Query(ctx, `SELECT id, kind::text, author_id, created_ms, title, content FROM posts
		WHERE id = ANY ($1) AND author_id NOT IN (SELECT hidden_id FROM hidden_users WHERE user_id = $2)
		ORDER BY created_ms DESC, id DESC`, ids, reader)
	return pgx.CollectRows(rows, func(scanned pgx.CollectableRow) (model.Post, error) {
		var row model.Row
		var kind string
		err := scanned.Scan(&row.Key, &kind, &row.AuthorKey, &row.Millis, &row.Title, &row.Content)
		row.ID = kind + "_" + strconv.FormatInt(row.Key, 10)
		row.CreatedAt = time.UnixMilli(row.Millis).UTC().Format("2006-01-02T15:04:05.000Z")
		switch kind {
		case "blog":
			return &model.Blog{Row: row}, err
		case "question":
			return &model.Question{Row: row}, err
		default:
			return &model.Comment{Row: row}, err
		}
	})
}
