package tabular

import (
	"errors"
	"fmt"
	"io"
	"iter"
)

// Strict reads a comma-separated file and guesses and trims nothing. Its first row is the header.
// It stops at the first error.
func Strict(r io.Reader, maxRowBytes int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := readStrict(r, maxRowBytes, yield); !errors.Is(err, io.EOF) {
			yield(Row{}, err)
		}
	}
}

func readStrict(r io.Reader, maxRowBytes int, yield func(Row, error) bool) error {
	text, err := decode(r, "")
	if err != nil {
		return err
	}
	in := newLines(text, "", maxRowBytes)
	s, width := splitter{separator: ','}, 0
	for {
		l, err := in.next()
		if err != nil {
			return err
		}
		fields, err := s.split(l, in)
		if l.number == 1 {
			width = len(fields)
		}
		_, stray := errors.AsType[strayQuote](err)
		switch {
		case stray:
			return &RowError{Line: l.number, Cause: err.Error()}
		case err != nil:
			return err
		case l.number > 1 && l.isBlank():
		case len(fields) != width:
			return &RowError{Line: l.number, Cause: fmt.Sprintf("the row has %d fields and the header %d", len(fields), width)}
		case !yield(Row{l.number, fields}, nil):
			return io.EOF
		}
	}
}
