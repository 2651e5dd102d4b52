// Package follow is the graph between users: follows, mutes and blocks.
package follow

import (
	"context"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/window"
)

// Service is the follow graph.
type Service struct {
	store   *postgres.Store
	windows *window.Cache
}

// New makes a Service.
func New(store *postgres.Store, windows *window.Cache) *Service { return &Service{store, windows} }

func (s *Service) write(ctx context.Context, fn func(*postgres.Tx) error) error {
	changes, err := s.store.Write(ctx, fn)
	s.windows.Apply(ctx, changes)
	return err
}

// Follow follows a user or a question, and gives the time of the first follow that still stands.
func (s *Service) Follow(ctx context.Context, viewer social.ID, target social.Ref) (at social.Millis, changed bool, err error) {
	err = s.write(ctx, func(tx *postgres.Tx) error {
		follower, owner, err := lockEnds(tx, viewer, target)
		if err != nil {
			return err
		}
		since, err := tx.FollowedAt(viewer, target.ID)
		if err != nil {
			return err
		}
		if changed = since == nil; !changed {
			at = *since
			return nil
		}
		if err := tx.RefuseIfBlocked(viewer, owner); err != nil {
			return err
		}
		if follower.FollowedUserCount+follower.FollowedQuestionCount >= social.MaxFollows {
			return social.BadInput("targetId", "you follow %d users and questions, which is the most allowed; unfollow one first", social.MaxFollows)
		}
		at, err = tx.Follow(viewer, target)
		return err
	})
	return at, changed, err
}

// Unfollow stops following a user or a question.
func (s *Service) Unfollow(ctx context.Context, viewer social.ID, target social.Ref) (changed bool, err error) {
	err = s.write(ctx, func(tx *postgres.Tx) error {
		if _, _, err = lockEnds(tx, viewer, target); err == nil {
			changed, err = tx.Unfollow(viewer, target)
		}
		return err
	})
	return changed, err
}

// lockEnds locks both ends of a follow, and gives the follower and the target's owner.
func lockEnds(tx *postgres.Tx, viewer social.ID, target social.Ref) (follower *social.User, owner social.ID, err error) {
	switch target.Kind {
	case social.KindUser:
		if target.ID == viewer {
			return nil, 0, social.BadInput("targetId", "you cannot follow or unfollow yourself")
		}
		follower, err = tx.LockPair(viewer, target.ID)
		return follower, target.ID, err
	case social.KindQuestion:
		question, err := tx.LockPost(target)
		if err != nil {
			return nil, 0, err
		}
		if question != nil {
			follower, err = tx.LockActor(viewer)
			return follower, question.AuthorID, err
		}
	}
	return nil, 0, social.NotFound("user or question")
}

// Followers gives a page of the followers of a user or a question.
func (s *Service) Followers(ctx context.Context, l social.Loader, target social.ID, req social.PageRequest) (social.Page[social.User], error) {
	return social.ReadPage(ctx, req, s.list(social.Followers, target), social.HydrateUsers(l))
}

// FollowedUsers gives a page of the users whom a user follows.
func (s *Service) FollowedUsers(ctx context.Context, l social.Loader, user social.ID, req social.PageRequest) (social.Page[social.User], error) {
	return social.ReadPage(ctx, req, s.list(social.FollowedUsers, user), social.HydrateUsers(l))
}

// FollowedQuestions gives a page of the questions that a user follows.
func (s *Service) FollowedQuestions(ctx context.Context, l social.Loader, user social.ID, req social.PageRequest) (social.Page[social.Post], error) {
	return social.ReadPage(ctx, req, s.list(social.FollowedQuestions, user), social.HydratePosts(l, social.PostKinds()))
}

// CommonFollowees gives a page of the users whom both follow, in the order of user's list.
func (s *Service) CommonFollowees(ctx context.Context, l social.Loader, user, viewer social.ID, req social.PageRequest) (social.Page[social.User], error) {
	return social.ReadPage(ctx, req, s.store.CommonFollowees(user, viewer), social.HydrateUsers(l))
}

func (s *Service) list(name social.ListName, owner social.ID) social.Fetch {
	list := social.List{Name: name, Owner: owner}
	return s.windows.List(s.store, list, s.store.List(list))
}
