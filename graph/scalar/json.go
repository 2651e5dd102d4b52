package scalar

import (
	"bytes"
	"context"
	"encoding/json"
	"io"

	"github.com/99designs/gqlgen/graphql"

	"github.com/feedline/feedline/internal/social"
)

// MarshalJSON writes stored JSON as it is.
func MarshalJSON(text string) graphql.ContextMarshaler {
	return graphql.ContextWriterFunc(func(_ context.Context, w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// UnmarshalJSON returns an object as it was sent, less white space. It goes back to the request for
// that, because v has lost the order of its keys, and the digits of numbers in the query's text.
func UnmarshalJSON(ctx context.Context, v any) (string, error) {
	if _, isObject := v.(map[string]any); !isObject {
		return "", social.BadInput("", "metadata must be a JSON object")
	}
	sent := sentValue(ctx)
	if sent == nil {
		sent, _ = json.Marshal(v) // Compact reports a failure.
	}
	var out bytes.Buffer
	if err := json.Compact(&out, sent); err != nil {
		return "", social.BadInput("", "metadata is not JSON: %v", err)
	}
	return out.String(), nil
}
