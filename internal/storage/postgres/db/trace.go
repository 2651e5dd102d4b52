package db

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/multitracer"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/feedline/feedline/internal/base/tracing"
)

// maxTracedSQL is about how many bytes of a statement its span holds.
const maxTracedSQL = 1_000

// queryTracer returns what pgx must tell of each statement, or nil.
func (o Options) queryTracer() pgx.QueryTracer {
	switch {
	case !o.Spans:
		return o.Tracer
	case o.Tracer == nil:
		return statementSpans{}
	}
	return multitracer.New(o.Tracer, statementSpans{})
}

// statementSpans gives each statement of a recorded trace a span.
type statementSpans struct{}

func (statementSpans) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	parent := tracing.From(ctx)
	if parent == nil {
		return ctx
	}
	text := withoutValues(data.SQL)
	ctx, span := parent.StartCall(ctx, "postgresql", summary(text))
	span.SetString("db.query.text", text)
	return ctx
}

func (statementSpans) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryEndData) {
	span := tracing.From(ctx)
	if refusal, ok := errors.AsType[*pgconn.PgError](data.Err); ok {
		span.SetString("db.response.status_code", refusal.Code)
	}
	span.End(data.Err)
}

// withoutValues returns the start of a statement on one line, with ? for each string, number and boolean.
// bun's builder puts users' text into the statement, quoted for standard_conforming_strings = on.
func withoutValues(sql string) string {
	out := make([]byte, 0, min(len(sql), maxTracedSQL))
	addOnce := func(c byte) {
		if len(out) > 0 && out[len(out)-1] != c {
			out = append(out, c)
		}
	}
	for sql != "" && len(out) < maxTracedSQL {
		word := sql[:len(sql)-len(strings.TrimLeftFunc(sql, isInWord))]
		switch {
		case sql[0] == '\'': // A doubled quote reads as two strings side by side.
			_, sql, _ = strings.Cut(sql[1:], "'")
			addOnce('?')
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
			addOnce(' ')
		case sql[0] <= ' ':
			sql = sql[1:]
			addOnce(' ')
		case word == "":
			out, sql = append(out, sql[0]), sql[1:]
		case word[0] >= '0' && word[0] <= '9', word == "TRUE", word == "FALSE":
			sql = sql[len(word):]
			addOnce('?')
		default:
			out, sql = append(out, word...), sql[len(word):]
		}
	}
	return strings.ToValidUTF8(string(out), "")
}

func isInWord(c rune) bool {
	return c == '_' || c == '$' || c >= '0' && c <= '9' || c >= 'A' && c <= 'Z' || c >= 'a' && c <= 'z'
}

// summary returns a statement's first word and the first table that it names, such as "SELECT posts".
func summary(text string) string {
	verb, _, _ := strings.Cut(text, " ")
	verb = strings.ToUpper(verb)
	previous := ""
	for word := range strings.SplitSeq(text, " ") {
		table := strings.Trim(word, `"),;`)
		isName := table != "" && strings.TrimFunc(table, isInWord) == ""
		if isName && slices.Contains([]string{"FROM", "INTO", "UPDATE", "JOIN"}, previous) {
			return verb + " " + table
		}
		previous = strings.TrimPrefix(word, "(")
	}
	return verb
}
