package tabular

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// layout is how a file of separated values holds its table.
type layout struct {
	separator  byte
	headerLine int      // zero with no header
	firstLine  int      // the rows start here
	names      []string // the header, or "1", "2" and so on
	padded     bool     // a space follows each separator
	mapping
}

// findLayout looks at a file's first lines for its separator, its header and its columns.
func (f Format) findLayout(head []line) (layout, error) {
	separators := []byte{',', ';', '\t', '|'}
	if f.Edges {
		separators = append(separators, blanks)
	}
	if hint, ok := strings.CutPrefix(strings.ToLower(strings.Trim(head[0].text, `" `)), "sep="); ok && hint != "" {
		separators, head = []byte{hint[0]}, head[1:]
	}
	if f.Separator != 0 {
		separators = []byte{f.Separator}
	}
	var best layout
	if f.Header != NoHeader {
		best = f.likeliestHeader(head, separators)
	}
	if best.byName == 0 || (f.Edges && len(f.missing(best.mapping)) > 0) {
		guessed, err := f.guessLayout(head, separators)
		if err == nil {
			best = guessed
		} else if best.byName == 0 {
			return layout{}, err
		}
	}
	return best, f.checkMapping(best.names, best.mapping)
}

// likeliestHeader returns the layout whose header line names the most known columns. The lines above
// that header are taken for titles. Its byName is zero if no line names any.
func (f Format) likeliestHeader(head []line, separators []byte) layout {
	var best layout
	var bestRank []int
	for i, l := range head {
		if l.isBlank() {
			continue
		}
		text := l.text
		if l.isComment() {
			text = strings.TrimLeft(text, "#% ")
		}
		for _, separator := range separators {
			candidate := f.headerAt(l.number, text, separator)
			if candidate.byName == 0 {
				continue
			}
			fits, missing := fitsNextRow(candidate, head[i+1:]), len(f.missing(candidate.mapping))
			if !fits && (l.isComment() || separator == blanks) {
				continue
			}
			if separator == blanks && slices.ContainsFunc(sampleRows(head[:i], blanks), func(r sampleRow) bool {
				return len(r.fields) == len(candidate.names) && !r.blankBelow
			}) {
				continue // This is an edge between two users whose ids happen to be names of columns.
			}
			if missing == 0 && candidate.byName > 1 && !l.isComment() {
				return candidate // What follows is data, whatever it says.
			}
			if i > 0 && !l.isComment() && isRowOf(candidate, head[i-1]) {
				continue // The table has begun further up, and a value here happens to be a column's name.
			}
			rank := []int{-missing, count(!l.isComment()), candidate.byName, count(fits)}
			if bestRank == nil || slices.Compare(rank, bestRank) > 0 {
				best, bestRank = candidate, rank
			}
		}
	}
	return best
}

func (f Format) headerAt(number int, text string, separator byte) layout {
	names := splitOne(text, separator)
	pad := string(rune(separator)) + " "
	return layout{
		separator: separator, headerLine: number, firstLine: number + 1, names: names, mapping: f.mapColumns(names),
		padded: len(names) > 1 && strings.Count(text, pad) >= len(names)-1,
	}
}

// isRowOf reports whether a line has the shape of a row of a table, and not that of a title.
func isRowOf(table layout, l line) bool {
	fields := splitOne(l.text, table.separator)
	if l.isComment() || len(fields) != len(table.names) {
		return false
	}
	if len(fields) == 1 {
		return fields[0] != "" && !strings.Contains(fields[0], " ")
	}
	return !allBlank(fields[1:])
}

// fitsNextRow reports whether the first row below a header has as many fields as the header.
func fitsNextRow(header layout, below []line) bool {
	i := slices.IndexFunc(below, func(l line) bool { return !l.isBlank() && !l.isComment() })
	if i < 0 {
		return true
	}
	fields := splitOne(below[i].text, header.separator)
	if header.separator == blanks && len(fields) > len(header.names) { // a time may hold spaces
		return looksLikeTime(strings.Join(fields[len(header.names)-1:], " "))
	}
	return len(fields) == len(header.names)
}

func positions(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}

func (l layout) String() string {
	separator := strconv.QuoteRune(rune(l.separator))
	if l.separator == blanks {
		separator = "spaces or tabs"
	} else if name := separatorName(l.separator); name != "" {
		separator = name + "s"
	}
	if l.headerLine == 0 {
		return fmt.Sprintf("separated by %s, no header, rows from line %d", separator, l.firstLine)
	}
	return fmt.Sprintf("separated by %s, header on line %d", separator, l.headerLine)
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
