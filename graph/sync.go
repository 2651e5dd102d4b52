package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/batch"
	"github.com/feedline/feedline/internal/social"
)

// This file has the mutations by which a backend keeps Feedline in step. change.go reads their arguments.

func (r mutationResolver) Sync(ctx context.Context, changes []*generated.Change) ([]*generated.ChangeResult, error) {
	results, err := r.Batches.Sync(ctx, social.CallerFrom(ctx), collect.Map(changes, r.changeOf))
	return collect.Map(results, func(result batch.Result) *generated.ChangeResult {
		reply := &generated.ChangeResult{Changed: result.Changed}
		if result.Err != nil {
			reply.Error = &generated.ChangeError{Code: string(result.Err.Code), Message: result.Err.Message}
			if result.Err.Field != "" {
				reply.Error.Field = &result.Err.Field
			}
		}
		return reply
	}), err
}

func (r mutationResolver) UpsertUser(
	ctx context.Context, externalID string, input generated.UpdateProfileInput, restore *bool, asOf *social.Millis,
) (*generated.UserPayload, error) {
	change := userChange(&generated.UserChange{ExternalID: externalID, Input: &input, Restore: restore, AsOf: asOf})
	payload, err := r.single(ctx, change)
	if err != nil {
		return nil, err
	}
	user, err := required[*model.User](payload.Node, social.UserRef(0), nil)
	return &generated.UserPayload{User: user}, err
}

func (r mutationResolver) UpsertTopic(
	ctx context.Context, externalID string, input generated.TopicInput, restore *bool, asOf *social.Millis,
) (*generated.TopicPayload, error) {
	change := topicChange(&generated.TopicChange{ExternalID: externalID, Input: &input, Restore: restore, AsOf: asOf})
	payload, err := r.single(ctx, change)
	if err != nil {
		return nil, err
	}
	topic, err := required[*model.Topic](payload.Node, social.TopicRef(0), nil)
	return &generated.TopicPayload{Topic: topic}, err
}

func (r mutationResolver) UpsertPost(ctx context.Context, in generated.UpsertPostInput) (*generated.SyncPayload, error) {
	return r.single(ctx, postChange(&in))
}

func (r mutationResolver) SetFollow(
	ctx context.Context, user string, target generated.Reference, on bool, createdAt *social.Millis, quiet *bool, asOf *social.Millis,
) (*generated.SyncPayload, error) {
	return r.single(ctx, r.relationChange("target", &generated.RelationChange{
		Kind: batch.Follow, UserExternalID: user, Target: &target, On: on, CreatedAt: createdAt, AsOf: asOf, Quiet: quiet,
	}))
}

func (r mutationResolver) SetLike(
	ctx context.Context, user string, post generated.Reference, on bool, createdAt *social.Millis, quiet *bool, asOf *social.Millis, reaction *string,
) (*generated.SyncPayload, error) {
	return r.single(ctx, r.relationChange("post", &generated.RelationChange{
		Kind: batch.Like, UserExternalID: user, Target: &post, On: on, CreatedAt: createdAt, AsOf: asOf, Quiet: quiet, Reaction: reaction,
	}))
}

func (r mutationResolver) Remove(ctx context.Context, target generated.Reference) (*generated.SyncPayload, error) {
	return r.single(ctx, removal("target", &target))
}

// single applies one change, and returns its target as that is afterwards.
func (s *Services) single(ctx context.Context, change batch.Change) (*generated.SyncPayload, error) {
	changed, err := s.Batches.Single(ctx, social.CallerFrom(ctx), change)
	if err != nil {
		return nil, err
	}
	node, err := lookUp[model.Node](s.loaders(ctx), change.Target())
	return &generated.SyncPayload{Changed: changed, Node: node}, err
}
