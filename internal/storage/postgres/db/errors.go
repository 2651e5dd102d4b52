package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/feedline/feedline/internal/social"
)

// The SQLSTATEs that callers act on.
const (
	CodeCanceled        = "57014" // also a lock_timeout that ran out just as its lock was granted
	CodeDeadlock        = "40P01"
	CodeLockTimeout     = "55P03"
	CodeUniqueViolation = "23505"
)

const (
	codeReadOnly           = "25006" // a primary that has become a standby
	codeUnknownStatement   = "26000"
	codeDuplicateStatement = "42P05"
)

// Translate turns "the database cannot answer now" into UNAVAILABLE. Other errors keep their kind.
func Translate(err error) error {
	if HasCode(err, codeUnknownStatement) || HasCode(err, codeDuplicateStatement) {
		return fmt.Errorf("%w; this pooler loses prepared statements, so set default_query_exec_mode=exec in DATABASE_URL", err)
	}
	if err == nil || social.CodeOf(err) != social.CodeInternal || !unavailable(err) {
		return err
	}
	return &social.Error{Code: social.CodeUnavailable, Message: "the database is unavailable; try again shortly", Cause: err}
}

func unavailable(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The classes: connection, rollback, resources, operator intervention.
		return slices.Contains([]string{"08", "40", "53", "57"}, e.Code[:2]) || e.Code == codeReadOnly
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return true
	}
	lost := []error{
		io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, sql.ErrConnDone, sql.ErrTxDone,
		pgconn.ErrConnClosed, context.Canceled, context.DeadlineExceeded,
	}
	return slices.ContainsFunc(lost, func(target error) bool { return errors.Is(err, target) })
}

// HasCode reports whether err is from the server, with this SQLSTATE.
func HasCode(err error, code string) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Code == code
}
