package tabular

import (
	"cmp"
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
	in         *lines
	splitter   splitter
	escapes    Escapes
	width      int            // the header's, without empty names at its end
	shortest   int            // the fewest fields that a whole row has
	blank      []Field        // a Field with no text for each of the file's columns
	wanted     []bool         // for each of them, whether the caller uses its values
	decoration *regexp.Regexp // the rule, the row count and the end mark that psql and Markdown put round a table
}

func (r *Reader) startSeparated(in *lines, head []line) error {
	l, err := r.format.findLayout(head)
	if err != nil || l.separator == '\t' { // MySQL's broken lines may be why no layout was found.
		err = cmp.Or(r.format.refuseMySQLEscapes(head...), err)
	}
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
		splitter:   splitter{separator: l.separator, padded: l.padded, noQuotes: escapes == PostgresEscapes, usesCR: head[0].end != "\n"},
		decoration: regexp.MustCompile(`^(\(\d+ rows?\)|[-+|: ]*---[-+|: ]*|\x60{3}|\\\.)\s*$`),
	}
	for s.width > slices.Max(l.fields)+1 && l.names[s.width-1] == "" {
		s.width--
	}
	if s.shortest = s.width; r.format.Edges && l.headerLine == 0 {
		s.shortest = slices.Max(l.fields) + 1 // In an edge list, further columns such as labels are optional.
	}
	s.nameFields()
	kind := l.String()
	if r.format.Escapes == MySQLEscapes {
		kind += ", with MySQL's escapes and rows numbered as lines"
	} else if escapes == PostgresEscapes {
		kind += ", with PostgreSQL's escapes"
	}
	if r.format.Edges && saysUndirected(head) {
		r.format.Undirected = true
		kind += ", undirected as its comment says"
	}
	r.setMapping(kind, l.names, l.mapping)
	r.read = s.readRow
	return r.CheckWanted()
}

// nameFields prepares the Field of each column. One with no header, or a repeated one, is named by its position.
func (s *separated) nameFields() {
	for i, name := range s.names[:s.width] {
		if name == "" || slices.ContainsFunc(s.blank, func(f Field) bool { return f.Key == NameKey(name) }) {
			name = fmt.Sprint(i + 1)
		}
		field := Field{Name: name, Key: NameKey(name)}
		if c := slices.Index(s.fields, i); c >= 0 {
			field.Column = s.format.Columns[c].Name
		}
		s.sawColumn(field.Key)
		s.blank, s.wanted = append(s.blank, field), append(s.wanted, field.Column != "" || s.format.wants(field.Key))
	}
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
		if s.separator == '\t' {
			if err := s.format.refuseMySQLEscapes(l); err != nil {
				return 0, err
			}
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

// isNoRow reports whether a line is empty, a comment, or a decoration of the table. Below a header a
// value may start with #. There, a line is a comment only if it has no separator, or has "# " where an id should be.
func (s *separated) isNoRow(l line) bool {
	if l.isComment() {
		first := slices.Index(s.fields, 0)
		if s.headerLine == 0 || s.separator == blanks || (s.width > 1 && strings.IndexByte(l.text, s.separator) < 0) ||
			(strings.HasPrefix(l.text, "# ") && first >= 0 && !s.format.Columns[first].Text) {
			return true
		}
	}
	return l.text == "" || (strings.IndexByte("(-+|:`\\", l.text[0]) >= 0 && s.decoration.MatchString(l.text))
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
	if len(fields) < s.shortest {
		return &RowError{line, s.labelAt(len(fields)), fmt.Sprintf("it is missing: the row has only %d of %d fields", len(fields), s.width)}
	}
	for i, text := range fields[:min(len(fields), s.width)] {
		field := s.blank[i]
		switch {
		case text == null, s.format.isNull(text) && !slices.Contains(s.splitter.quoted, i):
		case s.wanted[i]:
			if field.Text, err = s.escapes.read(line, text); err != nil {
				return err
			}
		default:
			field.Text = text
		}
		s.rowFields = append(s.rowFields, field)
	}
	for c, i := range s.fields {
		if i == unmapped {
			continue
		}
		s.values[c] = s.rowFields[i].Text
		if err := s.refuseUnclearNull(line, s.format.Columns[c], fields[i]); err != nil && !slices.Contains(s.splitter.quoted, i) {
			return err
		}
	}
	return nil
}

// labelAt names the file's column at a place, for a message.
func (s *separated) labelAt(i int) string {
	if c := slices.Index(s.fields, i); c >= 0 {
		return s.Label(s.format.Columns[c].Name)
	}
	return Printable(s.blank[i].Name)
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
