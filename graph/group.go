package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/feature/group"
	"github.com/feedline/feedline/internal/social"
)

func (r queryResolver) Group(ctx context.Context, id *social.Ref, externalID *string) (*model.Group, error) {
	return byEitherID[*model.Group](r.loaders(ctx), social.KindGroup, id, externalID)
}

func (r queryResolver) SearchGroups(ctx context.Context, text string, first *int) ([]*model.Group, error) {
	return search[*model.Group](ctx, r.Services, social.KindGroup, text, first)
}

func (groupResolver) Followers(_ context.Context, g *model.Group, first *int, after *string) (*generated.FollowerConnection, error) {
	return followers(g, g.FollowerCount, first, after)
}

func (groupResolver) Admins(_ context.Context, g *model.Group, first *int, after *string) (*generated.UserConnection, error) {
	return userConnection(pageOf(g, social.WholeList(social.Admins), first, after))
}

func (groupResolver) BannedUsers(_ context.Context, g *model.Group, first *int, after *string) (*generated.UserConnection, error) {
	page, err := pageOf(g, social.WholeList(social.BannedUsers), first, after)
	if page.Closed {
		return nil, nil
	}
	return userConnection(page, err)
}

func (groupResolver) Posts(
	_ context.Context, g *model.Group, kinds []social.Kind, first *int, after *string, filter *generated.PostFilter,
) (*generated.PostConnection, error) {
	return postsOf(g, social.ListQuery{Kinds: kindsOrAll(kinds), WithoutMuted: true}, filter, first, after)
}

func groupEdit(in generated.GroupInput) group.Edit {
	details := generated.TopicInput{Name: in.Name, Metadata: in.Metadata, Description: in.Description, ImageURL: in.ImageURL}
	return group.Edit{DetailsEdit: detailsEdit(details), OnlyAdminsPost: givenChange(in.OnlyAdminsPost)}
}

func (r mutationResolver) CreateGroup(ctx context.Context, isPrivate bool, in generated.GroupInput) (*generated.GroupPayload, error) {
	caller, err := r.requireAnyWriter(ctx, social.WritePosts)
	if err != nil {
		return nil, err
	}
	id, err := r.Groups.Create(ctx, caller, isPrivate, groupEdit(in))
	return r.groupPayload(ctx, id, true, err)
}

func (r mutationResolver) EditGroup(ctx context.Context, id social.Ref, in generated.GroupInput) (*generated.GroupPayload, error) {
	caller, err := r.requireAnyWriter(ctx, social.WritePosts)
	if err != nil {
		return nil, err
	}
	changed, err := r.Groups.Edit(ctx, caller, id, groupEdit(in))
	return r.groupPayload(ctx, id, changed, err)
}

func (r mutationResolver) DeleteGroup(ctx context.Context, id social.Ref) (*generated.DeletePayload, error) {
	caller, err := r.requireAnyWriter(ctx, social.WritePosts)
	if err != nil {
		return nil, err
	}
	if err := r.Groups.Delete(ctx, caller, id); err != nil {
		return nil, err
	}
	return deletePayload(id), nil
}

func (r mutationResolver) SetGroupAdmin(ctx context.Context, id, user social.Ref, on bool) (*generated.GroupPayload, error) {
	caller, err := r.requireAnyWriter(ctx, social.WriteFollows)
	if err != nil {
		return nil, err
	}
	changed, err := r.Follows.SetAdmin(ctx, caller, id, user, on)
	return r.groupPayload(ctx, id, changed, err)
}

func (r mutationResolver) SetGroupBan(ctx context.Context, id, user social.Ref, on bool) (*generated.GroupPayload, error) {
	caller, err := r.requireAnyWriter(ctx, social.WriteFollows)
	if err != nil {
		return nil, err
	}
	changed, err := r.Follows.SetBan(ctx, caller, id, user, on)
	return r.groupPayload(ctx, id, changed, err)
}

// groupPayload takes the result of a write about a group.
func (s *Services) groupPayload(ctx context.Context, id social.Ref, changed bool, err error) (*generated.GroupPayload, error) {
	if err != nil {
		return nil, err
	}
	node, err := need[*model.Group](s.loaders(ctx), id)
	return &generated.GroupPayload{Group: node, Changed: changed}, err
}
