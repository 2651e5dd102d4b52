package db

import (
	"context"
	"regexp"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
)

// Args are the values of a statement's @names. A value that the statement does not mention is left out.
//
// Hot queries wrap arrays and limits in (SELECT @name), which hides them from the planner. They then get
// the same plan whether they are planned once or, behind a pooler, for each call.
type Args map[string]any

// RewriteQuery is called by pgx. It does what pgx.NamedArgs does, without parsing the text at every call.
func (a Args) RewriteQuery(ctx context.Context, conn *pgx.Conn, text string, _ []any) (string, []any, error) {
	statement, found := numberedStatements.Get(text)
	if !found {
		var err error
		if statement, err = numberPlaceholders(ctx, conn, text); err != nil {
			return "", nil, err
		}
		numberedStatements.Set(text, statement, 2*len(text))
	}
	return statement.text, collect.Map(statement.names, func(name string) any { return plainValue(a[name]) }), nil
}

// numberedStatement has $1, $2 and so on in the place of its names.
type numberedStatement struct {
	text  string
	names []string
}

var (
	numberedStatements = memory.NewCache[string, numberedStatement](8 << 20)
	placeholder        = regexp.MustCompile(`@\w+`)
)

// numberPlaceholders learns the order of the names by giving pgx each one as its own value.
func numberPlaceholders(ctx context.Context, conn *pgx.Conn, text string) (numberedStatement, error) {
	named := pgx.NamedArgs{}
	for _, match := range placeholder.FindAllString(text, -1) {
		named[match[1:]] = match[1:]
	}
	text, values, err := named.RewriteQuery(ctx, conn, text, nil)
	names := make([]string, len(values))
	for i, value := range values {
		names[i], _ = value.(string)
	}
	return numberedStatement{text: text, names: names}, err
}

// plainValue replaces a list of ids by the type that pgx encodes without reflection.
func plainValue(value any) any {
	if ids, ok := value.([]social.ID); ok {
		return collect.Map(ids, func(id social.ID) int64 { return int64(id) })
	}
	return value
}

// scanIDsPlainly has a connection scan ids without reflection, which is slow for long lists of them.
func scanIDsPlainly(conn *pgx.Conn) {
	types := conn.TypeMap()
	types.TryWrapScanPlanFuncs = append([]pgtype.TryWrapScanPlanFunc{func(target any) (pgtype.WrappedScanPlanNextSetter, any, bool) {
		plain := plainTarget(target)
		return &plainScan{}, plain, plain != nil
	}}, types.TryWrapScanPlanFuncs...)
}

func plainTarget(target any) any {
	switch t := target.(type) {
	case *social.ID:
		return (*int64)(t)
	case *[]social.ID:
		return (*pgtype.FlatArray[social.ID])(t)
	}
	return nil
}

type plainScan struct{ next pgtype.ScanPlan }

func (p *plainScan) SetNext(next pgtype.ScanPlan) { p.next = next }

func (p *plainScan) Scan(src []byte, target any) error { return p.next.Scan(src, plainTarget(target)) }
