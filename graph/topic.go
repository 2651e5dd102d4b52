package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

func (r queryResolver) Topic(ctx context.Context, id *social.Ref, externalID *string) (*model.Topic, error) {
	if (id == nil) == (externalID == nil) {
		return nil, social.BadInput("id", "give exactly one of id and externalId")
	}
	reference, err := referenceOf("externalId", &generated.Reference{ID: id, Topic: externalID})
	if err != nil {
		return nil, err
	}
	return lookUp[*model.Topic](r.loaders(ctx), reference)
}

func (topicResolver) Followers(_ context.Context, t *model.Topic, first *int, after *string) (*generated.FollowerConnection, error) {
	return followers(t, t.FollowerCount, first, after)
}

func (topicResolver) Posts(_ context.Context, t *model.Topic, kinds []social.Kind, first *int, after *string) (*generated.PostConnection, error) {
	return postConnection(pageOf(t, social.ListQuery{Name: social.Outbox, Kinds: kindsOrAll(kinds), WithoutMuted: true}, first, after))
}
