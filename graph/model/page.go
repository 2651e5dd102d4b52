package model

import "github.com/feedline/feedline/internal/social"

// PageInfo is the same for every connection.
type PageInfo struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       *string
}

// NewPageInfo describes a page.
func NewPageInfo[T any](page social.Page[T]) *PageInfo {
	info := &PageInfo{HasNextPage: page.HasNext, HasPreviousPage: page.HasPrevious}
	if n := len(page.Items); n > 0 {
		info.StartCursor, info.EndCursor = new(page.Items[0].Cursor()), new(page.Items[n-1].Cursor())
	}
	return info
}

// Edges pairs the nodes made from a page with their places.
func Edges[T, Node, Edge any](page social.Page[T], nodes []Node, edge func(social.Position, Node) Edge) []*Edge {
	values, edges := make([]Edge, len(nodes)), make([]*Edge, len(nodes))
	for i, node := range nodes {
		values[i] = edge(page.Items[i].Position, node)
		edges[i] = &values[i]
	}
	return edges
}
