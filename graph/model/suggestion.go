package model

import (
	"sync"

	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/feature/discover"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// defaultFollowedBy is the default of the argument first of followedBy.
const defaultFollowedBy = 3

// Suggestion is a user to follow.
type Suggestion struct {
	User *User
	*vouchers
}

// vouchers is who follows each user of one list of suggestions. It is read for all when the first is asked.
type vouchers struct {
	loaders *loader.Loaders
	read    func() (map[social.ID]discover.FollowedBy, error)

	mu    sync.Mutex
	nodes map[int]map[social.ID]Node // by how many of each user's were asked for
}

// NewSuggestions returns the replies for some users. followedBy is called once at most.
func NewSuggestions(loaders *loader.Loaders, users []gate.Object, followedBy func() (map[social.ID]discover.FollowedBy, error)) ([]*Suggestion, error) {
	nodes, err := Nodes[*User](users, loaders.Together(users...))
	shared := &vouchers{loaders: loaders, read: sync.OnceValues(followedBy), nodes: map[int]map[social.ID]Node{}}
	suggestions := make([]*Suggestion, len(nodes))
	for i, node := range nodes {
		suggestions[i] = &Suggestion{User: node, vouchers: shared}
	}
	return suggestions, err
}

func (s *Suggestion) FollowedByCount() (int, error) {
	all, err := s.read()
	return all[s.User.User.ID].Count, err
}

func (s *Suggestion) FollowedBy(first *int) ([]*User, error) {
	n := defaultFollowedBy
	if first != nil {
		n = *first
	}
	if err := social.CheckPageSize("first", n); err != nil {
		return nil, err
	}
	all, err := s.read()
	if err != nil {
		return nil, err
	}
	nodes, err := s.load(all, n)
	users, some := []*User{}, all[s.User.User.ID].Some
	for _, id := range some[:min(n, len(some))] {
		if user, ok := nodes[id].(*User); ok {
			users = append(users, user)
		}
	}
	return users, err
}

// load makes siblings of the first n of every suggestion's followers.
func (v *vouchers) load(all map[social.ID]discover.FollowedBy, n int) (nodes map[social.ID]Node, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if nodes, ok := v.nodes[n]; ok {
		return nodes, nil
	}
	var refs []social.Ref
	for _, by := range all {
		for _, id := range by.Some[:min(n, len(by.Some))] {
			refs = append(refs, social.UserRef(id))
		}
	}
	if nodes, err = LoadByID(v.loaders, refs); err == nil {
		v.nodes[n] = nodes
	}
	return nodes, err
}
