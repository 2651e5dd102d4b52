package operation

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/social"
)

// present is the one place that decides what a client sees of an error. The original stays in Err,
// which is logged and never sent.
func present(err error) *gqlerror.Error {
	known, ok := errors.AsType[*social.Error](err)
	switch {
	case ok:
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		known = social.Errorf(social.CodeUnavailable, "the request ran out of time; try again")
	default:
		known = social.Errorf(social.CodeInternal, "internal error; the server's log has the cause under this requestId")
	}
	extensions := map[string]any{"code": known.Code}
	if known.Field != "" {
		extensions["field"] = known.Field
	}
	if known.Code == social.CodeRateLimited {
		extensions["retryAfterMs"] = (known.RetryAfter + time.Millisecond - 1).Milliseconds() // rounded up
	}
	return &gqlerror.Error{Err: err, Message: known.Message, Extensions: extensions}
}

// presentAll is present for an error that may be a list from the parser or the validator.
func presentAll(err error) gqlerror.List {
	if list, ok := errors.AsType[gqlerror.List](err); ok {
		return list
	}
	return gqlerror.List{present(err)}
}

// presentFieldError is present for gqlgen, which has wrapped the error with its place in the query.
func presentFieldError(ctx context.Context, err error) *gqlerror.Error {
	placed, ok := errors.AsType[*gqlerror.Error](err)
	if !ok {
		return present(err)
	}
	if CodeOf(placed) != "" { // It has been presented already, and is now passing through the extensions.
		return placed
	}
	path := placed.Path
	if field := graphql.GetFieldContext(ctx); field != nil && field.Field.Field != nil {
		// If the path goes on with a name, the error is about an argument. With an index, it is about one entity.
		if own := field.Path(); len(path) > len(own) {
			if _, isArgument := path[len(own)].(ast.PathName); isArgument {
				path, err = own, badArgument(path, placed)
			}
		}
	}
	shown := present(err)
	shown.Path, shown.Locations = path, placed.Locations
	return shown
}

// badArgument describes a value that its scalar or enum has refused.
func badArgument(path ast.Path, err *gqlerror.Error) error {
	var name string
	for _, element := range slices.Backward(path) {
		if last, ok := element.(ast.PathName); ok {
			name = string(last)
			break
		}
	}
	if known, ok := errors.AsType[*social.Error](err); ok {
		named := *known
		if named.Field == "" && named.Code == social.CodeBadUserInput {
			named.Field = name
		}
		return &named
	}
	return social.BadInput(name, "%s is not valid: %s", name, err.Message)
}

// panicError describes a recovered panic. Call it in the deferred function, where the stack still shows the cause.
func panicError(_ context.Context, value any) error {
	return fmt.Errorf("panic: %v\n%s", value, debug.Stack())
}

// CodeOf returns the code of an error in a response.
func CodeOf(shown *gqlerror.Error) social.Code {
	code, _ := shown.Extensions["code"].(social.Code)
	return code
}
