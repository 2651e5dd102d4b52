package writer

import (
	"context"
	"io"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// Resolve runs gqlgen's code for a field of an object.
type Resolve func(context.Context, graphql.CollectedField) (value graphql.Marshaler, isNonNull bool)

// Marshal runs gqlgen's code for a value.
type Marshal func(context.Context, ast.SelectionSet) graphql.Marshaler

// place is one part of the path to the value being written: a field, or an element of that field's list.
type place struct {
	step      *step
	isElement bool
	index     int
	ctx       context.Context // nil until gqlgen needs it
}

func (w *Writer) here() *place { return &w.path[len(w.path)-1] }

// contextAt returns the context that gqlgen would have at a place on the path.
func (w *Writer) contextAt(depth int) context.Context {
	p := &w.path[depth]
	if p.ctx == nil {
		var field graphql.FieldContext
		if p.isElement {
			field.Index = new(p.index)
		} else {
			field.Object, field.Field = p.step.field.ObjectDefinition.Name, *p.step.field
		}
		p.ctx = graphql.WithFieldContext(w.contextAt(depth-1), &field)
	}
	return p.ctx
}

// handOverField has gqlgen resolve the field being written. Its result comes back through Write.
func (w *Writer) handOverField(resolve Resolve) Outcome {
	// This extra context lets Write find w. It has no name or index, so it adds nothing to an error's path.
	ctx := graphql.WithFieldContext(w.contextAt(len(w.path)-2), &graphql.FieldContext{Result: w})
	start := w.mark()
	value, isNonNull := resolve(ctx, *w.here().step.field)
	if _, ok := value.(alreadyWritten); ok {
		return Written
	}
	w.rewind(start)
	if value == graphql.Null && !isNonNull {
		return w.Null()
	}
	return w.leaveGap(value)
}

// handedOverBy returns the writer that has handed this field over to gqlgen, or nil if none has. That writer is
// waiting further up the same goroutine's stack.
func handedOverBy(field *graphql.FieldContext) *Writer {
	if field.Parent == nil { // a field of a subscription's event
		return nil
	}
	w, _ := field.Parent.Result.(*Writer)
	return w
}

// alreadyWritten is what gqlgen gets as the result of a field that was handed over, once Write has appended that
// field to the waiting writer.
type alreadyWritten struct{}

func (alreadyWritten) MarshalGQL(io.Writer) {}

// HandOver has gqlgen marshal the value being written.
func (w *Writer) HandOver(marshal Marshal) Outcome { return w.leaveGap(w.marshal(marshal)) }

// Postpone is like HandOver, but for a text that CountText has said must not be written yet.
func (w *Writer) Postpone(marshal Marshal) Outcome {
	return w.leaveGap(w.meter.Postpone(w.marshal(marshal)))
}

func (w *Writer) marshal(marshal Marshal) graphql.Marshaler {
	return marshal(w.contextAt(len(w.path)-1), w.here().step.field.Selections)
}

func (w *Writer) leaveGap(value graphql.Marshaler) Outcome {
	if value == graphql.Null || value == graphql.RequiredNull {
		return Invalid
	}
	w.gaps = append(w.gaps, gap{at: w.Out.Len(), value: value})
	return Written
}

// gap is a place in a writer's output for a value that gqlgen marshals. The value is filled in when the whole
// reply is written.
type gap struct {
	at    int
	value graphql.Marshaler
}

// fragment is a finished part of a reply. It keeps its writer, to spare a copy, and so can be marshalled only once.
type fragment struct{ writer *Writer }

func (f *fragment) MarshalGQL(out io.Writer) {
	json, done := f.writer.Out.Bytes(), 0
	for _, g := range f.writer.gaps {
		_, _ = out.Write(json[done:g.at])
		g.value.MarshalGQL(out)
		done = g.at
	}
	_, _ = out.Write(json[done:])
	f.writer.release()
	f.writer = nil // Another request may have it from now on.
}
