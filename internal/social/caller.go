package social

import (
	"context"
	"strings"
	"time"
)

// Caller is whoever sent a request. The zero value is an anonymous caller.
type Caller struct {
	UserID    ID   // zero for an anonymous caller and for a service
	SessionID ID   // set when the token came from signIn, signUp or changePassword
	Service   bool // the token has the scope feedline:service
	Suspended bool // the user's account is suspended
	// StandIn is set when a service reads as the user. Such a read must leave no trace: no inbox, and no other window.
	StandIn   bool
	ExpiresAt time.Time // when the token expires
}

// Unrestricted returns a caller who can see everything that is not deleted. Windows are built as this caller,
// because all viewers share them: a read can drop entries from a window, but cannot notice missing ones.
func Unrestricted() Caller { return Caller{Service: true} }

// RequireUser returns the id of the signed-in user, or an error if the caller is not one.
func (c Caller) RequireUser() (ID, error) {
	switch {
	case c.UserID != 0:
		return c.UserID, nil
	case c.Service:
		return 0, Errorf(CodeForbidden, "a service token is not a user; send a user's token")
	default:
		return 0, Errorf(CodeUnauthenticated, "sign in first, and send the token as Authorization: Bearer <token>")
	}
}

// RequireService returns an error unless the caller is a service.
func (c Caller) RequireService() error {
	switch {
	case c.Service:
		return nil
	case c.UserID != 0:
		return Errorf(CodeForbidden, "this needs a service token, not a user's")
	default:
		return Errorf(CodeUnauthenticated, "this needs a service token, sent as Authorization: Bearer <token>")
	}
}

// RequireUserOrService returns an error for an anonymous caller.
func (c Caller) RequireUserOrService() (err error) {
	if !c.Service {
		_, err = c.RequireUser()
	}
	return err
}

// CheckNotSuspended returns FORBIDDEN for a suspended user.
func (c Caller) CheckNotSuspended() error {
	if c.Suspended {
		return Errorf(CodeForbidden, "this account is suspended")
	}
	return nil
}

// CheckRootField returns FORBIDDEN if the caller is suspended, unless the query or mutation is one of the few that
// a suspended user may still use.
func (c Caller) CheckRootField(name string) error {
	if name == "viewer" || name == "signOut" || name == "deleteAccount" || strings.HasPrefix(name, "__") {
		return nil
	}
	return c.CheckNotSuspended()
}

type callerKey struct{}

// WithCaller records who sent the request that ctx belongs to.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// CallerFrom returns the caller that WithCaller recorded, or an anonymous one.
func CallerFrom(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}
