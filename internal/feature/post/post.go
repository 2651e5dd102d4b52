// Package post changes blogs, questions and comments, and their likes, reposts, bookmarks and pins.
package post

import (
	"slices"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Service publishes, edits, deletes, likes and reposts posts.
type Service struct {
	store     *postgres.Store
	likes     *postgres.Batcher[external.Act, bool]
	publishes *postgres.Batcher[*social.Draft, *social.Post]
}

// New returns a Service.
func New(store *postgres.Store) *Service {
	return &Service{store: store, likes: newLikeBatcher(store), publishes: newPublishBatcher(store)}
}

// idsOf checks the ids in a list argument, and returns them in order without repeats.
func idsOf(refs []social.Ref, kind social.Kind) (ids []social.ID, err error) {
	for _, ref := range refs {
		if err := ref.Expect(kind); err != nil {
			return nil, err
		}
		if !slices.Contains(ids, ref.ID) {
			ids = append(ids, ref.ID)
		}
	}
	return ids, nil
}

// without returns those of ids that are not among others, in order, or nil.
func without(ids, others []social.ID) (left []social.ID) {
	for _, id := range ids {
		if !slices.Contains(others, id) {
			left = append(left, id)
		}
	}
	return left
}
