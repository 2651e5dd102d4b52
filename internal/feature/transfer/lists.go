package transfer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/social"
)

// splitAtSeparators divides a list of ids or labels that has no brackets.
func splitAtSeparators(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;|\r\n", r) })
}

// nextURL finds where one URL of a list ends and the next begins. A URL may itself hold a comma.
var nextURL = regexp.MustCompile(`(?i)[\s,;|]+(https?://)`)

// readIDs reads a column that lists external ids, and leaves out repeats.
func (i *Import) readIDs(row datedRow, column string) ([]string, error) {
	ids, err := readList(column, i.value(row, column), splitAtSeparators)
	if err != nil {
		return nil, err
	}
	for n, item := range ids {
		id, err := i.plainID(row, column, item)
		if err := cmp.Or(err, readID(column, id, &ids[n])); err != nil {
			return nil, err
		}
	}
	return collect.Distinct(ids), nil
}

func readURLs(column, text string) ([]string, error) {
	return readList(column, text, func(text string) []string {
		return strings.Split(nextURL.ReplaceAllString(text, "\n$1"), "\n")
	})
}

// readList reads a list in brackets, or else has split divide the text. It leaves out empty items.
func readList(column, text string, split func(string) []string) ([]string, error) {
	if text = withoutNull(text); text == "" {
		return nil, nil
	}
	items, bracketed, err := tabular.ParseList(text)
	if err != nil {
		return nil, social.BadInput(column, "%.40q %v", text, err)
	}
	if !bracketed {
		items = split(text)
	}
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" }), nil
}
