package tabular

import (
	"errors"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	errList = errors.New(`is not a list of strings or numbers, such as ["a", "b"] or {a,b}`)
	// listItem is an item in either kind of quotes or in none, and the comma after it.
	listItem = regexp.MustCompile(`^\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s,"'\[\]{}][^,"\[\]{}]*))\s*(?:,|$)`)
	escaped  = regexp.MustCompile(`\\(.)`)
)

// ParseList reads a value that is a list as JSON, PostgreSQL or Python writes one. It reports false for
// text with no bracket at its start. A null item comes back empty.
func ParseList(text string) (items []string, bracketed bool, err error) {
	if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return nil, false, nil
	}
	if list := gjson.Parse(text); list.IsArray() && gjson.Valid(text) {
		for _, value := range list.Array() {
			item, ok := scalar(value)
			if !ok {
				return nil, true, errList
			}
			items = append(items, item)
		}
		return items, true, nil
	}
	if brackets := text[:1] + text[len(text)-1:]; brackets != "[]" && brackets != "{}" {
		return nil, true, errList
	}
	for rest := text[1 : len(text)-1]; strings.TrimSpace(rest) != ""; {
		match := listItem.FindStringSubmatch(rest)
		if match == nil {
			return nil, true, errList
		}
		bare := strings.TrimSpace(match[3])
		if bare == "NULL" || bare == "None" {
			bare = ""
		}
		items, rest = append(items, escaped.ReplaceAllString(match[1]+match[2], "$1")+bare), rest[len(match[0]):]
	}
	return items, true, nil
}
