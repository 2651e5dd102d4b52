package operation

import (
	"bytes"
	"context"
	"io"

	"github.com/99designs/gqlgen/graphql"

	"github.com/feedline/feedline/graph/scalar"
	"github.com/feedline/feedline/internal/api/limit"
)

// textSize returns the bytes that a field's value takes in a reply if it is text, and otherwise 0.
// The JSON scalar is written as it is, so for that it is an overestimate.
func textSize(value any) (size int) {
	switch value := value.(type) {
	case string:
		return scalar.StringSize(value)
	case *string:
		if value != nil {
			return scalar.StringSize(*value)
		}
	case []string:
		for _, item := range value {
			size += scalar.StringSize(item)
		}
	}
	return size
}

// marshalText does what the generated code would with a value whose textSize is not 0.
func marshalText(ctx context.Context, value any) graphql.Marshaler {
	one := scalar.MarshalString
	if graphql.GetFieldContext(ctx).Field.Definition.Type.Name() == "JSON" {
		one = func(text string) graphql.Marshaler {
			return graphql.WrapContextMarshaler(ctx, scalar.MarshalJSON(text))
		}
	}
	var list graphql.Array
	switch value := value.(type) {
	case string:
		return one(value)
	case *string:
		return one(*value)
	case []string:
		for _, item := range value {
			list = append(list, one(item))
		}
	}
	return list
}

// largeReplyText is text that must not be written until its reply has room. gqlgen resolves all of a
// reply before it writes any, so by then the size is known.
type largeReplyText struct {
	*meter
	value graphql.Marshaler
}

func (t largeReplyText) MarshalGQL(w io.Writer) {
	t.makeRoom.Do(func() {
		size := t.text.Load() + min(t.cost*bytesPerValue, limit.MaxReplyText)
		if !t.incomplete.Load() {
			t.reserve(size)
		}
		if buffer, ok := w.(*bytes.Buffer); ok && !t.incomplete.Load() {
			buffer.Grow(int(size)) // or it doubles its way there
		}
	})
	if t.incomplete.Load() {
		graphql.Null.MarshalGQL(w)
		return
	}
	t.value.MarshalGQL(w)
}
