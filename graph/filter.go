package graph

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

// filterOf reads the argument filter, and returns nil if there is none. Of its sources it keeps those that the viewer can see.
func filterOf(loaders *loader.Loaders, in *generated.PostFilter) (*social.PostFilter, error) {
	if in == nil {
		return nil, nil
	}
	filter := &social.PostFilter{Labels: in.Labels, WithoutLabels: in.WithoutLabels, HasImages: in.HasImages, Since: in.Since, Until: in.Until}
	if err := cmp.Or(filter.Check(), social.CheckCount("from", len(in.From), social.MaxFilterSources)); err != nil || in.From == nil {
		return filter, err
	}
	references := make([]social.Reference, len(in.From))
	for i, source := range in.From {
		reference, err := referenceOf("from", source)
		if err != nil {
			return nil, err
		}
		// An id that is malformed has no kind. It is as unknown as any other.
		if references[i] = reference; reference.Kind != "" && !reference.Kind.IsSource() {
			return nil, social.BadInput("from", "from must name users, topics, questions and groups, not a %s", reference.Kind)
		}
	}
	sources, err := loaders.Gate.Lookup(loaders.Context(), references...)
	filter.From = make([]social.Ref, 0, len(sources))
	for _, source := range sources {
		if source != nil {
			filter.From = append(filter.From, source.Ref())
		}
	}
	slices.SortFunc(filter.From, func(a, b social.Ref) int { return cmp.Compare(a.ID, b.ID) })
	return filter, err
}

// postsOf reads a page of the posts of a user, a topic or a group.
func postsOf(owner model.Owner, query social.ListQuery, filter *generated.PostFilter, first *int, after *string) (*generated.PostConnection, error) {
	query.Name, query.Owner = social.Outbox, owner.ID().Kind
	if filter != nil { // Siblings must get the same pointer, or their pages would not be read together.
		text, err := json.Marshal(filter)
		if err != nil {
			return nil, err
		}
		name := fmt.Sprint(string(text), filter.Labels == nil, filter.From == nil) // The JSON leaves out an empty list.
		loaders := owner.Siblings().Loaders
		if query.Filter, err = loader.Once(loaders, name, func() (*social.PostFilter, error) { return filterOf(loaders, filter) }); err != nil {
			return nil, err
		}
	}
	return postConnection(pageOf(owner, query, first, after))
}
