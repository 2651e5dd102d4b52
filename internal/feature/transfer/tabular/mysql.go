package tabular

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// escapedBreak matches a backslash before a tab or at the end of a line, unless it is itself escaped.
var escapedBreak = regexp.MustCompile(`(?:^|[^\\])(?:\\\\)*\\(?:\t|$)`)

// refuseMySQLEscapes stops at a line that may be only a part of a row, unless --escapes was given.
func (f Format) refuseMySQLEscapes(lines ...line) error {
	for _, l := range lines {
		if f.Escapes == "" && strings.Contains(l.text, `\`) && strings.Contains(l.text, "\t") && escapedBreak.MatchString(l.text) {
			return fmt.Errorf("line %d has a value that ends in a backslash; add --escapes mysql if the file is from MySQL's INTO OUTFILE, "+
				"where the value goes on after it, or --escapes none to keep every backslash", l.number)
		}
	}
	return nil
}

// mysqlText rewrites the output of MySQL's INTO OUTFILE in PostgreSQL's text format. MySQL puts a
// backslash before a real line break or tab, where PostgreSQL writes \n or \t. So each row becomes one line.
type mysqlText struct {
	in      *bufio.Reader
	pending string
}

func (m *mysqlText) Read(p []byte) (int, error) {
	if m.pending == "" {
		chunk, err := m.in.Peek(m.in.Size())
		if len(chunk) == 0 {
			return 0, err
		}
		text := string(chunk)
		if err == nil { // More follows, so leave out an ending whose meaning depends on it.
			text = strings.TrimRight(text, "\\\r")
		}
		if text == "" {
			text = string(chunk)
		}
		_, _ = m.in.Discard(len(text))
		m.pending = mysqlToPostgres.Replace(text)
	}
	n := copy(p, m.pending)
	m.pending = m.pending[n:]
	return n, nil
}

var mysqlToPostgres = strings.NewReplacer(`\\`, `\\`, "\\\n", `\n`, "\\\t", `\t`, "\r\n", "\n", "\r", `\r`)

func fromMySQL(text io.Reader) io.Reader { return &mysqlText{in: bufio.NewReader(text)} }
