package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

// referenceOf reads a Reference input. field is the name of its argument, for errors.
func referenceOf(field string, in *generated.Reference) (reference social.Reference, err error) {
	given := 0
	if in.ID != nil {
		reference.Ref, given = *in.ID, 1
	}
	for kind, externalID := range map[social.Kind]*string{
		social.KindUser: in.User, social.KindTopic: in.Topic, social.KindGroup: in.Group,
		social.KindBlog: in.Blog, social.KindQuestion: in.Question, social.KindComment: in.Comment,
	} {
		if externalID != nil {
			reference, err = social.ByExternalID(field, kind, *externalID)
			given++
		}
	}
	if given != 1 {
		return reference, social.BadInput(field, "%s must have exactly one of id, user, topic, group, blog, question and comment", field)
	}
	return reference, err
}

// optionalReference is referenceOf for an argument that may be left out.
func optionalReference(field string, in *generated.Reference) (*social.Reference, error) {
	if in == nil {
		return nil, nil
	}
	reference, err := referenceOf(field, in)
	return &reference, err
}

// lookUp is find for a reference.
func lookUp[T any](loaders *loader.Loaders, reference social.Reference) (none T, _ error) {
	objects, err := loaders.Gate.Lookup(loaders.Context(), reference)
	if err != nil {
		return none, err
	}
	return model.One[T](loaders, objects[0])
}

// byEitherID is find for a field that takes exactly one of the arguments id and externalId.
func byEitherID[T any](loaders *loader.Loaders, kind social.Kind, id *social.Ref, externalID *string) (none T, _ error) {
	if (id == nil) == (externalID == nil) {
		return none, social.BadInput("id", "give exactly one of id and externalId")
	}
	if id != nil {
		return find[T](loaders, *id)
	}
	reference, err := social.ByExternalID("externalId", kind, *externalID)
	if err != nil {
		return none, err
	}
	return lookUp[T](loaders, reference)
}

func (r queryResolver) Lookup(ctx context.Context, in []*generated.Reference) (_ []model.Node, err error) {
	if err := social.CheckCount("references", len(in), social.MaxPageSize); err != nil {
		return nil, err
	}
	references, notifications := make([]social.Reference, len(in)), make([]social.ID, len(in))
	for i := range in {
		if references[i], err = referenceOf("references", in[i]); err != nil {
			return nil, err
		}
		if references[i].Kind == social.KindNotification {
			notifications[i] = references[i].ID
		}
	}
	loaders := r.loaders(ctx)
	objects, err := loaders.Gate.Lookup(ctx, references...)
	if err != nil {
		return nil, err
	}
	nodes, err := model.Nodes[model.Node](objects, loaders.Together(objects...))
	if err != nil {
		return nil, err
	}
	found, err := r.findNotifications(ctx, notifications...)
	for i, notification := range found {
		if notification != nil {
			nodes[i] = notification
		}
	}
	return nodes, err
}
