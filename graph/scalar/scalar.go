// Package scalar reads and writes the schema's scalars.
package scalar

import (
	"encoding/json"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/feedline/feedline/internal/social"
)

// literal is JSON that is ready to be written.
type literal string

func (l literal) MarshalGQL(w io.Writer) { _, _ = io.WriteString(w, string(l)) }

// MarshalID writes an ID.
func MarshalID(ref social.Ref) graphql.Marshaler { return literal(`"` + ref.String() + `"`) }

// UnmarshalID reads an ID. One that Feedline never gave out names nothing.
func UnmarshalID(v any) (social.Ref, error) {
	text, err := graphql.UnmarshalID(v)
	return social.ParseRef(text), err
}

// MarshalDateTime writes a DateTime.
func MarshalDateTime(t social.Millis) graphql.Marshaler {
	return literal(t.Time().Format(`"2006-01-02T15:04:05.000Z"`))
}

// UnmarshalDateTime reads a DateTime in any zone. Digits past the millisecond are dropped.
func UnmarshalDateTime(v any) (social.Millis, error) {
	text, _ := v.(string)
	t, err := time.Parse(time.RFC3339, text)
	if year := t.UTC().Year(); err != nil || year < 0 || year > 9999 {
		return 0, social.BadInput("", "a DateTime is a string in RFC 3339, such as 2025-01-31T09:30:00.000Z")
	}
	return social.Millis(t.UnixMilli()), nil
}

// MarshalTimestamp writes a Timestamp.
func MarshalTimestamp(t social.Millis) graphql.Marshaler {
	return literal(strconv.FormatInt(int64(t), 10))
}

// UnmarshalTimestamp reads a Timestamp from a whole number or a string of digits.
func UnmarshalTimestamp(v any) (social.Millis, error) {
	// Every time in range is exact as a float64.
	n := math.NaN()
	switch v := v.(type) {
	case int64:
		n = float64(v)
	case float64:
		n = v
	case json.Number:
		if f, err := v.Float64(); err == nil {
			n = f
		}
	case string:
		if i, err := strconv.ParseInt(v, 10, 64); err == nil {
			n = float64(i)
		}
	}
	if n != math.Trunc(n) || math.Abs(n) > float64(social.MaxMillis) {
		return 0, social.BadInput("", "a Timestamp is a whole number of milliseconds since 1970, as Date.now() gives")
	}
	return social.Millis(n), nil
}
