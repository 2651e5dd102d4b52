package model

import (
	"github.com/feedline/feedline/internal/feed"
	"github.com/feedline/feedline/internal/social"
)

// FeedConnection is a page of the feed. It makes edges and cursors only for a query that asks for them.
type FeedConnection struct {
	Nodes []Post
	page  *feed.Page
	scope *Scope
}

// FeedEdge is a post at its place in a feed.
type FeedEdge struct {
	At   social.Position
	Node Post
}

// NewFeedConnection makes the reply for a page.
func (s *Scope) NewFeedConnection(page *feed.Page) (*FeedConnection, error) {
	s.UseCircle(page.Circle)
	nodes, err := s.NewPosts(page.Values())
	return &FeedConnection{nodes, page, s}, err
}

func (c *FeedConnection) Edges() []*FeedEdge {
	return Edges(c.page.Page, c.Nodes, func(at social.Position, node Post) FeedEdge { return FeedEdge{at, node} })
}

func (c *FeedConnection) PageInfo() *PageInfo    { return NewPageInfo(c.page.Page) }
func (c *FeedConnection) MinTime() social.Millis { return c.page.MinTime }
func (c *FeedConnection) Offset() (int, error)   { return c.page.Offset(c.scope.ctx) }
func (e *FeedEdge) Cursor() string               { return e.At.Cursor() }
