package model

import (
	"sync"

	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/feature/discover"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

const defaultFollowedBy = 3

// Suggestion is a user to follow.
type Suggestion struct {
	User *User
	// All the suggestions of a list share these.
	followedBy func() (map[social.ID]discover.FollowedBy, error)
	followers  loader.RowLinks
}

// NewSuggestions wraps some suggested users. read returns, for each of them, which of the viewer's followees
// follow them. It is called once at most.
func NewSuggestions(loaders *loader.Loaders, users []gate.Object, read func() (map[social.ID]discover.FollowedBy, error)) ([]*Suggestion, error) {
	nodes, err := Nodes[*User](users, loaders.Together(users...))
	followedBy := sync.OnceValues(read)
	followers := loaders.NewRowLinks(func(first int) (refs []social.Ref, err error) {
		all, err := followedBy()
		for _, by := range all {
			refs = append(refs, firstUsers(by.Some, first)...)
		}
		return refs, err
	})
	suggestions := make([]*Suggestion, len(nodes))
	for i, node := range nodes {
		suggestions[i] = &Suggestion{User: node, followedBy: followedBy, followers: followers}
	}
	return suggestions, err
}

func (s *Suggestion) FollowedByCount() (int, error) {
	all, err := s.followedBy()
	return all[s.User.User.ID].Count, err
}

func (s *Suggestion) FollowedBy(first *int) ([]*User, error) {
	size := sizeOr(first, defaultFollowedBy)
	if err := social.CheckPageSize("first", size); err != nil {
		return nil, err
	}
	all, err := s.followedBy()
	if err != nil {
		return nil, err
	}
	some := all[s.User.User.ID].Some
	return rowLinked[*User](s.followers, size, some[:min(size, len(some))]...)
}
