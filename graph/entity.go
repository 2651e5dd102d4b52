package graph

import (
	"context"
	"errors"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/graph-gophers/dataloader/v7"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
)

// entityKey is one representation. If it has both keys, the id counts.
type entityKey struct {
	kind       social.Kind
	id         *social.Ref
	externalID *string
}

type entityBatchKey struct{}

// WithEntityBatch returns the context for one _entities field with so many representations. gqlgen resolves those
// of each type on a goroutine of their own. A dataloader brings them together again, so that they are loaded
// at once and are siblings.
func (s *Services) WithEntityBatch(ctx context.Context, size int) context.Context {
	return context.WithValue(ctx, entityBatchKey{}, dataloader.NewBatchedLoader(s.loadEntities,
		dataloader.WithBatchCapacity[entityKey, model.Node](size),
		dataloader.WithInputCapacity[entityKey, model.Node](size),
		dataloader.WithWait[entityKey, model.Node](time.Second), // The batch starts as soon as it is full.
		dataloader.WithCache(&dataloader.NoCache[entityKey, model.Node]{})))
}

func (s *Services) loadEntities(ctx context.Context, keys []entityKey) []*dataloader.Result[model.Node] {
	loaders := s.loaders(ctx)
	references, results := make([]social.Reference, len(keys)), make([]*dataloader.Result[model.Node], len(keys))
	for i, key := range keys {
		reference, err := key.reference()
		if err == nil {
			err = loaders.Gate.CheckLookup(reference)
		}
		if results[i] = (&dataloader.Result[model.Node]{Error: err}); err == nil {
			references[i] = reference
		}
	}
	var nodes []model.Node
	objects, err := loaders.Gate.Lookup(ctx, references...)
	if err == nil {
		nodes, err = model.Nodes[model.Node](objects, loaders.Together(objects...))
	}
	for i, result := range results {
		if err != nil {
			result.Error = err
		} else {
			result.Data = nodes[i]
		}
	}
	return results
}

// reference returns what the key names. The id of an object of another kind names nothing.
func (k entityKey) reference() (social.Reference, error) {
	switch {
	case k.id == nil:
		return social.ByExternalID("externalId", k.kind, orZero(k.externalID))
	case k.id.Kind != k.kind:
		return social.Reference{}, nil
	}
	return social.Reference{Ref: *k.id}, nil
}

// findEntities returns the object of each representation, or nil if the viewer cannot see it. A representation
// that is refused gets an error of its own.
func findEntities[T, Representation any](ctx context.Context, all []Representation, keyOf func(Representation) entityKey) ([]T, error) {
	batch := ctx.Value(entityBatchKey{}).(*dataloader.Loader[entityKey, model.Node])
	thunks := collect.Map(all, func(one Representation) dataloader.Thunk[model.Node] { return batch.Load(ctx, keyOf(one)) })
	found, errs := make([]T, len(all)), make(graphql.BatchErrorList, len(all))
	for i, thunk := range thunks {
		var node model.Node
		node, errs[i] = thunk()
		found[i], _ = node.(T)
	}
	if errors.Join(errs...) != nil {
		return found, errs
	}
	return found, nil
}

func (entityResolver) FindUser(ctx context.Context, all []*generated.UserRepresentation) ([]*model.User, error) {
	return findEntities[*model.User](ctx, all, func(one *generated.UserRepresentation) entityKey {
		return entityKey{social.KindUser, one.ID, one.ExternalID}
	})
}

func (entityResolver) FindTopic(ctx context.Context, all []*generated.TopicRepresentation) ([]*model.Topic, error) {
	return findEntities[*model.Topic](ctx, all, func(one *generated.TopicRepresentation) entityKey {
		return entityKey{social.KindTopic, one.ID, one.ExternalID}
	})
}

func (entityResolver) FindGroup(ctx context.Context, all []*generated.GroupRepresentation) ([]*model.Group, error) {
	return findEntities[*model.Group](ctx, all, func(one *generated.GroupRepresentation) entityKey {
		return entityKey{social.KindGroup, one.ID, one.ExternalID}
	})
}

func (entityResolver) FindBlog(ctx context.Context, all []*generated.BlogRepresentation) ([]*model.Blog, error) {
	return findEntities[*model.Blog](ctx, all, func(one *generated.BlogRepresentation) entityKey {
		return entityKey{social.KindBlog, one.ID, one.ExternalID}
	})
}

func (entityResolver) FindQuestion(ctx context.Context, all []*generated.QuestionRepresentation) ([]*model.Question, error) {
	return findEntities[*model.Question](ctx, all, func(one *generated.QuestionRepresentation) entityKey {
		return entityKey{social.KindQuestion, one.ID, one.ExternalID}
	})
}

func (entityResolver) FindComment(ctx context.Context, all []*generated.CommentRepresentation) ([]*model.Comment, error) {
	return findEntities[*model.Comment](ctx, all, func(one *generated.CommentRepresentation) entityKey {
		return entityKey{social.KindComment, one.ID, one.ExternalID}
	})
}
