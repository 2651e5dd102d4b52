package scalar

import (
	"bytes"
	"context"
	"encoding/json"
	"io"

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

// UnmarshalJSON returns an object as it was sent, but without white space. It reads the object from the request's
// text, because v has lost the order of its keys and the exact digits of numbers in the query.
func UnmarshalJSON(ctx context.Context, v any) (string, error) {
	name := "the value"
	if path := graphql.GetPathContext(ctx); path != nil && path.Field != nil {
		name = *path.Field
	}
	if _, isObject := v.(map[string]any); !isObject {
		return "", social.BadInput("", "%s must be a JSON object", name)
	}
	sent := sentValue(ctx)
	if sent == nil {
		sent, _ = json.Marshal(v) // Compact reports a failure.
	}
	var out bytes.Buffer
	if err := json.Compact(&out, sent); err != nil {
		return "", social.BadInput("", "%s is not JSON: %v", name, err)
	}
	return out.String(), nil
}

type sentKey struct{}

// sentArguments finds the text in which a mutation's arguments were sent. It parses each part only once,
// because a batch of changes has a thousand JSON values to find. The fields of a mutation run one after
// another, so it needs no lock.
type sentArguments struct {
	request   []byte
	variables sentJSON // read from request when the first argument is wanted
	arguments map[*ast.Argument]*sentJSON
}

// WithRequest records the JSON of a mutation's request, for UnmarshalJSON.
func WithRequest(ctx context.Context, request []byte) context.Context {
	return context.WithValue(ctx, sentKey{}, &sentArguments{request: request})
}

// sentValue returns the JSON of the argument, or the part of one, that is being read. It returns nil if that is not known.
func sentValue(ctx context.Context) json.RawMessage {
	field, path := graphql.GetFieldContext(ctx), graphql.GetPathContext(ctx)
	sent, isMutation := ctx.Value(sentKey{}).(*sentArguments)
	if field == nil || path == nil || !isMutation { // A query stores nothing, so it has no use for the exact text.
		return nil
	}
	value := &sentJSON{}
	for i, step := range path.Path()[len(field.Path()):] {
		switch step := step.(type) {
		case ast.PathIndex:
			value = value.element(int(step))
		case ast.PathName:
			if i == 0 {
				value = sent.argument(field.Field.Arguments.ForName(string(step)))
			} else {
				value = value.member(string(step))
			}
		}
	}
	return value.text
}

func (s *sentArguments) argument(argument *ast.Argument) *sentJSON {
	if argument == nil {
		return &sentJSON{}
	}
	if s.arguments == nil {
		// The variables that were checked went into a map too, so a key that the request repeats is read in the same way.
		var request struct{ Variables map[string]*sentJSON }
		_ = json.Unmarshal(s.request, &request) // What would fail here has been refused.
		s.arguments, s.variables.members = map[*ast.Argument]*sentJSON{}, request.Variables
	}
	if s.arguments[argument] == nil {
		s.arguments[argument] = &sentJSON{text: appendValue(nil, argument.Value, &s.variables)}
	}
	return s.arguments[argument]
}

// sentJSON is a JSON value. The first time that one of its parts is wanted, they replace its text.
type sentJSON struct {
	text     json.RawMessage
	members  map[string]*sentJSON
	elements []*sentJSON
}

func (v *sentJSON) UnmarshalJSON(text []byte) error { return v.text.UnmarshalJSON(text) }

// member returns a value without text if v has no such member.
func (v *sentJSON) member(name string) *sentJSON {
	if v.members == nil && json.Unmarshal(v.text, &v.members) == nil {
		v.text = nil
	}
	member, found := v.members[name]
	switch {
	case !found:
		return &sentJSON{}
	case member == nil:
		return &sentJSON{text: json.RawMessage("null")}
	}
	return member
}

// element returns v itself if that is not a list, because GraphQL lets one value stand for a list of one.
func (v *sentJSON) element(i int) *sentJSON {
	if v.elements == nil && json.Unmarshal(v.text, &v.elements) == nil {
		v.text = nil
	}
	if i < len(v.elements) && v.elements[i] != nil {
		return v.elements[i]
	}
	return v
}

// appendValue writes a value in a query's text as JSON.
func appendValue(out []byte, value *ast.Value, variables *sentJSON) []byte {
	switch value.Kind {
	case ast.Variable:
		if sent := variables.member(value.Raw).text; sent != nil {
			return append(out, sent...)
		}
		if definition := value.VariableDefinition; definition != nil && definition.DefaultValue != nil {
			return appendValue(out, definition.DefaultValue, variables)
		}
		return append(out, "null"...)
	case ast.StringValue, ast.BlockValue, ast.EnumValue:
		return appendString(out, value.Raw)
	case ast.ListValue:
		return append(appendChildren(append(out, '['), value, variables), ']')
	case ast.ObjectValue:
		return append(appendChildren(append(out, '{'), value, variables), '}')
	default:
		return append(out, value.Raw...)
	}
}

func appendChildren(out []byte, parent *ast.Value, variables *sentJSON) []byte {
	for i, child := range parent.Children {
		if i > 0 {
			out = append(out, ',')
		}
		if parent.Kind == ast.ObjectValue {
			out = append(appendString(out, child.Name), ':')
		}
		out = appendValue(out, child.Value, variables)
	}
	return out
}
