package main

import (
	"context"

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
