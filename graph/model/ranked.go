package model

import (
	"sync"

	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/feature/discover"
	"github.com/feedline/feedline/internal/social"
)

// PostEdge is a post at its place in a list.
type PostEdge struct {
	Cursor string
	Node   Post
	Repost *Repost

	post      social.ID
	endorsers *endorsers // nil unless the list is ranked
}

// endorsers is shared by all the edges of a ranked page, and loads nothing until one of them asks.
type endorsers struct {
	byPost func() (map[social.ID][]social.ID, error)
	users  loader.RowLinks
}

// RankedEdges pairs the nodes made from a ranked page with their cursors and endorsers.
func RankedEdges(loaders *loader.Loaders, page *discover.RankedPage, nodes []Post) []*PostEdge {
	shared := &endorsers{byPost: sync.OnceValues(func() (map[social.ID][]social.ID, error) { return page.EndorsedBy(loaders.Context()) })}
	shared.users = loaders.NewRowLinks(func(int) (refs []social.Ref, err error) {
		byPost, err := shared.byPost()
		for _, users := range byPost {
			refs = append(refs, social.Refs(social.KindUser, users)...)
		}
		return refs, err
	})
	values, edges := make([]PostEdge, len(nodes)), make([]*PostEdge, len(nodes))
	for i, node := range nodes {
		values[i] = PostEdge{Cursor: page.Cursors[i], Node: node, post: page.Posts[i].Ref().ID, endorsers: shared}
		edges[i] = &values[i]
	}
	return edges
}

func (e *PostEdge) EndorsedBy() ([]*User, error) {
	if e.endorsers == nil {
		return nil, nil
	}
	byPost, err := e.endorsers.byPost()
	if err != nil {
		return nil, err
	}
	return rowLinked[*User](e.endorsers.users, 0, byPost[e.post]...)
}
