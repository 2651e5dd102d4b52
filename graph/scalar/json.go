package scalar

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/internal/social"
)

// MarshalJSON writes stored JSON as it is.
func MarshalJSON(text string) graphql.ContextMarshaler {
	return graphql.ContextWriterFunc(func(_ context.Context, w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// UnmarshalJSON gives an object as compact JSON, with every number as it was written.
func UnmarshalJSON(ctx context.Context, v any) (string, error) {
	if _, isObject := v.(map[string]any); !isObject {
		return "", social.BadInput("", "metadata must be a JSON object")
	}
	if written := writtenValue(ctx); written != nil {
		v = withWrittenNumbers(v, written)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return "", social.BadInput("", "metadata is not JSON: %v", err)
	}
	return strings.TrimSuffix(out.String(), "\n"), nil
}

// writtenValue finds the value being read in the query's text, or gives nil if it is in a variable.
func writtenValue(ctx context.Context) *ast.Value {
	field, path := graphql.GetFieldContext(ctx), graphql.GetPathContext(ctx)
	if field == nil || path == nil {
		return nil
	}
	var value *ast.Value
	for i, step := range path.Path()[len(field.Path()):] {
		name, _ := step.(ast.PathName)
		if argument := field.Field.Arguments.ForName(string(name)); i == 0 && argument != nil {
			value = argument.Value
		} else if value != nil {
			value = value.Children.ForName(string(name))
		}
	}
	return value
}

// withWrittenNumbers undoes gqlgen's rounding of the numbers in a query's text to float64, and its
// reading of [] there as null.
func withWrittenNumbers(v any, written *ast.Value) any {
	switch written.Kind {
	case ast.IntValue, ast.FloatValue:
		return json.Number(written.Raw)
	case ast.ObjectValue:
		object, _ := v.(map[string]any)
		exact := make(map[string]any, len(object))
		for _, child := range written.Children {
			exact[child.Name] = withWrittenNumbers(object[child.Name], child.Value)
		}
		return exact
	case ast.ListValue:
		list, _ := v.([]any)
		exact := make([]any, len(list))
		for i, item := range list {
			exact[i] = withWrittenNumbers(item, written.Children[i].Value)
		}
		return exact
	default:
		return v
	}
}
