// Package scalar reads and writes the schema's scalars.
package scalar

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/feedline/feedline/internal/social"
)

// spare returns the free end of the reply's buffer, so that appending a value to it allocates nothing.
func spare(w io.Writer) []byte {
	if buffer, ok := w.(*bytes.Buffer); ok {
		return buffer.AvailableBuffer()
	}
	return nil
}

type (
	id        social.Ref
	dateTime  social.Millis
	timestamp social.Millis
)

func (v id) MarshalGQL(w io.Writer) {
	_, _ = w.Write(append(social.Ref(v).Append(append(spare(w), '"')), '"'))
}

func (v dateTime) MarshalGQL(w io.Writer) {
	// time.RFC3339 is formatted much faster than a custom layout, but has no milliseconds. So its final Z is
	// replaced by the milliseconds and a new Z.
	t := social.Millis(v).Time()
	out, ms := t.AppendFormat(append(spare(w), '"'), time.RFC3339), t.Nanosecond()/1e6
	_, _ = w.Write(append(out[:len(out)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z', '"'))
}

func (v timestamp) MarshalGQL(w io.Writer) { _, _ = w.Write(strconv.AppendInt(spare(w), int64(v), 10)) }

// MarshalID writes an ID.
func MarshalID(ref social.Ref) graphql.Marshaler { return id(ref) }

// UnmarshalID reads an ID. Text that is not one of Feedline's ids gives the zero Ref, which names nothing.
func UnmarshalID(v any) (social.Ref, error) {
	text, err := graphql.UnmarshalID(v)
	return social.ParseRef(text), err
}

// MarshalDateTime writes a DateTime.
func MarshalDateTime(t social.Millis) graphql.Marshaler { return dateTime(t) }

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
func MarshalTimestamp(t social.Millis) graphql.Marshaler { return timestamp(t) }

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

// MarshalRepresentation writes federation's _Any, which no field returns.
func MarshalRepresentation(fields map[string]any) graphql.Marshaler {
	return graphql.MarshalMap(fields)
}

// UnmarshalRepresentation reads federation's _Any. A value that is not an object reads as one without fields, so
// that it is refused by itself.
func UnmarshalRepresentation(v any) (map[string]any, error) {
	fields, _ := v.(map[string]any)
	return fields, nil
}
