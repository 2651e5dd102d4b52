package tabular

import (
	"fmt"
	"slices"
	"strings"
)

// Escapes is what a backslash means in a file that is separated by tabs.
type Escapes string

// The values that --escapes takes.
const (
	// PostgresEscapes is the text format of COPY: \n is a line break, and a quote is only a quote.
	PostgresEscapes Escapes = "postgres"
	// MySQLEscapes is the format of INTO OUTFILE: a backslash stands before each line break or tab in a value.
	MySQLEscapes Escapes = "mysql"
	NoEscapes    Escapes = "none"
)

const (
	null      = `\N` // in a database's dump
	endOfCopy = `\.`
)

// escapesOf returns the escapes that a file uses. The result is empty if its first lines do not show that.
func (f Format) escapesOf(l layout, head []line) (Escapes, error) {
	hasTab := func(l line) bool { return !l.isComment() && strings.Contains(l.text, "\t") }
	byTabs := l.separator == '\t' || (l.separator == blanks && slices.ContainsFunc(head, hasTab))
	switch {
	case !byTabs && f.Escapes != "" && f.Escapes != NoEscapes:
		return "", fmt.Errorf("--escapes %s is only for a file that is separated by tabs", f.Escapes)
	case !byTabs:
		return NoEscapes, nil
	case f.Escapes == MySQLEscapes:
		return PostgresEscapes, nil // fromMySQL has rewritten the file.
	case f.Escapes != "":
		return f.Escapes, nil
	default:
		return findEscapes(head)
	}
}

// findEscapes looks for signs of PostgreSQL's text format. A backslash that PostgreSQL would not write
// rules the format out, and otherwise a \N confirms it. With neither, the result is empty.
func findEscapes(head []line) (Escapes, error) {
	hasNull, quoted := false, 0
	for _, l := range head {
		if l.text == endOfCopy {
			hasNull = true
			continue
		}
		fields := strings.Split(l.text, "\t")
		for _, field := range fields {
			if _, ok := unescape(field); !ok && field != null {
				return NoEscapes, nil
			}
			if quoted == 0 && strings.HasPrefix(field, `"`) {
				quoted = l.number
			}
		}
		hasNull = hasNull || slices.Contains(fields, null)
	}
	switch {
	case hasNull && quoted > 0:
		return "", unclearEscapes(quoted, "has a value that starts with a quote")
	case hasNull:
		return PostgresEscapes, nil
	default:
		return "", nil
	}
}

// read returns the text that a field stands for. Where that is unclear, it stops the import.
func (e Escapes) read(line int, field string) (string, error) {
	if e == NoEscapes || !strings.Contains(field, `\`) {
		return field, nil
	}
	text, ok := unescape(field)
	switch {
	case e == PostgresEscapes && ok:
		return text, nil
	case e == PostgresEscapes:
		return "", fmt.Errorf("line %d has a backslash that PostgreSQL's text format would not; add --escapes none to keep every backslash", line)
	case ok:
		return "", unclearEscapes(line, "has a backslash that may be an escape")
	default:
		return field, nil
	}
}

func unclearEscapes(line int, because string) error {
	return fmt.Errorf(`line %d %s; add --escapes postgres if the file is in PostgreSQL's text format, where \n is a line break `+
		`and quotes are text, or --escapes none to read it like CSV`, line, because)
}

// unescape replaces PostgreSQL's escapes. It reports false if the field has a backslash that COPY TO does not write.
func unescape(field string) (string, bool) {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(field, `\`)
		if text.WriteString(before); !found {
			return text.String(), true
		}
		i := strings.Index(`\bfnrtv`, after[:min(1, len(after))])
		if after == "" || i < 0 {
			return "", false
		}
		text.WriteByte("\\\b\f\n\r\t\v"[i])
		field = after[1:]
	}
}
