// Package account is users: who they are, how they prove it, and their leaving.
package account

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Options set up a Service.
type Options struct {
	SignUp       bool     // whether anyone may sign up with a password
	JWTSecret    string   // for HS256 tokens; empty to accept none
	JWTAudiences []string // an HS256 token that has an audience must name one of these
	Issuer       Issuer
	LockedDemo   *Login       // the demo account, if nobody may sign in to it with its published password
	Log          *slog.Logger // hears why tokens are refused
}

// Service creates, authenticates, edits and deletes accounts.
type Service struct {
	store      *postgres.Store
	signUp     bool
	lockedDemo *Login
	hasher     hasher
	jwts       *jwtVerifier
	refusals   *refusalLog
}

// New makes a Service.
func New(store *postgres.Store, opts Options) *Service {
	return &Service{store: store, signUp: opts.SignUp, lockedDemo: opts.LockedDemo, hasher: newHasher(), jwts: newJWTVerifier(opts), refusals: newRefusalLog(opts.Log)}
}

// FindByHandle gives the user with this handle in any letter case and with or without an @, or nil.
func (s *Service) FindByHandle(ctx context.Context, handle string) (*social.User, error) {
	// Not CheckHandle: another spelling of a handle may be longer, or have other characters.
	if social.CheckText("handle", handle, social.MaxContent) != nil {
		return nil, nil //nolint:nilerr // No user has such a handle.
	}
	return s.store.UserByHandle(ctx, handle)
}

// FindByExternalID returns the user with this external id, or nil, if the policy lets the caller ask.
func (s *Service) FindByExternalID(ctx context.Context, policy social.Policy, caller social.Caller, externalID string) (*social.User, error) {
	if err := policy.CheckUserLookup(caller); err != nil {
		return nil, err
	}
	return s.findOrCheckExternalID(ctx, externalID)
}

// findOrCheckExternalID returns the user with this external id. If there is none, it fails with
// BAD_USER_INPUT unless a new user may have the id.
func (s *Service) findOrCheckExternalID(ctx context.Context, externalID string) (*social.User, error) {
	if err := social.CheckText("externalId", externalID, social.MaxExternalID); err != nil {
		return nil, err
	}
	if user, err := s.store.UserByExternalID(ctx, externalID); user != nil || err != nil {
		return user, err
	}
	return nil, social.CheckExternalID(externalID)
}

// Delete deletes the caller's account, or for a service the one named, and gives its id.
// The account is gone at once; a job clears what it leaves.
func (s *Service) Delete(ctx context.Context, caller social.Caller, named *social.Ref) (social.Ref, error) {
	target := social.Ref{Kind: social.KindUser, ID: caller.UserID}
	switch {
	case named != nil && (*named != target || caller.UserID == 0):
		if err := caller.RequireService(); err != nil {
			return target, err
		}
		if err := named.Expect(social.KindUser); err != nil {
			return target, err
		}
		target = *named
	case caller.Service:
		return target, social.BadInput("userId", "a service must say which user to delete")
	default:
		if _, err := caller.RequireUser(); err != nil {
			return target, err
		}
	}
	return target, s.store.Write(ctx, func(tx *postgres.Tx) error { return remove(tx, caller, target) })
}

// Remove deletes an account for a service.
func Remove(tx *postgres.Tx, user social.Ref) error { return remove(tx, social.Unrestricted(), user) }

func remove(tx *postgres.Tx, caller social.Caller, target social.Ref) error {
	users, err := tx.LockUsers(target.ID)
	if err != nil {
		return err
	}
	if users[target.ID] == nil {
		return social.NotFound(social.KindUser)
	}
	if err := tx.Record(social.Event{Kind: social.EventUserDeleted, Actor: social.UserRef(caller.UserID), Subject: target}); err != nil {
		return err
	}
	return tx.DeleteUser(users[target.ID])
}

// StandIn returns the caller as whom a service reads the user with an external id. It creates no user.
func (s *Service) StandIn(ctx context.Context, service social.Caller, externalID string) (social.Caller, error) {
	if err := service.RequireService(); err != nil {
		return social.Caller{}, err
	}
	user, err := s.findOrCheckExternalID(ctx, externalID)
	if user == nil {
		return social.Caller{}, cmp.Or[error](err, social.Errorf(social.CodeNotFound, "no user has this external id; they may have been deleted"))
	}
	return social.Caller{UserID: user.ID, Suspended: user.IsSuspended, StandIn: true, ExpiresAt: service.ExpiresAt}, nil
}
