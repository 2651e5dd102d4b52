package tabular

import (
	"fmt"
	"slices"
)

// NoNullWords is the value of --null which says that every word is text.
const NoNullWords = "none"

// isUsualNullWord reports whether databases and data frames write this word for a missing value.
func isUsualNullWord(text string) bool {
	return text == "NULL" || text == "null" || text == "(null)" || text == "NA" || text == "NaN"
}

// isNull reports whether a field that has no quotes round it stands for a missing value.
func (f Format) isNull(text string) bool {
	return text != NoNullWords && slices.Contains(f.NullWords, text)
}

// refuseUnclearNull stops at a bare word such as NULL in a column where it could also be an id, a name or text.
func (r *Reader) refuseUnclearNull(line int, column Column, text string) error {
	takesAnyWord := column.Text || column.Required || column.Key || column.Word
	if len(r.format.NullWords) > 0 || !takesAnyWord || !isUsualNullWord(text) {
		return nil
	}
	return fmt.Errorf("line %d, column %s: cannot tell what a bare %s is; add --null %s if it stands for no value, or --null %s if it is text",
		line, r.Label(column.Name), text, ShellWord(text), NoNullWords)
}
