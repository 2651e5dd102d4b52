// Package tabular reads tables as people save them: with any usual separator and line end, with titles
// and comments above them, as JSON, or as edge lists. An edge list has no header, and each of its lines
// starts with two ids, which are the ends of one edge of a graph. The package knows nothing of Feedline.
package tabular

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// MaxRowBytes is the size of the largest row, in UTF-8.
const MaxRowBytes = 1 << 20

var errEmpty = errors.New("the file is empty: it has no header and no rows")

// Format is what the caller wants from a file, and what the user has said about it.
type Format struct {
	Columns []Column
	// Edges lets the file be an edge list. Columns must then start with the two ends, and end with a time.
	Edges      bool
	Undirected bool              // it does not matter which end is which
	Chosen     map[string]string // --columns: for a column, its header or position; empty to leave it out
	Encoding   string            // --encoding
	Separator  byte              // --separator; zero if not given, and a space for an edge list's blanks
	Header     Header            // --header
	Escapes    Escapes           // --escapes
	NullWords  []string          // --null: the bare words that stand for no value
	Wanted     []string          // further columns, by the file's own names, that the caller takes from Fields
}

// Header is whether a table's first row names its columns. It is empty if the user has not said.
type Header string

// The values that --header takes.
const (
	HasHeader Header = "yes"
	NoHeader  Header = "no"
)

// Row has a value for each column of the format, empty where the file has none.
type Row struct {
	Line   int
	Values []string // good until the next row is read
}

// RowError is a fault in one row. Reading can go on after it, but not after any other error.
type RowError struct {
	Line   int
	Column string
	Cause  string
}

func (e *RowError) Error() string {
	if e.Column == "" {
		return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
	}
	return fmt.Sprintf("line %d, column %s: %s", e.Line, e.Column, e.Cause)
}

// Reader streams the rows of a file.
type Reader struct {
	format      Format
	description string
	sources     []string // for each column, what the file calls it
	values      []string
	rowFields   []Field
	unseen      []string                     // the wanted columns that the file has not shown yet
	read        func() (line int, err error) // fills values and rowFields
}

// Open works out the layout of a file from its first lines.
func Open(r io.Reader, format Format) (*Reader, error) {
	if err := format.checkChosen(); err != nil {
		return nil, err
	}
	in, isArray, err := openText(r, format)
	if err != nil {
		return nil, err
	}
	head, err := in.peek()
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(head, func(l line) bool { return !l.isBlank() })
	if first < 0 {
		return nil, errEmpty
	}
	if strings.ContainsRune(head[first].text, 0) { // UTF-16 can be valid UTF-8, but it is full of zero bytes.
		return nil, notUTF8(head[first].number)
	}
	reader := &Reader{format: format, values: make([]string, len(format.Columns)), unseen: slices.Clone(format.Wanted)}
	switch {
	case isArray:
		return reader, reader.startJSON(in, head, "a JSON array, whose items are numbered as lines")
	case isJSON(head):
		return reader, reader.startJSON(in, head, "JSON Lines")
	default:
		return reader, reader.startSeparated(in, head[first:])
	}
}

// openText returns a file's lines or, for a JSON array, its items. It refuses other formats.
func openText(r io.Reader, format Format) (in *lines, isArray bool, err error) {
	encoding := format.Encoding
	decoded, err := decode(r, encoding)
	if err != nil {
		return nil, false, err
	}
	if format.Escapes == MySQLEscapes {
		decoded = fromMySQL(decoded)
	}
	text := bufio.NewReaderSize(decoded, headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, false, readError(err)
	}
	if start := findJSONArray(head); start >= 0 {
		_, err := text.Discard(start)
		return newLines(newArrayLines(text), encoding, MaxRowBytes), true, err
	}
	return newLines(text, encoding, MaxRowBytes), false, refuseForeignText(head)
}

// Undirected reports whether each edge goes both ways, because the user or the file says so.
func (r *Reader) Undirected() bool { return r.format.Undirected }

// Next returns the next row, a *RowError, or io.EOF.
func (r *Reader) Next() (Row, error) {
	clear(r.values)
	r.rowFields = r.rowFields[:0]
	line, err := r.read()
	for c, column := range r.format.Columns {
		if !column.Text {
			r.values[c] = trim(r.values[c])
		}
	}
	return Row{line, r.values}, err
}

// String says how the file is being read, for the user to check.
func (r *Reader) String() string { return r.description }

// Source returns the file's name for a column, or nothing if the file lacks it.
func (r *Reader) Source(column string) string {
	if c := r.format.Index(column); c >= 0 {
		return r.sources[c]
	}
	return ""
}

// Label names a column in a message: as the file does and, where that differs, as the format does.
func (r *Reader) Label(column string) string {
	if source := r.Source(column); source != "" && NameKey(source) != NameKey(column) {
		return Printable(source) + " (" + column + ")"
	}
	return column
}

func (r *Reader) setMapping(kind string, names []string, m mapping) {
	r.description = kind + "; " + r.format.describe(names, m)
	r.sources = make([]string, len(m.fields))
	for c, i := range m.fields {
		if i != unmapped {
			r.sources[c] = names[i]
		}
	}
}

func allBlank(fields []string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return strings.TrimSpace(field) != "" })
}
