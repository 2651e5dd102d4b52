package loader

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// Page is a page of one owner's list. Its objects are siblings of the objects in the same list of the owner's
// siblings: all the comments under a page of posts are siblings, for example.
type Page struct {
	social.Page[gate.Object]
	Siblings *Siblings
	Closed   bool // the viewer may not see the list, so the page is empty
}

// pageRequest is a connection's arguments, in a form that can be a key.
type pageRequest struct {
	social.PageRequest
	query     social.ListQuery
	ownerKind social.Kind // as sharedKind returns it
}

// sharedKind returns KindBlog for every kind of post that has the list through a GraphQL interface. Blogs and
// questions in one page then ask with the same key, and share one load.
func sharedKind(name social.ListName, kind social.Kind) social.Kind {
	isComments := name == social.Comments || name == social.TopLevelComments
	if (isComments && kind.TakesComments()) || (name == social.Likers && kind.IsPost()) {
		return social.KindBlog
	}
	return kind
}

// isFor reports whether a sibling of this kind has the list that is being asked for.
func (r pageRequest) isFor(kind social.Kind) bool {
	return sharedKind(r.query.Name, kind) == r.ownerKind
}

// Page returns a page of a list of one of the siblings.
func (s *Siblings) Page(owner social.Ref, query social.ListQuery, req social.PageRequest) (Page, error) {
	pages, err := s.pages.get(s, pageRequest{PageRequest: req, query: query, ownerKind: sharedKind(query.Name, owner.Kind)})
	return pages[owner.ID], err
}

// RootPage returns a page of a list that is a root field.
func (l *Loaders) RootPage(owner social.ID, query social.ListQuery, req social.PageRequest) (Page, error) {
	pages, err := l.lists.Pages(l.ctx, l.Gate, query, req, owner)
	if err != nil {
		return Page{}, err
	}
	return Page{Page: pages[0], Siblings: l.Together(pages[0].Values()...)}, nil
}

func (l *Loaders) loadPages(ctx context.Context, want pageRequest, groups []*Siblings) ([]map[social.ID]Page, error) {
	closed, err := l.closedLists(ctx, want, groups)
	if err != nil {
		return nil, err
	}
	owners := slices.DeleteFunc(ids(groups, want.isFor), func(owner social.ID) bool { return closed[owner] })
	pages, err := l.lists.Pages(ctx, l.Gate, want.query, want.PageRequest, owners...)
	if err != nil {
		return nil, err
	}
	byOwner := make([]map[social.ID]Page, len(groups))
	for i, group := range groups {
		byOwner[i] = map[social.ID]Page{}
		children := l.Together()
		for _, owner := range ids([]*Siblings{group}, want.isFor) {
			page := Page{Siblings: children, Closed: closed[owner]}
			if place, open := slices.BinarySearch(owners, owner); open {
				page.Page = pages[place]
			}
			byOwner[i][owner], children.objects = page, append(children.objects, page.Values()...)
		}
	}
	return byOwner, nil
}

// closedLists returns the siblings whose list the viewer cannot see.
func (l *Loaders) closedLists(ctx context.Context, want pageRequest, groups []*Siblings) (map[social.ID]bool, error) {
	switch {
	case want.isFor(social.KindUser):
		return l.Gate.ClosedLists(ctx, want.query.Name, ofType[*gate.User](groups))
	case want.isFor(social.KindGroup):
		return l.Gate.ClosedGroupLists(ctx, want.query.Name, ofType[*gate.Group](groups))
	default:
		return nil, nil
	}
}

func ofType[T gate.Object](groups []*Siblings) (found []T) {
	each(groups, func(object gate.Object) {
		if typed, ok := object.(T); ok {
			found = append(found, typed)
		}
	})
	return found
}
