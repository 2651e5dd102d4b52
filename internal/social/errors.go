package social

import (
	"errors"
	"fmt"
	"time"
)

// Code is the extensions.code of a GraphQL error.
type Code string

// The error codes.
const (
	CodeUnauthenticated    Code = "UNAUTHENTICATED"
	CodeInvalidCredentials Code = "INVALID_CREDENTIALS" //nolint:gosec // The name of a code, not a credential.
	CodeForbidden          Code = "FORBIDDEN"
	CodeNotFound           Code = "NOT_FOUND"
	CodeBadUserInput       Code = "BAD_USER_INPUT"
	CodeConflict           Code = "CONFLICT"
	CodeCursorExpired      Code = "CURSOR_EXPIRED"
	CodeRateLimited        Code = "RATE_LIMITED"
	CodeTooComplex         Code = "TOO_COMPLEX"
	CodeUnavailable        Code = "UNAVAILABLE"
	CodeInternal           Code = "INTERNAL_SERVER_ERROR"
)

// Error is a failure that a client may see. Any other error is logged and shown as internal.
type Error struct {
	Code       Code
	Message    string        // says what to change
	Field      string        // the argument at fault; always set with BAD_USER_INPUT and CONFLICT
	RetryAfter time.Duration // with RATE_LIMITED
	Cause      error         // for logs, never for clients
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Message + ": " + e.Cause.Error()
	}
	return e.Message
}

func (e *Error) Unwrap() error { return e.Cause }

// Errorf makes an error with a code.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// BadInput makes a BAD_USER_INPUT error about one argument.
func BadInput(field, format string, args ...any) *Error {
	return &Error{Code: CodeBadUserInput, Field: field, Message: fmt.Sprintf(format, args...)}
}

// Conflict returns a CONFLICT error about one argument.
func Conflict(field, format string, args ...any) *Error {
	return &Error{Code: CodeConflict, Field: field, Message: fmt.Sprintf(format, args...)}
}

// NotFound returns the error for an id that names no object of the wanted kinds that the caller can see.
func NotFound(wanted ...Kind) *Error {
	return Errorf(CodeNotFound, "no %s has this id; it may have been deleted", describe(wanted))
}

// CodeOf returns the code of err, which must not be nil.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return CodeInternal
}

// IgnoreNotFound returns nil for NOT_FOUND, and any other error as it is. Mutations such as unlike use it, because
// there is nothing to undo on an object that does not exist.
func IgnoreNotFound(err error) error {
	if err != nil && CodeOf(err) == CodeNotFound {
		return nil
	}
	return err
}
