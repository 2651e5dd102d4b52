package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r queryResolver) Topic(ctx context.Context, id *social.Ref, externalID *string) (*model.Topic, error) {
	return byEitherID[*model.Topic](r.loaders(ctx), social.KindTopic, id, externalID)
}

func (topicResolver) Followers(_ context.Context, t *model.Topic, first *int, after *string) (*generated.FollowerConnection, error) {
	return followers(t, t.FollowerCount, first, after)
}

func (topicResolver) Posts(
	_ context.Context, t *model.Topic, kinds []social.Kind, first *int, after *string, filter *generated.PostFilter,
) (*generated.PostConnection, error) {
	return postsOf(t, social.ListQuery{Kinds: kindsOrAll(kinds), WithoutMuted: true}, filter, first, after)
}
