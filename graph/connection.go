package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

// pageOf reads a page of an object's list, together with the same page of its siblings.
func pageOf(owner model.Owner, query social.ListQuery, first *int, after *string) (loader.Page, error) {
	req, err := social.ParsePageRequest(first, after)
	if err != nil {
		return loader.Page{}, err
	}
	return owner.Siblings().Page(owner.ID(), query, req)
}

// rootPage reads a page of a list that is a root field.
func (s *Services) rootPage(ctx context.Context, owner social.ID, query social.ListQuery, first *int, after *string) (loader.Page, error) {
	req, err := social.ParsePageRequest(first, after)
	if err != nil {
		return loader.Page{}, err
	}
	return s.loaders(ctx).RootPage(owner, query, req)
}

// viewerPage reads a page of one of the viewer's own lists.
func (s *Services) viewerPage(ctx context.Context, name social.ListName, first *int, after *string) (loader.Page, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return loader.Page{}, err
	}
	return s.rootPage(ctx, viewer, social.WholeList(name), first, after)
}

// servicePage reads a page of a list that only a service may read.
func (s *Services) servicePage(ctx context.Context, name social.ListName, first *int, after *string) (loader.Page, error) {
	if err := social.CallerFrom(ctx).RequireService(); err != nil {
		return loader.Page{}, err
	}
	return s.rootPage(ctx, 0, social.WholeList(name), first, after)
}

// connection has the fields that every connection type has.
type connection[Node, Edge any] struct {
	Edges    []*Edge
	Nodes    []Node
	PageInfo *model.PageInfo
}

// connect builds a connection from a page. err is the error from reading the page, which it passes on.
func connect[Node, Edge any](page loader.Page, err error, edge func(social.Position, Node) Edge) (*connection[Node, Edge], error) {
	if err != nil {
		return nil, err
	}
	nodes, err := model.Nodes[Node](page.Values(), page.Siblings)
	return &connection[Node, Edge]{Edges: model.Edges(page.Page, nodes, edge), Nodes: nodes, PageInfo: model.NewPageInfo(page.Page)}, err
}

func userConnection(page loader.Page, err error) (*generated.UserConnection, error) {
	c, err := connect(page, err, func(at social.Position, node *model.User) generated.UserEdge {
		return generated.UserEdge{Cursor: at.Cursor(), Node: node}
	})
	return (*generated.UserConnection)(c), err
}

func postConnection(page loader.Page, err error) (*generated.PostConnection, error) {
	c, err := connect(page, err, func(at social.Position, node model.Post) model.PostEdge {
		return model.PostEdge{Cursor: at.Cursor(), Node: node, Repost: node.Repost()}
	})
	return (*generated.PostConnection)(c), err
}

func commentConnection(page loader.Page, err error) (*generated.CommentConnection, error) {
	c, err := connect(page, err, commentEdge)
	return (*generated.CommentConnection)(c), err
}

func commentEdge(at social.Position, node *model.Comment) generated.CommentEdge {
	return generated.CommentEdge{Cursor: at.Cursor(), Node: node}
}
