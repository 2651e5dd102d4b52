package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

const (
	sessionLifetime = 30 * 24 * time.Hour
	// A session token is the prefix, the session's id, an underscore and a secret.
	sessionPrefix = "fl_"
)

// Grant is a new token and its user.
type Grant struct {
	Token     string
	ExpiresAt social.Millis
	User      *social.User
}

// SignUp creates a user with a password, and signs them in.
func (s *Service) SignUp(ctx context.Context, profile social.Profile, password string) (grant Grant, err error) {
	if !s.signUp {
		return grant, social.Errorf(social.CodeForbidden, "sign-up with a password is off here; sign in through the application")
	}
	if err := cmp.Or(social.CheckHandle(profile.Handle), profile.Check()); err != nil {
		return grant, err
	}
	if err := checkPassword("password", password); err != nil {
		return grant, err
	}
	hash, err := s.hasher.hash(ctx, password)
	if err != nil {
		return grant, err
	}
	return s.grant(ctx, func(tx *postgres.Tx) (*social.User, error) {
		if err := refuseRetiredHandle(tx, profile.Handle); err != nil {
			return nil, err
		}
		user, err := tx.CreateUser(profile, hash, "")
		if err != nil {
			return nil, err
		}
		if user == nil {
			return nil, postgres.ErrHandleTaken(profile.Handle)
		}
		return user, tx.Record(social.Event{Kind: social.EventUserCreated, Actor: user.Ref(), Subject: user.Ref()})
	})
}

// SignIn gives a token for a handle and its password.
func (s *Service) SignIn(ctx context.Context, handle, password string) (Grant, error) {
	user, err := s.FindByHandle(ctx, handle)
	if err != nil {
		return Grant{}, err
	}
	if err := s.checkNotLocked(user, password); err != nil {
		return Grant{}, err
	}
	var id social.ID
	if user != nil {
		id = user.ID
	}
	prove, err := s.provePassword(ctx, id, password, "the handle or the password is wrong")
	if err != nil {
		return Grant{}, err
	}
	return s.grant(ctx, prove)
}

// ChangePassword sets a new password, revokes all the viewer's tokens and gives a new one.
func (s *Service) ChangePassword(ctx context.Context, viewer social.ID, current, next string) (Grant, error) {
	if err := checkPassword("new", next); err != nil {
		return Grant{}, err
	}
	prove, err := s.provePassword(ctx, viewer, current, "the current password is wrong, or this account has none")
	if err != nil {
		return Grant{}, err
	}
	hash, err := s.hasher.hash(ctx, next)
	if err != nil {
		return Grant{}, err
	}
	return s.grant(ctx, func(tx *postgres.Tx) (*social.User, error) {
		user, err := prove(tx)
		if err != nil {
			return nil, err
		}
		return user, tx.SetPasswordHash(viewer, hash)
	})
}

// provePassword checks a password outside any transaction, because that is slow. It gives a step
// that locks the user and fails if the password has changed since.
func (s *Service) provePassword(ctx context.Context, id social.ID, password, complaint string) (func(*postgres.Tx) (*social.User, error), error) {
	wrong := social.Errorf(social.CodeInvalidCredentials, "%s", complaint)
	hash, err := s.store.PasswordHash(ctx, id)
	if err != nil {
		return nil, err
	}
	if match, err := s.hasher.verify(ctx, password, hash); err != nil {
		return nil, err
	} else if !match {
		return nil, wrong
	}
	return func(tx *postgres.Tx) (*social.User, error) {
		user, err := tx.LockByPasswordHash(id, hash)
		if user == nil && err == nil {
			err = wrong
		}
		return user, err
	}, nil
}

// grant opens a session for the user that who gives, in the same transaction.
func (s *Service) grant(ctx context.Context, who func(*postgres.Tx) (*social.User, error)) (grant Grant, err error) {
	secret := rand.Text()
	hash := sha256.Sum256([]byte(secret))
	grant.ExpiresAt = social.Millis(time.Now().Add(sessionLifetime).UnixMilli())
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if grant.User, err = who(tx); err != nil {
			return err
		}
		id, err := tx.CreateSession(social.Session{UserID: grant.User.ID, SecretHash: hash[:], ExpiresAt: grant.ExpiresAt})
		grant.Token = fmt.Sprintf("%s%d_%s", sessionPrefix, id, secret)
		return err
	})
	return grant, err
}

// SignOut revokes the caller's token, and reports whether it was one that can be revoked.
func (s *Service) SignOut(ctx context.Context, caller social.Caller) (revoked bool, err error) {
	if caller.SessionID == 0 {
		if !caller.Service {
			_, err = caller.RequireUser()
		}
		return false, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error { return tx.DeleteSession(caller.SessionID) })
	return err == nil, err
}

// Authenticate says whose token this is. It is cheap enough to call for every request.
func (s *Service) Authenticate(ctx context.Context, token string) (social.Caller, error) {
	authenticate := s.authenticateJWT
	if strings.HasPrefix(token, sessionPrefix) {
		authenticate = s.authenticateSession
	}
	caller, err := authenticate(ctx, token)
	s.refusals.note(err)
	return caller, err
}

func (s *Service) authenticateSession(ctx context.Context, token string) (social.Caller, error) {
	digits, secret, _ := strings.Cut(strings.TrimPrefix(token, sessionPrefix), "_")
	id, _ := strconv.ParseInt(digits, 10, 64) // No session has the id that a failure gives.
	session, err := s.store.Session(ctx, social.ID(id))
	if err != nil {
		return social.Caller{}, err
	}
	hash := sha256.Sum256([]byte(secret))
	if session == nil || subtle.ConstantTimeCompare(hash[:], session.SecretHash) != 1 {
		return social.Caller{}, badToken("is unknown or has been revoked")
	}
	if time.Now().After(session.ExpiresAt.Time()) {
		return social.Caller{}, badToken("has expired")
	}
	suspended, err := s.IsSuspended(ctx, session.UserID)
	return social.Caller{UserID: session.UserID, SessionID: session.ID, Suspended: suspended, ExpiresAt: session.ExpiresAt.Time()}, err
}

// IsSuspended reports whether a user is suspended now.
func (s *Service) IsSuspended(ctx context.Context, id social.ID) (bool, error) {
	user, err := s.store.User(ctx, id)
	return user != nil && user.IsSuspended, err
}
