package tabular

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// separated reads the rows of a CSV file or an edge list.
type separated struct {
	*Reader
	layout
	in       *lines
	splitter splitter
	escapes  Escapes
	width    int            // the header's, without empty names at its end
	ornament *regexp.Regexp // the rule, the row count and the end mark that psql and Markdown put round a table
}

func (r *Reader) startSeparated(in *lines, head []line) error {
	l, err := r.format.findLayout(head)
	if err != nil {
		return err
	}
	escapes, err := r.format.escapesOf(l, head)
	if err != nil {
		return err
	}
	in.skipTo(l.firstLine)
	s := &separated{
		Reader: r, layout: l, in: in, escapes: escapes, width: len(l.names),
		splitter: splitter{separator: l.separator, padded: l.padded, noQuotes: escapes == PostgresEscapes, usesCR: head[0].end != "\n"},
		ornament: regexp.MustCompile(`^(\(\d+ rows?\)|[-+|: ]*---[-+|: ]*|\x60{3}|\\\.)\s*$`),
	}
	for s.width > slices.Max(l.fields)+1 && l.names[s.width-1] == "" {
		s.width--
	}
	kind := l.String()
	if escapes == PostgresEscapes {
		kind += ", with PostgreSQL's escapes"
	}
	if r.format.Edges && saysUndirected(head) {
		r.format.Undirected = true
		kind += ", undirected as its comment says"
	}
	r.setMapping(kind, l.names, l.mapping)
	r.read = s.readRow
	return nil
}

// saysUndirected reports whether a file's opening comments say that each edge is listed one way
// only, in the words of Matrix Market, KONECT or SNAP.
func saysUndirected(head []line) bool {
	mark := regexp.MustCompile(`(?i)^(%%MatrixMarket .*(symmetric|hermitian)|% ?sym\b|# ?Undirected graph)`)
	for _, l := range head {
		if !l.isComment() || mark.MatchString(l.text) {
			return l.isComment()
		}
	}
	return false
}

func (s *separated) readRow() (int, error) {
	for {
		l, err := s.in.next()
		if err != nil {
			return 0, err
		}
		if s.isNoRow(l) {
			continue
		}
		fields, err := s.splitter.split(l, s.in)
		if stray, ok := errors.AsType[strayQuote](err); ok {
			return l.number, s.strayQuoteError(l.number, stray)
		} else if err != nil {
			return 0, err
		}
		if !allBlank(fields) && !s.repeatsHeader(fields) {
			return l.number, s.fill(l.number, fields)
		}
	}
}

// isNoRow recognizes comments and ornaments. Under a header a value may start with #, so a comment
// there has no separator, or starts with "# " where an id should be.
func (s *separated) isNoRow(l line) bool {
	if l.isComment() {
		first := slices.Index(s.fields, 0)
		if s.headerLine == 0 || s.separator == blanks || (s.width > 1 && strings.IndexByte(l.text, s.separator) < 0) ||
			(strings.HasPrefix(l.text, "# ") && first >= 0 && !s.format.Columns[first].Text) {
			return true
		}
	}
	return l.text == "" || (strings.IndexByte("(-+|:`\\", l.text[0]) >= 0 && s.ornament.MatchString(l.text))
}

// repeatsHeader recognizes the header of a second file that was joined to the first.
func (s *separated) repeatsHeader(fields []string) bool {
	return s.headerLine > 0 && s.width > 1 && slices.EqualFunc(fields, s.names, func(field, name string) bool { return trim(field) == name })
}

func (s *separated) fill(line int, fields []string) (err error) {
	if last := s.width - 1; len(fields) > s.width && s.separator == blanks && s.fields[2] == last {
		fields = append(fields[:last], strings.Join(fields[last:], " ")) // a time with spaces in it
	}
	if len(fields) > s.width && !allBlank(fields[s.width:]) {
		return &RowError{line, fmt.Sprint(s.width + 1), fmt.Sprintf(
			"the row has %d fields and the table %d; put quotes round a value that holds the separator", len(fields), s.width)}
	}
	for c, i := range s.fields {
		switch column := s.format.Columns[c]; {
		case i >= len(fields) && column.Required:
			return &RowError{line, s.Label(column.Name), fmt.Sprintf("it is missing: the row has only %d of %d fields", len(fields), s.width)}
		case i != unmapped && i < len(fields) && fields[i] != null:
			if s.values[c], err = s.escapes.read(line, fields[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *separated) strayQuoteError(line int, stray strayQuote) error {
	e := &RowError{line, fmt.Sprint(stray.field + 1), stray.Error()}
	if c := slices.Index(s.fields, stray.field); c >= 0 {
		e.Column = s.Label(s.format.Columns[c].Name)
	}
	if stray.lastLine > line {
		e.Cause += fmt.Sprintf("; the row runs on to line %d", stray.lastLine)
	}
	return e
}
