package httpapi

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"github.com/feedline/feedline/graph/scalar"
	"github.com/feedline/feedline/graph/writer"
	"github.com/feedline/feedline/internal/api/httpapi/budget"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

const (
	maxReplyText = 64 << 20 // bytes, after escaping; the cost limit bounds the rest of a reply
	replyBudget  = 2 * maxReplyText

	bytesPerValue = 64  // beside its text: a key, or a number or an id
	bytesPerError = 128 // beside its message and path
)

// replySize is the size of one reply so far. The operations of a batch add to the same one.
type replySize struct {
	share *budget.Share
	text  int64
	built int64
}

// meter watches one operation, or one event, being resolved. It stops the work at the deadline or at
// maxReplyText, and takes room in the budget before a large reply is written out.
type meter struct {
	ctx   context.Context
	stop  context.CancelCauseFunc
	inner graphql.FieldMiddleware // gqlgen's chain of extensions
	cost  int64
	reply *replySize

	writers writer.Schema // or nil
	plans   *writer.Plans

	text     atomic.Int64
	errors   atomic.Int64 // the part of text that is in errors
	cut      atomic.Bool  // something was left out, for the reason that ended ctx
	makeRoom sync.Once
	noRoom   error // a better reason than the deadline at which the wait for room ended
}

func (s *Server) newMeter(ctx context.Context, op *query.Operation, reply *replySize) *meter {
	m := &meter{inner: op.ResolverMiddleware, cost: op.Cost, reply: reply, writers: s.writers, plans: op.Plans}
	m.ctx, m.stop = context.WithCancelCause(ctx)
	return m
}

// resolveField runs for every field that gqlgen resolves, and gives its result to the writers. It wraps
// the chain of extensions and is not in it, where each link costs a closure for each field.
func (m *meter) resolveField(ctx context.Context, next graphql.Resolver) (any, error) {
	if m.ctx.Err() != nil {
		m.cut.Store(true)
		return graphql.Null, nil
	}
	value, err := m.inner(ctx, next)
	if err != nil {
		size := bytesPerError + len(err.Error()) + len(graphql.GetPath(ctx).String())
		m.errors.Add(int64(size))
		m.count(size)
	} else if size := textSize(value); size > 0 && m.count(size) > budget.Small {
		return m.Postpone(marshalText(ctx, value)), nil
	} else if m.writers != nil {
		return writer.Write(ctx, m.writers, m.plans, m, value), nil
	}
	return value, err
}

// CountText counts what the writers append, which does not pass resolveField.
func (m *meter) CountText(text string) bool { return m.count(scalar.StringSize(text)) <= budget.Small }

// Postpone keeps a text from being written until its reply has room.
func (m *meter) Postpone(text graphql.Marshaler) graphql.Marshaler { return largeReplyText{m, text} }

// count adds to the text, and returns its new size.
func (m *meter) count(size int) int64 {
	text := m.text.Add(int64(size))
	if m.reply.text+text > maxReplyText {
		m.fail(social.Errorf(social.CodeTooComplex,
			"the reply would hold more than %d MiB of text; ask for smaller pages, or for a short excerpt instead of content", maxReplyText>>20))
	}
	return text
}

func (m *meter) fail(err error) {
	m.stop(err)
	m.cut.Store(true)
}

// reserve makes the share cover size more bytes than the reply has.
func (m *meter) reserve(size int64) {
	if err := m.reply.share.Grow(m.ctx, m.reply.built+size); err != nil {
		m.noRoom = &social.Error{Code: social.CodeUnavailable, Cause: err,
			Message: "the server is busy with other large replies; try again, or ask for less"}
		m.fail(m.noRoom)
	}
}

// finish returns the response, or a refusal if it is not whole or finds no room.
func (m *meter) finish(response *graphql.Response) *graphql.Response {
	size := int64(cap(response.Data)) + m.errors.Load()
	if !m.cut.Load() {
		m.reserve(size)
	}
	if m.cut.Load() {
		return &graphql.Response{Data: []byte("null"), Errors: presentAll(cmp.Or(m.noRoom, context.Cause(m.ctx)))}
	}
	m.reply.text += m.text.Load()
	m.reply.built += size
	return response
}
