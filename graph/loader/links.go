package loader

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// Link is a way in which a post names other objects.
type Link int

// The links.
const (
	Subject Link = iota
	ReplyTo
	Topics
	Mentions
	Group
)

func (link Link) of(post *gate.Post) (refs []social.Ref) {
	switch link {
	case Subject:
		refs = []social.Ref{post.Subject()}
	case ReplyTo:
		refs = []social.Ref{post.ReplyTo()}
	case Mentions:
		refs = post.Mentions()
	case Group:
		refs = []social.Ref{post.Group()}
	case Topics:
		refs = post.Topics()
	}
	return refs
}

// linked holds the objects that a group of siblings name. Those objects are siblings of each other too.
type linked struct {
	siblings *Siblings
	byID     map[social.ID]gate.Object
}

// Linked returns the objects that a post names, and their siblings. It leaves out those that the viewer
// cannot see. The first call loads the link for every post among s.
func (s *Siblings) Linked(link Link, post *gate.Post) ([]gate.Object, *Siblings, error) {
	all, err := s.links.get(s, link)
	var objects []gate.Object
	for _, ref := range link.of(post) {
		if object := all.byID[ref.ID]; object != nil {
			objects = append(objects, object)
		}
	}
	return objects, all.siblings, err
}

func (l *Loaders) loadLinks(ctx context.Context, link Link, groups []*Siblings) ([]linked, error) {
	var refs []social.Ref
	ends := make([]int, len(groups))
	for i, group := range groups {
		for _, object := range group.objects {
			if post, ok := object.(*gate.Post); ok {
				refs = append(refs, link.of(post)...)
			}
		}
		ends[i] = len(refs)
	}
	objects, byID, err := l.loadByID(ctx, refs)
	if err != nil {
		return nil, err
	}
	all, start := make([]linked, len(groups)), 0
	for i, end := range ends {
		all[i], start = linked{siblings: l.Together(objects[start:end]...), byID: byID}, end
	}
	return all, nil
}

// loadByID returns the objects in the order of refs, with nil for those that the viewer cannot see, and by id.
func (l *Loaders) loadByID(ctx context.Context, refs []social.Ref) ([]gate.Object, map[social.ID]gate.Object, error) {
	objects, err := l.Gate.Load(ctx, refs...)
	if err != nil {
		return nil, nil, err
	}
	byID := make(map[social.ID]gate.Object, len(refs))
	for i, ref := range refs {
		// A ref of the wrong kind gives nil, which must not replace what another ref with that id has found.
		if objects[i] != nil {
			byID[ref.ID] = objects[i]
		}
	}
	return objects, byID, nil
}
