package loader

import (
	"fmt"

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
)

func (link Link) of(post *gate.Post) ([]social.Ref, error) {
	switch link {
	case Subject:
		return []social.Ref{post.Subject()}, nil
	case ReplyTo:
		return []social.Ref{post.ReplyTo()}, nil
	case Mentions:
		return post.Mentions(), nil
	case Topics:
		return post.Topics(), nil
	default:
		return nil, fmt.Errorf("unknown link %d", link)
	}
}

// linked is what some siblings name, which are siblings in turn.
type linked struct {
	siblings *Siblings
	byID     map[social.ID]gate.Object
}

// Linked returns those of the objects that one of the siblings names that the viewer can see, and their siblings.
func (s *Siblings) Linked(link Link, post *gate.Post) ([]gate.Object, *Siblings, error) {
	all, err := s.links.get(s, link)
	if err != nil {
		return nil, nil, err
	}
	refs, err := link.of(post)
	var objects []gate.Object
	for _, ref := range refs {
		if object := all.byID[ref.ID]; object != nil {
			objects = append(objects, object)
		}
	}
	return objects, all.siblings, err
}

func (l *Loaders) loadLinks(link Link, groups []*Siblings) ([]linked, error) {
	var refs []social.Ref
	ends := make([]int, len(groups))
	for i, group := range groups {
		for _, object := range group.objects {
			if post, ok := object.(*gate.Post); ok {
				named, err := link.of(post)
				if err != nil {
					return nil, err
				}
				refs = append(refs, named...)
			}
		}
		ends[i] = len(refs)
	}
	objects, err := l.Gate.Load(l.ctx, refs...)
	if err != nil {
		return nil, err
	}
	byID := make(map[social.ID]gate.Object, len(refs))
	for i, ref := range refs {
		byID[ref.ID] = objects[i]
	}
	all, start := make([]linked, len(groups)), 0
	for i, end := range ends {
		all[i], start = linked{siblings: l.Together(objects[start:end]...), byID: byID}, end
	}
	return all, nil
}
