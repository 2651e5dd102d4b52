package tabular

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const headBytes = 64 << 10

// decode unpacks r and turns it into UTF-8 with no byte-order mark. A mark wins over the named
// encoding. legacy is that name if it was used, for an encoding that cannot hold U+FFFD itself.
func decode(r io.Reader, name string) (text io.Reader, legacy string, err error) {
	in := bufio.NewReaderSize(r, headBytes)
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, "", readError(err)
	}
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		unpacked, err := gzip.NewReader(in)
		if err != nil {
			return nil, "", readError(err)
		}
		return decode(unpacked, name)
	}
	if err := refuseBinary(head); err != nil {
		return nil, "", err
	}
	named, err := namedEncoding(name)
	if err != nil {
		return nil, "", err
	}
	if rest, ok := bytes.CutPrefix(head, []byte("\ufeff")); ok {
		_, err := in.Discard(len(head) - len(rest))
		return in, "", err
	}
	if wide := wideEncoding(head); wide != nil {
		return wide.NewDecoder().Reader(in), "", nil
	}
	if named == unicode.UTF8 {
		return in, "", nil
	}
	// Every byte means something in these, so a wrong name would garble the text unnoticed.
	if _, singleByte := named.(*charmap.Charmap); singleByte && isEvidentlyUTF8(head) {
		return nil, "", fmt.Errorf("the file is UTF-8, not %s; leave out --encoding", name)
	}
	return named.NewDecoder().Reader(in), name, nil
}

func namedEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return unicode.UTF8, nil
	}
	spelled := strings.NewReplacer("latin-", "latin", "cp936", "gbk", "cp932", "shift_jis", "cp949", "euc-kr")
	named, err := htmlindex.Get(spelled.Replace(strings.ToLower(name)))
	if err != nil {
		return nil, fmt.Errorf("--encoding %s is not known; use a name such as windows-1252, gbk or shift_jis", name)
	}
	return named, nil
}

// wideEncoding recognizes UTF-32 by its mark, and UTF-16 by its mark or by the zero byte that
// comes with each ASCII character.
func wideEncoding(head []byte) encoding.Encoding {
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	var zeros [2]int
	sample := head[:min(len(head), 256)]
	for i, b := range sample {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch many := len(sample) / 8; {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe"), starts("\xfe\xff"), zeros[1] > many && zeros[1] > 4*zeros[0]:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case zeros[0] > many && zeros[0] > 4*zeros[1]:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	default:
		return nil
	}
}

func isEvidentlyUTF8(head []byte) bool {
	if len(head) == headBytes { // it may end inside a character
		head = head[:max(bytes.LastIndexAny(head, "\r\n"), 0)]
	}
	return utf8.Valid(head) && utf8.RuneCount(head) < len(head)
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the compressed file is cut short; copy it again")
	}
	return err
}
