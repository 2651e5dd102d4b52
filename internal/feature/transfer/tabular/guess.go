package tabular

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// sampleRow is one of the first rows of a file whose columns have no names that we know.
type sampleRow struct {
	line
	fields     []string
	blankBelow bool
}

// guessLayout reads a file's layout from the shape of its rows. It leaves the ends of an edge
// unmapped where their direction would be a guess.
func (f Format) guessLayout(head []line, separators []byte) (layout, error) {
	separator, err := commonSeparator(head, separators)
	if err != nil {
		return layout{}, err
	}
	rows := sampleRows(head, separator)
	if len(rows) == 0 {
		return layout{}, errEmpty
	}
	width := commonWidth(rows)
	rows = f.withoutTitles(rows, width)
	first := rows[0]
	header := cmp.Or(f.Header, f.evidentHeader(rows, separator))
	named := f.headerAt(first.number, first.text, separator)
	if header == HasHeader {
		if f.Edges && f.Undirected {
			f.mapEitherWay(&named)
		}
		return named, nil
	}
	l := layout{separator: separator, firstLine: first.number, names: positions(width)}
	l.mapping = f.mapColumns(l.names)
	if f.Edges && len(f.Chosen) == 0 && width >= 2 && (header == NoHeader || separator == blanks) {
		if err := f.mapEdgeList(&l, rows); err != nil {
			return l, err
		}
	}
	switch missing := len(f.missing(l.mapping)) > 0; {
	case missing && f.Header == "": // show the user what the file says, not its positions
		return named, nil
	case header == "":
		return l, fmt.Errorf("cannot tell whether line %d, %.60q, is a header; add --header yes if it is, or --header no if it is a row", first.number, first.text)
	default:
		return l, nil
	}
}

// mapEdgeList takes the first two columns as the ends, unless the lines are too uneven to be a table.
func (f Format) mapEdgeList(l *layout, rows []sampleRow) error {
	l.fields[0], l.fields[1] = 0, 1
	if l.mapTime(rows); l.fields[len(l.fields)-1] != unmapped {
		return nil
	}
	uneven, widest := 0, 0
	for _, r := range rows {
		uneven, widest = uneven+count(len(r.fields) != len(l.names)), max(widest, len(r.fields))
	}
	switch {
	case uneven < 2 || 4*uneven <= len(rows):
		return nil
	case f.Header == NoHeader:
		l.names = positions(widest)
		return nil
	default:
		return fmt.Errorf("the file does not look like a table or an edge list: %d of its first %d lines differ in their number of fields; "+
			"save it as CSV or, if each line is one edge and starts with its two ends, add --header no", uneven, len(rows))
	}
}

func sampleRows(head []line, separator byte) []sampleRow {
	var rows []sampleRow
	for i, l := range head {
		if fields := splitOne(l.text, separator); !l.isComment() && !allBlank(fields) {
			blankBelow := i+1 < len(head) && allBlank(splitOne(head[i+1].text, separator))
			rows = append(rows, sampleRow{l, fields, blankBelow})
		}
	}
	if len(rows) > 0 && strings.HasPrefix(head[0].text, "%%MatrixMarket") {
		return rows[1:] // the size of the matrix
	}
	return rows
}

// commonWidth returns the number of fields that most rows have. Rows with one field count only if all have one.
func commonWidth(rows []sampleRow) int {
	width, rowsOfWidth := 0, map[int]int{}
	for _, r := range rows {
		if rowsOfWidth[len(r.fields)]++; rowsOfWidth[len(r.fields)] >= rowsOfWidth[width] && (len(r.fields) > 1 || width <= 1) {
			width = len(r.fields)
		}
	}
	return width
}

// isNumeric reports whether a row starts with two numbers.
func isNumeric(r sampleRow) bool {
	return len(r.fields) >= 2 && isDigits(r.fields[0]) && isDigits(r.fields[1])
}

// isWordy reports whether neither of a row's first two fields is a number.
func isWordy(r sampleRow) bool {
	return !slices.ContainsFunc(r.fields[:min(2, len(r.fields))], isDigits)
}

func allNumeric(rows []sampleRow) bool {
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(r sampleRow) bool { return !isNumeric(r) })
}

// withoutTitles drops the first rows that are evidently neither the header nor rows of the table.
func (f Format) withoutTitles(rows []sampleRow, width int) []sampleRow {
	body := slices.IndexFunc(rows, isNumeric)
	numeric := body >= 0 && allNumeric(rows[(body+len(rows))/2:])
	if numeric && body > 0 && f.soundsLikeHeader(rows[body-1]) {
		return rows[body-1:]
	}
	for len(rows) > 1 && !isDigits(rows[0].fields[0]) {
		r := rows[0]
		odd := len(r.fields) != width || (width > 1 && r.fields[1] == "")
		if isTitle := (odd && r.blankBelow) || (numeric && ((odd && isWordy(r)) || r.blankBelow)); !isTitle {
			break
		}
		rows = rows[1:]
	}
	return rows
}

// mapEitherWay takes the two columns that are left as the ends of an edge, whichever is which.
func (f Format) mapEitherWay(l *layout) {
	var left []int
	for i, name := range l.names {
		if key := NameKey(name); key != "" && (key != "id" || len(l.names) == 2) && !slices.Contains(l.fields[2:], i) {
			left = append(left, i)
		}
	}
	isEnd := func(i int) bool { return soundsLikeEnd(l.names[left[i]]) }
	evident := len(left) == 2 || (len(left) > 2 && isEnd(0) && isEnd(1) && !isEnd(2))
	if evident && f.Chosen[f.Columns[0].Name] == "" && f.Chosen[f.Columns[1].Name] == "" {
		l.fields[0], l.fields[1] = left[0], left[1]
	}
}

// mapTime finds an edge list's times: the first column after the two ends in which most values are times.
func (l *layout) mapTime(rows []sampleRow) {
	for i := 2; i < len(l.names); i++ {
		times := 0
		for _, r := range rows {
			times += count(i < len(r.fields) && looksLikeTime(r.fields[i]))
		}
		if 2*times <= len(rows) {
			continue
		}
		l.fields[len(l.fields)-1] = i
		hasClock := func(r sampleRow) bool { return i < len(r.fields)-1 && looksLikeTime(strings.Join(r.fields[i:], " ")) }
		if l.separator == blanks && slices.ContainsFunc(rows, hasClock) {
			l.names = l.names[:i+1] // the time of day is not a column of its own
		}
		return
	}
}
