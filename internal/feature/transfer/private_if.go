package transfer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
)

// addPrivacy applies --private-if to a row. If the row meets no condition, it notes each of its values that
// may still not mean public.
func (i *Import) addPrivacy(row tabular.Row, fields []tabular.Field) {
	conditions, private := i.options.PrivateIf, &row.Values[i.kind.format.Index("private")]
	if slices.ContainsFunc(conditions, func(c Condition) bool { return c.holds(fields) }) {
		*private = "true"
		return
	}
	if plainValue(*private) == "true" {
		return
	}
	for n, c := range conditions {
		if text := strings.TrimSpace(fieldByKey(fields, c.key).Text); !i.meansPublic(c, plainValue(text)) {
			i.unclearPrivacy[n].add(withoutNull(text))
		}
	}
	if i.options.Kind == Groups && plainValue(*private) == "" {
		*private = "false"
	}
}

// meansPublic reports whether a value that fails a condition of --private-if is known to mean public.
func (i *Import) meansPublic(c Condition, value string) bool {
	listsPublicValues := func(other Condition) bool { return other.key == c.key && other.negated }
	isIgnored := func(name string) bool { return tabular.NameKey(name) == c.key }
	switch {
	case slices.ContainsFunc(i.options.PrivateIf, listsPublicValues), slices.ContainsFunc(i.options.Ignore, isIgnored):
		return true
	case value == "":
		return i.options.Kind == Users && meaningOf(Users, c.key).isPlain("")
	case value == "true" && slices.Contains(c.values, "false"), value == "false" && slices.Contains(c.values, "true"):
		return true
	case slices.Equal(c.values, []string{""}) && meaningOf(i.options.Kind, c.key).test == mustBeOn: // as in approved_at=
		return meaningOf(i.options.Kind, c.key).isPlain(value) && !warningWords[value]
	default:
		return openWords[value] || value == "active" || value == "normal"
	}
}

// refuseUnclearPrivacy returns an error if --private-if would leave rows public that may not be meant so.
func (i *Import) refuseUnclearPrivacy() error {
	for n, values := range i.unclearPrivacy {
		if column := i.options.PrivateIf[n].column; len(values.values) > 0 {
			return fmt.Errorf("column %s also has %s, which may not mean public; name the public values with --private-if %s "+
				"to make all others private, or add --ignore %s to make all others public",
				tabular.Printable(column), values, tabular.ShellWord(column+"!=VALUE,..."), tabular.ShellWord(column))
		}
	}
	return nil
}
