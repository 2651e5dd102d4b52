package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/post"
	"github.com/feedline/feedline/internal/social"
)

func publish[T any](ctx context.Context, s *Services, draft social.Draft, topics, mentions []*social.Ref) (none T, err error) {
	if draft.AuthorID, err = s.requireWriter(ctx, social.WriteClassOf(draft.Kind)); err != nil {
		return none, err
	}
	if draft.TopicIDs, err = post.TopicIDs(draft.Kind, refs(topics)); err != nil {
		return none, err
	}
	if draft.MentionIDs, err = post.MentionIDs(refs(mentions)); err != nil {
		return none, err
	}
	row, err := s.Posting.Publish(ctx, draft)
	if err != nil {
		return none, err
	}
	return postOf[T](s.loaders(ctx), row)
}

func accessOf(audience *social.Audience, whoCanComment *social.Commenters, expiresAt *social.Millis) social.Access {
	return social.Access{Audience: orZero(audience), WhoCanComment: orZero(whoCanComment), ExpiresAt: expiresAt}
}

func (r mutationResolver) PublishBlog(ctx context.Context, in generated.PublishBlogInput) (*generated.BlogPayload, error) {
	if in.Title != nil && *in.Title == "" { // In a draft, that would be no title.
		return nil, social.BadInput("title", "title must not be blank; leave it out for a blog without one")
	}
	blog, err := publish[*model.Blog](ctx, r.Services, social.Draft{
		Kind:           social.KindBlog,
		Body:           social.Body{Title: orZero(in.Title), Content: in.Content, ImageURLs: in.ImageUrls, Metadata: orZero(in.Metadata), Labels: collect.Distinct(in.Labels)},
		Group:          in.GroupID,
		Access:         accessOf(in.Audience, in.WhoCanComment, in.ExpiresAt),
		IdempotencyKey: orZero(in.IdempotencyKey),
	}, in.TopicIds, in.MentionIds)
	return &generated.BlogPayload{Blog: blog}, err
}

func (r mutationResolver) AskQuestion(ctx context.Context, in generated.AskQuestionInput) (*generated.QuestionPayload, error) {
	question, err := publish[*model.Question](ctx, r.Services, social.Draft{
		Kind:           social.KindQuestion,
		Body:           social.Body{Title: in.Title, Content: in.Content, Metadata: orZero(in.Metadata), Labels: collect.Distinct(in.Labels)},
		Group:          in.GroupID,
		Access:         accessOf(in.Audience, in.WhoCanComment, in.ExpiresAt),
		IdempotencyKey: orZero(in.IdempotencyKey),
	}, in.TopicIds, in.MentionIds)
	return &generated.QuestionPayload{Question: question}, err
}

func (r mutationResolver) AddComment(ctx context.Context, in generated.AddCommentInput) (*generated.CommentPayload, error) {
	comment, err := publish[*model.Comment](ctx, r.Services, social.Draft{
		Kind:           social.KindComment,
		Subject:        in.SubjectID,
		ReplyTo:        in.ReplyToID,
		Body:           social.Body{Content: in.Content, ImageURLs: in.ImageUrls, Metadata: orZero(in.Metadata), Labels: collect.Distinct(in.Labels)},
		IdempotencyKey: orZero(in.IdempotencyKey),
	}, nil, in.MentionIds)
	if err != nil {
		return nil, err
	}
	return &generated.CommentPayload{Comment: comment, Edge: new(commentEdge(comment.Entry().Position, comment))}, nil
}

func (r mutationResolver) EditPost(ctx context.Context, in generated.EditPostInput) (*model.PostPayload, error) {
	viewer, err := r.requireWriter(ctx, social.WriteClassOf(in.ID.Kind))
	if err != nil {
		return nil, err
	}
	if content, set := in.Content.ValueOK(); set && content == nil {
		return nil, social.BadInput("content", "content cannot be null; leave it out to keep it")
	}
	row, changed, err := r.Posting.Edit(ctx, viewer, in.ID, post.Edit{
		Title: valueChange(in.Title), Content: valueChange(in.Content), Metadata: valueChange(in.Metadata), ImageURLs: change(in.ImageUrls),
		Topics: refsChange(in.TopicIds), Mentions: refsChange(in.MentionIds), Labels: change(in.Labels),
		Audience: givenChange(in.Audience), WhoCanComment: givenChange(in.WhoCanComment), ExpiresAt: change(in.ExpiresAt),
	})
	if err != nil {
		return nil, err
	}
	edited, err := postOf[model.Post](r.loaders(ctx), row)
	return &model.PostPayload{Of: model.Target[model.Post]{Ref: in.ID, Node: edited, Changed: changed}}, err
}

func (r mutationResolver) DeletePost(ctx context.Context, id social.Ref) (*generated.DeletePayload, error) {
	if err := r.Policy.CheckWrite(social.CallerFrom(ctx), social.WriteClassOf(id.Kind)); err != nil {
		return nil, err
	}
	row, err := r.Posting.Delete(ctx, social.CallerFrom(ctx), id)
	return r.deletedPost(ctx, row, err)
}

func (r mutationResolver) SetPinned(ctx context.Context, id social.Ref, on bool) (*model.PostPayload, error) {
	caller, err := r.requireAnyWriter(ctx, social.WritePosts)
	if err != nil {
		return nil, err
	}
	changed, err := r.Posting.SetPinned(ctx, caller, id, on)
	return r.postPayload(ctx, id, changed, err)
}

func (r mutationResolver) RemoveComment(ctx context.Context, id social.Ref) (*generated.DeletePayload, error) {
	viewer, err := r.requireWriter(ctx, social.WriteComments)
	if err != nil {
		return nil, err
	}
	row, err := r.Posting.RemoveComment(ctx, viewer, id)
	return r.deletedPost(ctx, row, err)
}

func (s *Services) deletedPost(ctx context.Context, row *social.Post, err error) (*generated.DeletePayload, error) {
	if err != nil {
		return nil, err
	}
	payload := deletePayload(row.Ref())
	payload.Subject, err = find[model.Commentable](s.loaders(ctx), row.Subject())
	return payload, err
}

// postPayload takes the result of a write about a post.
func (s *Services) postPayload(ctx context.Context, id social.Ref, changed bool, err error) (*model.PostPayload, error) {
	if err != nil {
		return nil, err
	}
	target, err := targetOf[model.Post](s.loaders(ctx), id, changed)
	return &model.PostPayload{Of: target}, err
}

// switchOnPost has set turn a relation of the viewer's to a post on or off.
func (s *Services) switchOnPost(
	ctx context.Context, set func(context.Context, social.ID, social.Ref, bool) (bool, error), id social.Ref, on bool,
) (*model.PostPayload, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	changed, err := set(ctx, viewer, id, on)
	return s.postPayload(ctx, id, changed, err)
}
