// Package writer appends a resolver's result to the reply as JSON. It is faster than gqlgen's executor, which
// spends a context, closures and often a goroutine on each field. graph/writergen generates the code for each
// type.
//
// A writer handles only the plain cases. It hands everything else over to gqlgen: a field with a resolver, a field
// that fails, a null in a non-null field, and a Go type that it does not know. Every error is therefore gqlgen's
// own, and a method that fails is called twice. Field middleware does not see the fields that a writer appends.
package writer

import (
	"bytes"
	"context"
	"sync"

	"github.com/99designs/gqlgen/graphql"
)

// Schema is an executable schema that has generated writers.
type Schema interface {
	graphql.ExecutableSchema
	// WriteResult writes the result of a field that has a selection set.
	WriteResult(w *Writer, field *graphql.FieldContext, result any) Outcome
}

// Meter limits the text in a reply.
type Meter interface {
	// CountText adds to the reply's size, and reports whether the text may be written at once.
	CountText(text string) bool
	// Postpone wraps a text that must not be written until there is memory for the whole reply.
	Postpone(text graphql.Marshaler) graphql.Marshaler
}

// Outcome is the result of an attempt to write a value.
type Outcome int

// The outcomes. Only Written leaves anything in the reply.
const (
	Declined Outcome = iota // the writer cannot write it, so gqlgen must resolve the field
	Written
	Invalid // a non-null value was null, and gqlgen has reported the error
)

// Writer writes the result of one field, with all that is selected below it.
type Writer struct {
	Operation *graphql.OperationContext
	Out       bytes.Buffer

	ctx        context.Context
	meter      Meter
	typePrefix string
	path       []place // from that field to the value being written
	gaps       []gap
	arguments  map[*step]*graphql.FieldContext
}

var idle = sync.Pool{New: func() any { return &Writer{arguments: map[*step]*graphql.FieldContext{}} }}

// maxIdleBytes keeps the buffer of a rare large reply out of the pool.
const maxIdleBytes = 128 << 10

// Write is called from field middleware with a field's result. It returns a graphql.Marshaler that holds the
// finished JSON, or the unchanged result if gqlgen must write it.
func Write(ctx context.Context, schema Schema, plans *Plans, meter Meter, result any) any {
	field := graphql.GetFieldContext(ctx)
	if len(field.Field.Selections) == 0 {
		return result
	}
	w := handedOverBy(field)
	isNested := w != nil
	if !isNested {
		w = idle.Get().(*Writer)
		w.Operation, w.ctx, w.meter = graphql.GetOperationContext(ctx), ctx, meter
		w.typePrefix = TypePrefix(w.Operation)
		w.path = append(w.path, place{step: plans.take(field.Field), ctx: ctx})
		defer plans.put(w.here().step)
	}
	outcome := schema.WriteResult(w, field, result)
	if outcome != Written && !isNested {
		w.release()
	}
	switch {
	case outcome == Declined:
		return result
	case outcome == Invalid:
		return graphql.Null
	case isNested:
		return alreadyWritten{}
	}
	return &fragment{w}
}

func (w *Writer) release() {
	if w.Out.Cap() <= maxIdleBytes {
		w.Out.Reset()
		clear(w.path[:cap(w.path)])
		clear(w.arguments)
		*w = Writer{Out: w.Out, path: w.path[:0], arguments: w.arguments}
		idle.Put(w)
	}
}

// Type describes one of the schema's object types.
type Type struct {
	Names     []string // the type's own name, and then the names of its interfaces
	Resolvers []string // the names of the fields that have a resolver
}

// Object writes an object. For each selected field it calls write. If that declines, it calls resolve, which has
// gqlgen resolve the field.
//
// If the outermost object selects several fields with resolvers, as a profile with its lists does, Object declines
// it, so that gqlgen runs them at the same time. Further in, resolvers run one after another. That is cheap in a
// list, because the first call loads the field for all the list's objects.
func (w *Writer) Object(typ *Type, write func(field string) Outcome, resolve Resolve) Outcome {
	start, outcome := w.mark(), Written
	steps, resolvers := w.here().step.plan(w.Operation, typ)
	if resolvers > 1 && len(w.path) == 1 {
		return Declined
	}
	w.Out.WriteByte('{')
	w.path = append(w.path, place{})
	for i := range steps {
		s := &steps[i]
		*w.here() = place{step: s}
		w.Out.WriteString(s.key)
		if s.name == "__typename" {
			w.Out.Write(append(append(append(w.Out.AvailableBuffer(), '"'), TypeName(w.typePrefix, typ.Names[0])...), '"'))
			continue
		}
		written := w.try(write, s.name)
		if written == Declined {
			written = w.handOverField(resolve)
		}
		if written == Invalid { // The other fields still run, for their errors.
			outcome = Invalid
		}
	}
	return w.end('}', start, outcome)
}

// try calls write for one field. It declines the field if write panics, or if the operation has been stopped.
func (w *Writer) try(write func(string) Outcome, field string) (outcome Outcome) {
	if w.ctx.Err() != nil {
		return Declined
	}
	start := w.mark()
	defer func() {
		if outcome == Declined {
			_ = recover()
			w.rewind(start)
		}
	}()
	return write(field)
}

// List writes a list of n values.
func (w *Writer) List(n int, write func(i int) Outcome) Outcome {
	start, outcome := w.mark(), Written
	w.Out.WriteByte('[')
	w.path = append(w.path, place{step: w.here().step, isElement: true})
	for i := range n {
		if i > 0 {
			w.Out.WriteByte(',')
		}
		w.here().index, w.here().ctx = i, nil
		if write(i) == Invalid {
			outcome = Invalid
		}
	}
	return w.end(']', start, outcome)
}

// end closes an object or a list. If that is Invalid, it removes all that was written of it.
func (w *Writer) end(bracket byte, start mark, outcome Outcome) Outcome {
	w.Out.WriteByte(bracket)
	w.path = w.path[:start.depth]
	if outcome == Invalid {
		w.rewind(start)
	}
	return outcome
}

// Null writes null for a nullable value.
func (w *Writer) Null() Outcome {
	w.Out.WriteString("null")
	return Written
}

// OrNull writes null in place of a nullable value that is Invalid. GraphQL passes a null up from a non-null field
// to the nearest nullable value, and this is where it stops.
func (w *Writer) OrNull(outcome Outcome) Outcome {
	if outcome == Invalid {
		return w.Null()
	}
	return outcome
}

// CountText adds a text to the reply's size, and reports whether it may be written at once.
func (w *Writer) CountText(text string) bool { return w.meter.CountText(text) }

// mark records how much a writer has written, so that rewind can undo what comes after.
type mark struct{ bytes, gaps, depth int }

func (w *Writer) mark() mark { return mark{w.Out.Len(), len(w.gaps), len(w.path)} }

func (w *Writer) rewind(to mark) {
	w.Out.Truncate(to.bytes)
	w.gaps, w.path = w.gaps[:to.gaps], w.path[:to.depth]
}
