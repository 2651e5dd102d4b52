package tabular

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
)

// blanks stands for the separator of an edge list: any run of tabs or, in a line with none, of spaces.
const blanks = ' '

// splitter cuts rows into fields. Unlike encoding/csv it bounds the size of a row, takes every kind
// of line end, and keeps a carriage return that is part of the text.
type splitter struct {
	separator byte
	padded    bool // spaces round an unquoted field are layout, not text
	usesCR    bool // the file's rows end in CR or CRLF, so those inside a field are ordinary line breaks too
	noQuotes  bool // a quote is text like any other
	fields    []string
	quoted    []int // the places of the fields that were in quotes
}

// strayQuote is a quoted field with more text after its closing quote.
type strayQuote struct{ field, lastLine int }

func (strayQuote) Error() string { return `a quote inside a quoted field must be doubled ("")` }

// splitOne returns the fields of a line taken by itself, trimmed, for guessing at a file's layout.
func splitOne(text string, separator byte) []string {
	s := splitter{separator: separator}
	fields, _ := s.split(line{text: text}, nil)
	return collect.Map(fields, trim)
}

// split reads the row that starts at first, taking lines from rest while a quote is open. The
// result is good until the next call.
func (s *splitter) split(first line, rest *lines) ([]string, error) {
	s.quoted = s.quoted[:0]
	if s.separator == blanks {
		return s.splitAtBlanks(first.text), nil
	}
	s.fields = s.fields[:0]
	row := rowInProgress{line: first, start: first.number, size: len(first.text), rest: rest}
	stray := -1
	for more := true; more; {
		var field string
		if opened, quoted := strings.CutPrefix(strings.TrimLeft(row.text, " "), `"`); quoted && !s.noQuotes {
			row.text, s.quoted = opened, append(s.quoted, len(s.fields))
			var err error
			if field, err = row.readQuoted(); err != nil {
				return s.fields, err
			}
			var after string
			after, row.text, more = strings.Cut(row.text, string(rune(s.separator)))
			if stray < 0 && strings.TrimSpace(after) != "" {
				stray = len(s.fields)
			}
		} else if field, row.text, more = strings.Cut(row.text, string(rune(s.separator))); s.padded {
			field = strings.Trim(field, " ")
		}
		s.fields = append(s.fields, field)
	}
	if row.end != "" {
		s.usesCR = row.end != "\n"
	}
	if s.usesCR && row.number > row.start {
		for i, field := range s.fields {
			s.fields[i] = PlainLineBreaks(field)
		}
	}
	if stray >= 0 {
		return s.fields, strayQuote{stray, row.number}
	}
	return s.fields, nil
}

func (s *splitter) splitAtBlanks(text string) []string {
	s.fields = s.fields[:0]
	text, separator := strings.TrimSpace(text), " "
	if strings.Contains(text, "\t") {
		separator = "\t"
	}
	for field := range strings.SplitSeq(text, separator) {
		if field = strings.TrimSpace(field); len(field) >= 2 && field[0] == '"' && field[len(field)-1] == '"' {
			s.quoted = append(s.quoted, len(s.fields))
			s.fields = append(s.fields, field[1:len(field)-1])
		} else if field != "" {
			s.fields = append(s.fields, field)
		}
	}
	return s.fields
}

// rowInProgress is what is left of a row's current line.
type rowInProgress struct {
	line
	start, size int
	rest        *lines // nil when the row may not go on
}

// readQuoted reads from just after an opening quote to just after the closing one.
func (r *rowInProgress) readQuoted() (string, error) {
	var field strings.Builder
	for {
		before, after, closed := strings.Cut(r.text, `"`)
		field.WriteString(before)
		switch {
		case !closed:
			field.WriteString(r.end)
			if err := r.nextLine(); err != nil {
				return "", err
			}
		case strings.HasPrefix(after, `"`):
			field.WriteByte('"')
			r.text = after[1:]
		default:
			r.text = after
			return field.String(), nil
		}
	}
}

func (r *rowInProgress) nextLine() error {
	next, err := line{}, io.EOF
	if r.rest != nil {
		next, err = r.rest.next()
	}
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("line %d opens a quote that is never closed", r.start)
	} else if err != nil {
		return err
	}
	if r.size += len(r.end) + len(next.text); r.size > r.rest.limit {
		return r.rest.tooLong(r.start)
	}
	r.line = next
	return nil
}

// PlainLineBreaks writes every line break in text as LF.
func PlainLineBreaks(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// trim drops spaces, and the byte-order marks that joining files leaves.
func trim(field string) string {
	return strings.TrimSpace(strings.TrimPrefix(field, "\ufeff"))
}
