package tabular

import (
	"regexp"
	"slices"
	"strings"
)

// evidentHeader says whether the first of these rows is a header, or nothing if it could be either.
func (f Format) evidentHeader(rows []sampleRow, separator byte) Header {
	first, below := rows[0], rows[1:]
	resembles := resemblesRows(first, below)
	switch {
	case isWordy(first) && allNumeric(below), f.soundsLikeHeader(first) && !resembles && (len(below) > 0 || separator != blanks):
		return HasHeader
	case resembles, slices.ContainsFunc(first.fields, isNeverAHeader):
		return NoHeader
	case separator == blanks && len(f.Chosen) == 0 && (!isCapitalized(first) || len(below) == 0 || slices.ContainsFunc(below, isCapitalized)):
		return NoHeader // edge lists have none, and nothing sets this row apart
	default:
		return ""
	}
}

// isNeverAHeader reports whether a field is a number, a time, an address such as ada@example.com, or a URL.
func isNeverAHeader(field string) bool {
	return isDigits(field) || looksLikeTime(field) || strings.LastIndex(field, "@") > 0 || strings.Contains(field, "://")
}

func isCapitalized(r sampleRow) bool {
	return !slices.ContainsFunc(r.fields, func(field string) bool { return field == strings.ToLower(field) })
}

// resemblesRows reports whether one of the first two values of r equals a value further down, apart from
// its digits. Ids such as user1 and user2 resemble each other in that way, and a header resembles nothing.
func resemblesRows(r sampleRow, below []sampleRow) bool {
	digits := regexp.MustCompile(`[0-9a-f-]{16,}|[0-9]+`)
	var shapes []string
	for _, field := range r.fields[:min(2, len(r.fields))] {
		shapes = append(shapes, digits.ReplaceAllString(field, "0"))
	}
	return slices.ContainsFunc(below, func(other sampleRow) bool {
		return slices.ContainsFunc(other.fields, func(field string) bool {
			return field != "" && slices.Contains(shapes, digits.ReplaceAllString(field, "0"))
		})
	})
}

func (f Format) soundsLikeHeader(r sampleRow) bool {
	unchosen := Format{Columns: f.Columns}
	return unchosen.mapColumns(r.fields).byName >= 2 || (len(r.fields) >= 2 && soundsLikeEnd(r.fields[0]) && soundsLikeEnd(r.fields[1]))
}

// soundsLikeEnd recognizes names for an end of an edge that do not say which end it is.
func soundsLikeEnd(name string) bool {
	return regexp.MustCompile(`(?i)[_ ]id$|^((user|node|vertex|person|account|friend)[_ ]?(id)?|id)[_ ]?[12ab]?$`).MatchString(name)
}
