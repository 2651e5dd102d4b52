package writer

import (
	"context"
	"slices"
	"sync"

	"github.com/99designs/gqlgen/graphql"
)

// Plans caches the plans of one operation. A plan lists the fields to write for one type of object at one place in
// the query, and is made when it is first needed. A later run of the operation may reuse the plans if its @skip
// and @include directives have the same values. The zero value is an empty cache.
type Plans struct {
	mu   sync.Mutex
	idle []*step // the fields at which a writer starts, while no writer is using them
}

// take returns the step for a field. Only the caller may use it, until it gives it back with put.
func (p *Plans) take(field graphql.CollectedField) *step {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, s := range p.idle {
		if s.field.Field == field.Field && slices.Equal(s.field.Selections, field.Selections) {
			p.idle = slices.Delete(p.idle, i, i+1)
			return s
		}
	}
	return &step{field: new(field)}
}

func (p *Plans) put(s *step) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, s)
}

// step is one selected field, with the plans for the objects that it returns.
type step struct {
	field *graphql.CollectedField
	name  string // the field's, kept here because reading it from the syntax tree takes two more steps through memory
	key   string // what is written before the field's value, with a comma unless it is its object's first
	plans []plan // one for each type of object that the field has returned so far
}

// plan is the fields to write for one type of object, in order.
type plan struct {
	typ       *Type
	steps     []step
	resolvers int // how many of the steps have a resolver
}

// plan returns the fields to write for a type of object. It has gqlgen collect them, so fragments, aliases, @skip
// and @include work as they do there.
func (s *step) plan(op *graphql.OperationContext, typ *Type) (steps []step, resolvers int) {
	for _, p := range s.plans {
		if p.typ == typ {
			return p.steps, p.resolvers
		}
	}
	fields := graphql.CollectFields(op, s.field.Selections, typ.Names)
	steps = make([]step, 0, len(fields))
	comma := ""
	for i := range fields {
		// A field that is selected on two interfaces is collected twice, and gqlgen writes the first.
		if !slices.ContainsFunc(steps, func(earlier step) bool { return earlier.field.Alias == fields[i].Alias }) {
			steps = append(steps, step{field: &fields[i], name: fields[i].Name, key: comma + `"` + fields[i].Alias + `":`})
			comma = ","
		}
		if slices.Contains(typ.Resolvers, fields[i].Name) {
			resolvers++
		}
	}
	s.plans = append(s.plans, plan{typ: typ, steps: steps, resolvers: resolvers})
	return steps, resolvers
}

// Arguments returns a context that holds the arguments of the field being written, or nil if parse refuses them.
// They are parsed once for all the objects in a list.
func (w *Writer) Arguments(parse func(context.Context, map[string]any) (map[string]any, error)) *graphql.FieldContext {
	s := w.here().step
	if w.arguments[s] == nil {
		if args, err := parse(w.contextAt(len(w.path)-1), s.field.ArgumentMap(w.Operation.Variables)); err == nil {
			w.arguments[s] = &graphql.FieldContext{Args: args}
		}
	}
	return w.arguments[s]
}
