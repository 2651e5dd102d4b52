package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// line is one physical line of a file.
type line struct {
	number int
	text   string
	end    string // "\n", "\r\n", "\r", or nothing at the end of the file
}

func (l line) isBlank() bool { return strings.TrimSpace(l.text) == "" }

func (l line) isComment() bool {
	text := strings.TrimSpace(l.text)
	starts := func(mark string) bool { return strings.HasPrefix(text, mark) }
	return (starts("#") && !IsSpreadsheetError(text)) || starts("%") || starts("// ") || starts("```")
}

// IsSpreadsheetError reports whether text starts with what a spreadsheet shows for a failed formula.
func IsSpreadsheetError(text string) bool {
	return strings.HasPrefix(text, "#") && slices.ContainsFunc([]string{"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"},
		func(failure string) bool { return strings.HasPrefix(text, failure) })
}

// lines reads valid UTF-8 line by line, and never holds much more than limit bytes of one.
type lines struct {
	scanner  *bufio.Scanner
	limit    int
	encoding string // what --encoding said, if anything
	count    int
	ahead    []line // read by peek, and still to be given by next
}

func newLines(text io.Reader, encoding string, limit int) *lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, headBytes), limit+len("\r\n"))
	scanner.Split(splitLine)
	return &lines{scanner: scanner, limit: limit, encoding: encoding}
}

// splitLine returns lines with their ends.
func splitLine(data []byte, atEOF bool) (advance int, token []byte, err error) {
	i := bytes.IndexAny(data, "\r\n")
	switch {
	case i >= 0 && bytes.HasPrefix(data[i:], []byte("\r\n")):
		return i + 2, data[:i+2], nil
	case i >= 0 && (data[i] == '\n' || i+1 < len(data)):
		return i + 1, data[:i+1], nil
	case atEOF && len(data) > 0:
		return len(data), data, nil
	default:
		return 0, nil, nil
	}
}

func (s *lines) next() (line, error) {
	if len(s.ahead) == 0 {
		return s.scan()
	}
	l := s.ahead[0]
	s.ahead = s.ahead[1:]
	return l, nil
}

// peek returns the first lines without using them up.
func (s *lines) peek() ([]line, error) {
	const enoughRows, mostLines = 200, 10_000
	for rows, size := 0, 0; rows < enoughRows && len(s.ahead) < mostLines && size < s.limit; {
		l, err := s.scan()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		s.ahead = append(s.ahead, l)
		rows, size = rows+count(!l.isBlank() && !l.isComment()), size+len(l.text)
	}
	return s.ahead, nil
}

// skipTo drops the peeked lines before the one with this number.
func (s *lines) skipTo(number int) {
	for len(s.ahead) > 0 && s.ahead[0].number < number {
		s.ahead = s.ahead[1:]
	}
}

func (s *lines) scan() (line, error) {
	more := s.scanner.Scan()
	switch err := s.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return line{}, s.tooLong(s.count + 1)
	case err != nil:
		return line{}, readError(err)
	case !more:
		return line{}, io.EOF
	}
	s.count++
	whole := s.scanner.Text()
	text := strings.TrimRight(whole, "\r\n")
	switch {
	case len(text) > s.limit:
		return line{}, s.tooLong(s.count)
	case !utf8.ValidString(text):
		return line{}, notUTF8(s.count)
	case s.encoding != "" && strings.ContainsRune(text, utf8.RuneError): // A decoder writes this for bytes that it cannot read.
		return line{}, fmt.Errorf("line %d is not %s; name another --encoding", s.count, s.encoding)
	}
	return line{s.count, text, whole[len(text):]}, nil
}

func (s *lines) tooLong(number int) error {
	return fmt.Errorf("line %d starts a row of more than %d MiB, the most allowed; shorten it, or look for a quote that is never closed", number, s.limit>>20)
}
