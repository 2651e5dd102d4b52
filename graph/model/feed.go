package model

import (
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/feed"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// FeedConnection is a page of the feed. It makes edges and cursors only for a query that asks for them.
type FeedConnection struct {
	Nodes   []Post
	page    *feed.Page
	loaders *loader.Loaders
}

// FeedEdge is a post at its place in a feed.
type FeedEdge struct {
	At   social.FeedCursor
	Node Post
}

// NewFeedConnection returns the reply for a page.
func NewFeedConnection(loaders *loader.Loaders, page *feed.Page) (*FeedConnection, error) {
	posts := collect.Map(page.Items, func(item social.Item[*gate.Post]) gate.Object { return item.Value })
	nodes, err := Nodes[Post](posts, loaders.Together(posts...))
	return &FeedConnection{Nodes: nodes, page: page, loaders: loaders}, err
}

// Edges gives the first edge the page's catch-up cursor, so that startCursor is that edge's, as in any connection.
func (c *FeedConnection) Edges() []*FeedEdge {
	edges := Edges(c.page.Page, c.Nodes, func(at social.Position, node Post) FeedEdge {
		return FeedEdge{At: social.FeedCursor{Position: at}, Node: node}
	})
	if c.page.CatchUp != nil && len(edges) > 0 {
		edges[0].At = *c.page.CatchUp
	}
	return edges
}

func (c *FeedConnection) PageInfo() *PageInfo {
	info := NewPageInfo(c.page.Page)
	if c.page.CatchUp != nil {
		if info.StartCursor = new(c.page.CatchUp.String()); len(c.Nodes) == 1 {
			info.EndCursor = info.StartCursor
		}
	}
	return info
}

func (c *FeedConnection) MinTime() social.Millis { return c.page.MinTime }
func (c *FeedConnection) Offset() (int, error)   { return c.page.Offset(c.loaders.Context()) }
func (e *FeedEdge) Repost() *Repost              { return e.Node.Repost() }
func (e *FeedEdge) Cursor() string               { return e.At.String() }
