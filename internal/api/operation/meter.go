package operation

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"github.com/feedline/feedline/graph/scalar"
	"github.com/feedline/feedline/graph/writer"
	"github.com/feedline/feedline/internal/api/limit"
	"github.com/feedline/feedline/internal/api/query"
	"github.com/feedline/feedline/internal/social"
)

const (
	bytesPerValue = 64  // an estimate for a key with a number or an id; text is counted apart
	bytesPerError = 128 // an estimate for an error without its message and path
)

// replySize is the size of one reply so far. The operations of a batch add to the same one.
type replySize struct {
	share *limit.Share
	text  int64 // bytes of text, which count towards limit.MaxReplyText
	built int64 // bytes of memory that the finished responses hold
}

// meter watches one operation, or one event, being resolved. It stops the work at the deadline or at
// limit.MaxReplyText, and takes room in the budget before a large reply is written out.
type meter struct {
	ctx        context.Context
	stop       context.CancelCauseFunc
	extensions graphql.FieldMiddleware // gqlgen's chain of extensions
	cost       int64
	reply      *replySize

	writers writer.Schema // or nil
	plans   *writer.Plans

	text       atomic.Int64
	errors     atomic.Int64 // the part of text that is in errors
	incomplete atomic.Bool  // set once a value has been left out; the cause of ctx says why
	makeRoom   sync.Once
	noRoom     error // set if the reply found no room, which says more than that its time ran out
}

func (e *endpoint) newMeter(ctx context.Context, op *query.Operation, reply *replySize) *meter {
	m := &meter{extensions: op.ResolverMiddleware, cost: op.Cost, reply: reply, writers: e.writers, plans: op.Plans}
	m.ctx, m.stop = context.WithCancelCause(ctx)
	return m
}

// resolveField runs for every field that gqlgen resolves, and gives its result to the writers. It wraps
// the chain of extensions instead of joining it, because each link of that chain allocates for each field.
func (m *meter) resolveField(ctx context.Context, next graphql.Resolver) (any, error) {
	if m.ctx.Err() != nil {
		m.incomplete.Store(true)
		return graphql.Null, nil
	}
	value, err := m.extensions(ctx, next)
	if err != nil {
		size := bytesPerError + len(err.Error()) + len(graphql.GetPath(ctx).String())
		m.errors.Add(int64(size))
		m.count(size)
	} else if size := textSize(value); size > 0 && m.count(size) > limit.SmallReply {
		return m.Postpone(marshalText(ctx, value)), nil
	} else if m.writers != nil {
		return writer.Write(ctx, m.writers, m.plans, m, value), nil
	}
	return value, err
}

// CountText counts a text that the writers append without passing through resolveField. It reports
// whether the reply is still small enough for the text to be written at once.
func (m *meter) CountText(text string) bool {
	return m.count(scalar.StringSize(text)) <= limit.SmallReply
}

// Postpone keeps a text from being written until its reply has room.
func (m *meter) Postpone(text graphql.Marshaler) graphql.Marshaler { return largeReplyText{m, text} }

// count adds to the text, and returns its new size.
func (m *meter) count(size int) int64 {
	text := m.text.Add(int64(size))
	if m.reply.text+text > limit.MaxReplyText {
		m.fail(social.Errorf(social.CodeTooComplex,
			"the reply would hold more than %d MiB of text; ask for smaller pages, or for a short excerpt instead of content", limit.MaxReplyText>>20))
	}
	return text
}

func (m *meter) fail(err error) {
	m.stop(err)
	m.incomplete.Store(true)
}

// reserve makes the share cover size more bytes than the reply has.
func (m *meter) reserve(size int64) {
	if err := m.reply.share.Grow(m.ctx, m.reply.built+size); err != nil {
		m.noRoom = err
		m.fail(err)
	}
}

// finish returns the response, or a refusal if it is not whole or finds no room.
func (m *meter) finish(response *graphql.Response) *graphql.Response {
	size := int64(cap(response.Data)) + m.errors.Load()
	if !m.incomplete.Load() {
		m.reserve(size)
	}
	if m.incomplete.Load() {
		return &graphql.Response{Data: []byte("null"), Errors: presentAll(cmp.Or(m.noRoom, context.Cause(m.ctx)))}
	}
	m.reply.text += m.text.Load()
	m.reply.built += size
	return response
}
