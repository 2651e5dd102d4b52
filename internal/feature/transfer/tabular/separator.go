package tabular

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
)

// SeparatorNamed returns the separator that --separator calls name, or zero.
func SeparatorNamed(name string) byte {
	return map[string]byte{"comma": ',', "semicolon": ';', "tab": '\t', "pipe": '|', "space": blanks}[name]
}

func separatorName(separator byte) string {
	return map[byte]string{',': "comma", ';': "semicolon", '\t': "tab", '|': "pipe"}[separator]
}

// commonSeparator returns the separator that most lines hold. If there are several, a tab wins, because
// text is full of the others. Otherwise it must be the only one that gives every line the same number of fields.
func commonSeparator(head []line, separators []byte) (byte, error) {
	var common, even []byte
	for _, separator := range separators {
		rows := sampleRows(head, separator)
		width, split, fitting := commonWidth(rows), 0, 0
		for _, r := range rows {
			split, fitting = split+count(len(r.fields) > 1), fitting+count(len(r.fields) == width)
		}
		if separator != blanks && 2*split > len(rows) {
			if common = append(common, separator); fitting == len(rows) {
				even = append(even, separator)
			}
		}
	}
	switch {
	case len(common) == 0, slices.Contains(common, '\t') && slices.Contains(separators, blanks):
		return separators[len(separators)-1], nil // for an edge list, blanks
	case slices.Contains(common, '\t'):
		return '\t', nil
	case len(common) == 1:
		return common[0], nil
	case len(even) == 1:
		return even[0], nil
	}
	flags := collect.Map(common, func(separator byte) string { return "--separator " + separatorName(separator) })
	return 0, fmt.Errorf("cannot tell what separates the columns; add %s", strings.Join(flags, " or "))
}
