package transfer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/transfer/tabular"
)

// Condition is a test of one of a file's own columns, such as status=accepted,active or deleted_at!=.
type Condition struct {
	column  string   // as the user typed it
	key     string   // the same, as tabular.NameKey writes it
	values  []string // as plainValue writes them
	negated bool
}

// UnmarshalText reads COLUMN=VALUE,... or COLUMN!=VALUE,...
func (c *Condition) UnmarshalText(text []byte) error {
	column, values, found := strings.Cut(string(text), "=")
	c.column, c.negated = strings.CutSuffix(column, "!")
	if c.key = tabular.NameKey(c.column); !found || c.key == "" {
		return fmt.Errorf("%q is not COLUMN=VALUE or COLUMN!=VALUE; separate several values with commas", text)
	}
	c.values = collect.Map(strings.Split(values, ","), plainValue)
	return nil
}

// holds reports whether a row passes the test. A column that the row lacks counts as empty.
func (c Condition) holds(fields []tabular.Field) bool {
	return slices.Contains(c.values, plainValue(fieldByKey(fields, c.key).Text)) != c.negated
}

func fieldByKey(fields []tabular.Field, key string) tabular.Field {
	for _, field := range fields {
		if field.Key == key {
			return field
		}
	}
	return tabular.Field{}
}

// plainValue returns the form in which values are compared. Letter case, outer spaces, and the
// spelling of true, false and null make no difference.
func plainValue(text string) string {
	switch text = strings.ToLower(withoutNull(strings.TrimSpace(text))); text {
	case "true", "t", "yes", "y", "1", "1.0":
		return "true"
	case "false", "f", "no", "n", "0", "0.0":
		return "false"
	default:
		return text
	}
}
