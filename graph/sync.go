package graph

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/feature/post"
	"github.com/feedline/feedline/internal/social"
)

// sync runs a service's write on what the argument field names, and returns that as it is afterwards.
func (s *Services) sync(
	ctx context.Context, field string, in *generated.Reference, write func(social.Caller, social.Reference) (bool, error),
) (_ *generated.SyncPayload, err error) {
	caller, payload := social.CallerFrom(ctx), &generated.SyncPayload{}
	reference, err := referenceOf(field, in)
	if err := cmp.Or(caller.RequireService(), err); err != nil {
		return nil, err
	}
	if payload.Changed, err = write(caller, reference); err != nil {
		return nil, err
	}
	payload.Node, err = lookUp[model.Node](s.loaders(ctx), reference)
	return payload, err
}

func (r mutationResolver) UpsertPost(ctx context.Context, in generated.UpsertPostInput) (*generated.SyncPayload, error) {
	id := map[social.Kind]*generated.Reference{
		social.KindBlog: {Blog: &in.ExternalID}, social.KindQuestion: {Question: &in.ExternalID}, social.KindComment: {Comment: &in.ExternalID},
	}[in.Kind]
	return r.sync(ctx, "externalId", id, func(caller social.Caller, reference social.Reference) (bool, error) {
		subject, err := optionalReference("subject", in.Subject)
		replyTo, replyErr := optionalReference("replyTo", in.ReplyTo)
		if err := cmp.Or(err, replyErr); err != nil {
			return false, err
		}
		return r.Posting.Upsert(ctx, caller, post.Upsert{
			Post: reference, Author: in.AuthorExternalID, Subject: subject, ReplyTo: replyTo, Topics: in.TopicExternalIds, Mentions: in.MentionExternalIds,
			Body:      social.Body{Title: orZero(in.Title), Content: in.Content, ImageURLs: in.ImageUrls, Metadata: orZero(in.Metadata)},
			CreatedAt: in.CreatedAt, EditedAt: in.EditedAt, AsOf: in.AsOf, Quiet: orZero(in.Quiet),
		})
	})
}

func (r mutationResolver) SetFollow(
	ctx context.Context, user string, target generated.Reference, on bool, createdAt *social.Millis, quiet *bool,
) (*generated.SyncPayload, error) {
	return r.sync(ctx, "target", &target, func(caller social.Caller, target social.Reference) (bool, error) {
		return r.Follows.Sync(ctx, caller, user, target, external.Switch{On: on, CreatedAt: createdAt, Quiet: orZero(quiet)})
	})
}

func (r mutationResolver) SetLike(
	ctx context.Context, user string, liked generated.Reference, on bool, createdAt *social.Millis, quiet *bool,
) (*generated.SyncPayload, error) {
	return r.sync(ctx, "post", &liked, func(caller social.Caller, liked social.Reference) (bool, error) {
		return r.Posting.SyncLike(ctx, caller, user, liked, external.Switch{On: on, CreatedAt: createdAt, Quiet: orZero(quiet)})
	})
}

func (r mutationResolver) Remove(ctx context.Context, target generated.Reference) (*generated.SyncPayload, error) {
	return r.sync(ctx, "target", &target, func(caller social.Caller, target social.Reference) (bool, error) {
		switch target.Kind {
		case social.KindUser:
			return r.Accounts.Remove(ctx, caller, target)
		case social.KindTopic:
			return r.Topics.Remove(ctx, caller, target)
		case social.KindBlog, social.KindQuestion, social.KindComment:
			return r.Posting.Remove(ctx, caller, target)
		case social.KindNotification, social.KindReport, social.KindRepost:
		}
		return false, target.Expect("target", append(social.PostKinds(), social.KindUser, social.KindTopic)...)
	})
}
