package operation

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/social"
)

// authenticate returns the caller that an Authorization header names. An empty header means an
// anonymous caller, because Apollo's own recipe sends one when the user is signed out.
func (r *Runner) authenticate(ctx context.Context, authorization string) (social.Caller, error) {
	if authorization == "" {
		return social.Caller{}, nil
	}
	scheme, token, _ := strings.Cut(authorization, " ")
	if token = strings.TrimSpace(token); token == "" || !strings.EqualFold(scheme, "Bearer") {
		return social.Caller{}, social.Errorf(social.CodeUnauthenticated, "Authorization must have the form: Bearer <token>")
	}
	caller, err := r.Authenticate(ctx, token)
	if err != nil {
		return social.Caller{}, err
	}
	return caller, nil
}

// asUserID returns the external id in a call's AsUserHeader. It refuses a header that is malformed, or is not a
// service's, because passing over it would answer with a service's sight.
//
// The id is percent-encoded. HTTP drops the spaces around a header's value, so that "a " would otherwise name the user "a".
func asUserID(c *Call) (string, error) {
	if err := c.Caller.RequireService(); err != nil {
		return "", social.Errorf(social.CodeOf(err), "%s needs a service token", AsUserHeader)
	}
	if len(c.AsUser) == 1 {
		if id, err := url.PathUnescape(c.AsUser[0]); err == nil && social.CheckExternalID(id) == nil {
			return id, nil
		}
	}
	return "", social.BadInput(AsUserHeader, "%s must be one external id, percent-encoded as by encodeURIComponent", AsUserHeader)
}

// Identify returns the caller that an Authorization header names, and fails if they are suspended. It is
// for connections, outside any operation, so it has a time-out of its own and recovers from panics.
func (r *Runner) Identify(ctx context.Context, authorization string) (caller social.Caller, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = panicError(ctx, value)
			r.Log.ErrorContext(ctx, "check a token", "error", err)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, r.Limits.RequestTimeout)
	defer cancel()
	if err := r.Admit(ctx); err != nil {
		return social.Caller{}, err
	}
	caller, err = r.authenticate(ctx, authorization)
	return caller, cmp.Or(err, caller.CheckNotSuspended())
}

// EndsAccess reports whether an error says that a token has expired or been revoked, or that its user
// is suspended.
func EndsAccess(err error) bool {
	return err != nil && (social.CodeOf(err) == social.CodeUnauthenticated || social.CodeOf(err) == social.CodeForbidden)
}

// readsToken reports whether a root field depends on the caller's token. Those that do not are the
// ones with which a client replaces a bad token.
func readsToken(root *ast.Field) bool { return root.Name != "signIn" && root.Name != "signUp" }

// refuseBadToken fails each root field that reads the token with authErr.
func refuseBadToken(authErr error, inner graphql.RootFieldMiddleware) graphql.RootFieldMiddleware {
	return func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
		root := graphql.GetRootFieldContext(ctx).Field.Field
		if !readsToken(root) {
			return inner(ctx, next)
		}
		graphql.AddError(ctx, gqlerror.WrapPath(ast.Path{ast.PathName(root.Alias)}, authErr))
		return graphql.Null
	}
}

// refuseSuspended fails each root field that a suspended caller may not use. Doing that here means
// that a new field is closed to suspended users by default.
func refuseSuspended(caller social.Caller, inner graphql.FieldMiddleware) graphql.FieldMiddleware {
	return func(ctx context.Context, next graphql.Resolver) (any, error) {
		field := graphql.GetFieldContext(ctx)
		if isRoot := field.Object == "Query" || field.Object == "Mutation"; isRoot && readsToken(field.Field.Field) {
			if err := caller.CheckRootField(field.Field.Name); err != nil {
				return nil, err
			}
		}
		return inner(ctx, next)
	}
}
