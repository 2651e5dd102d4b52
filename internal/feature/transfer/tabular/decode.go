package tabular

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headBytes is how much of a file is looked at to recognize its format.
const headBytes = 64 << 10

// decode unpacks a gzipped file and returns its text. The encoding is the one that a byte-order mark
// gives, else the named one, else UTF-8. Invalid UTF-8 is passed on, so that its line can be reported.
func decode(r io.Reader, encodingName string) (io.Reader, error) {
	in := bufio.NewReaderSize(r, headBytes)
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, readError(err)
	}
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		unpacked, err := gzip.NewReader(in)
		if err != nil {
			return nil, readError(err)
		}
		return decode(unpacked, encodingName)
	}
	if err := refuseBinary(head); err != nil {
		return nil, err
	}
	named := encoding.Nop
	if encodingName != "" {
		if named, err = htmlindex.Get(encodingName); err != nil {
			return nil, fmt.Errorf("--encoding %s is not known; use a name such as windows-1252, gbk or shift_jis", encodingName)
		}
	}
	return transform.NewReader(in, unicode.BOMOverride(named.NewDecoder())), nil
}

func notUTF8(line int) error {
	return fmt.Errorf("line %d is not UTF-8; name the file's encoding, as in --encoding windows-1252, gbk or utf-16le", line)
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the compressed file is cut short; copy it again")
	}
	return err
}
