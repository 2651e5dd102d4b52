package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/social"
)

func (r queryResolver) Viewer(ctx context.Context) (*model.User, error) {
	return find[*model.User](r.loaders(ctx), social.UserRef(social.CallerFrom(ctx).UserID))
}

func (r queryResolver) User(ctx context.Context, id *social.Ref, handle, externalID *string) (*model.User, error) {
	switch {
	case id != nil && handle == nil && externalID == nil:
		return find[*model.User](r.loaders(ctx), *id)
	case id == nil && handle != nil && externalID == nil:
		row, err := r.Accounts.FindByHandle(ctx, *handle)
		if err != nil {
			return nil, err
		}
		return userOf(r.loaders(ctx), row)
	case id == nil && handle == nil && externalID != nil:
		row, err := r.Accounts.FindByExternalID(ctx, r.Policy, social.CallerFrom(ctx), *externalID)
		if err != nil {
			return nil, err
		}
		return userOf(r.loaders(ctx), row)
	default:
		return nil, social.BadInput("id", "give exactly one of id, handle and externalId")
	}
}

func (r mutationResolver) SignUp(ctx context.Context, input generated.SignUpInput) (*generated.AuthPayload, error) {
	grant, err := r.Accounts.SignUp(ctx, social.Profile{Handle: input.Handle, Name: orZero(input.Name)}, input.Password)
	return r.authPayload(ctx, grant, err)
}

func (r mutationResolver) SignIn(ctx context.Context, handle, password string) (*generated.AuthPayload, error) {
	grant, err := r.Accounts.SignIn(ctx, handle, password)
	return r.authPayload(ctx, grant, err)
}

func (r mutationResolver) ChangePassword(ctx context.Context, current, next string) (*generated.AuthPayload, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	grant, err := r.Accounts.ChangePassword(ctx, viewer, current, next)
	return r.authPayload(ctx, grant, err)
}

// authPayload shows the user as they will see themselves with the new token.
func (s *Services) authPayload(ctx context.Context, grant account.Grant, err error) (*generated.AuthPayload, error) {
	if err != nil {
		return nil, err
	}
	user, err := userOf(s.loaders(social.WithCaller(ctx, social.Caller{UserID: grant.User.ID})), grant.User)
	return &generated.AuthPayload{Token: grant.Token, ExpiresAt: grant.ExpiresAt, User: user}, err
}

func (r mutationResolver) SignOut(ctx context.Context) (*generated.SignOutPayload, error) {
	revoked, err := r.Accounts.SignOut(ctx, social.CallerFrom(ctx))
	return &generated.SignOutPayload{Revoked: revoked}, err
}

func (r mutationResolver) UpdateProfile(ctx context.Context, input generated.UpdateProfileInput) (*generated.UserPayload, error) {
	viewer, err := r.requireWriter(ctx, social.WriteProfiles)
	if err != nil {
		return nil, err
	}
	row, err := r.Accounts.UpdateProfile(ctx, viewer, profileEdit(input))
	return r.userPayload(ctx, row, err)
}

func (s *Services) userPayload(ctx context.Context, row *social.User, err error) (*generated.UserPayload, error) {
	if err != nil {
		return nil, err
	}
	user, err := userOf(s.loaders(ctx), row)
	return &generated.UserPayload{User: user}, err
}

func profileEdit(input generated.UpdateProfileInput) account.ProfileEdit {
	return account.ProfileEdit{
		Handle: valueChange(input.Handle), Name: valueChange(input.Name), AvatarURL: change(input.AvatarURL), Bio: change(input.Bio),
		MutedKinds: change(input.MutedNotificationKinds), Metadata: valueChange(input.Metadata),
		IsPrivate: givenChange(input.IsPrivate.Value()),
	}
}

func (r mutationResolver) DeleteAccount(ctx context.Context, userID *social.Ref) (*generated.DeletePayload, error) {
	if err := r.Policy.CheckWrite(social.CallerFrom(ctx), social.WriteProfiles); err != nil {
		return nil, err
	}
	deleted, err := r.Accounts.Delete(ctx, social.CallerFrom(ctx), userID)
	if err != nil {
		return nil, err
	}
	return deletePayload(deleted), nil
}

func deletePayload(deleted social.Ref) *generated.DeletePayload {
	return &generated.DeletePayload{DeletedID: deleted, DeletedType: deleted.Kind.TypeName()}
}
