package tabular

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

// Strict reads a comma-separated file with exactly this header, and guesses and trims nothing.
// It stops at the first error.
func Strict(r io.Reader, header []string, maxRowBytes int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		if err := readStrict(r, header, maxRowBytes, yield); !errors.Is(err, io.EOF) {
			yield(Row{}, err)
		}
	}
}

func readStrict(r io.Reader, header []string, maxRowBytes int, yield func(Row, error) bool) error {
	in, err := openLines(r, "", maxRowBytes)
	if err != nil {
		return err
	}
	s := splitter{separator: ','}
	for {
		l, err := in.next()
		if err != nil {
			return err
		}
		fields, err := s.split(l, in)
		_, stray := errors.AsType[strayQuote](err)
		switch {
		case stray:
			return &RowError{Line: l.number, Cause: err.Error()}
		case err != nil:
			return err
		case l.number == 1 && !slices.Equal(fields, header):
			return &RowError{Line: 1, Cause: "the header must be " + strings.Join(header, ",")}
		case l.number == 1 || l.isBlank():
		case len(fields) != len(header):
			return &RowError{Line: l.number, Cause: fmt.Sprintf("the row has %d fields and the header %d", len(fields), len(header))}
		case !yield(Row{l.number, fields}, nil):
			return io.EOF
		}
	}
}
