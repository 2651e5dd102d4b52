package graph

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/feature/discover"
	"github.com/feedline/feedline/internal/social"
)

// defaultListSize is the default of the argument first of suggestions and searches.
const defaultListSize = 10

// sizeOr reads an argument first for which null means the default.
func sizeOr(first *int, otherwise int) int { return *cmp.Or(first, &otherwise) }

func (r queryResolver) SuggestedUsers(ctx context.Context, first *int) ([]*model.Suggestion, error) {
	loaders := r.loaders(ctx)
	users, err := r.Discovery.Suggest(ctx, loaders.Gate, sizeOr(first, defaultListSize))
	if err != nil {
		return nil, err
	}
	return model.NewSuggestions(loaders, users, func() (map[social.ID]discover.FollowedBy, error) {
		return r.Discovery.FollowedBy(ctx, loaders.Gate, users)
	})
}

func (r mutationResolver) DismissSuggestion(ctx context.Context, user social.Ref) (*model.RelationPayload, error) {
	return r.silence(ctx, func(ctx context.Context, viewer social.ID, user social.Ref, _ bool) (bool, error) {
		return r.Discovery.Dismiss(ctx, viewer, user)
	}, user, true)
}

func (r queryResolver) SearchUsers(ctx context.Context, text string, first *int) ([]*model.User, error) {
	return search[*model.User](ctx, r.Services, social.KindUser, text, first)
}

func (r queryResolver) SearchTopics(ctx context.Context, text string, first *int) ([]*model.Topic, error) {
	return search[*model.Topic](ctx, r.Services, social.KindTopic, text, first)
}

func search[T any](ctx context.Context, s *Services, kind social.Kind, text string, first *int) ([]T, error) {
	found, g, err := s.Discovery.Search(ctx, s.gate(ctx), kind, text, sizeOr(first, defaultListSize))
	if err != nil {
		return nil, err
	}
	return model.Nodes[T](found, loader.New(ctx, g, s.Lists).Together(found...))
}
