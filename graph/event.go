package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/feature/events"
	"github.com/feedline/feedline/internal/social"
)

// EventKinds returns the values of the schema's enum EventKind.
func EventKinds() (kinds []string) {
	for _, value := range NewSchema(Services{}).Schema().Types["EventKind"].EnumValues {
		kinds = append(kinds, value.Name)
	}
	return kinds
}

func (r queryResolver) Events(ctx context.Context, kinds []social.EventKind, first *int, after *string) (*generated.EventConnection, error) {
	size, err := social.ParsePageRequest(first, nil)
	if err != nil {
		return nil, err
	}
	cursor, err := social.ParseEventCursor("after", orZero(after))
	if err != nil {
		return nil, err
	}
	caller := social.CallerFrom(ctx)
	page, err := r.EventLog.Page(ctx, caller, events.Request{Kinds: kinds, First: size.First, After: cursor})
	if err != nil {
		return nil, err
	}
	nodes := model.NewEvents(r.loaders(ctx), page.Events, func(ids []social.ID) ([]*social.Notification, error) {
		return r.Notices.Find(ctx, caller, ids...)
	})
	info, edges := &model.PageInfo{HasNextPage: page.HasNext, HasPreviousPage: cursor != nil}, make([]*generated.EventEdge, len(nodes))
	for i, node := range nodes {
		edges[i] = &generated.EventEdge{Cursor: node.Cursor.String(), Node: node}
	}
	next := page.Next.String()
	if len(edges) > 0 {
		info.StartCursor, info.EndCursor = &edges[0].Cursor, &edges[len(edges)-1].Cursor
	} else if page.HasNext {
		info.EndCursor = &next // or a client that pages by pageInfo would start again
	}
	return &generated.EventConnection{Edges: edges, Nodes: nodes, PageInfo: info, NextCursor: next}, nil
}
