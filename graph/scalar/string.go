package scalar

import (
	"encoding/binary"
	"io"

	"github.com/99designs/gqlgen/graphql"
)

// MarshalString writes a String. Posts' text is most of a reply, and gqlgen's own function decodes it
// rune by rune.
func MarshalString(s string) graphql.Marshaler { return text(s) }

// UnmarshalString reads a String.
func UnmarshalString(v any) (string, error) { return graphql.UnmarshalString(v) }

type text string

func (t text) MarshalGQL(w io.Writer) { _, _ = w.Write(appendString(spare(w), string(t))) }

// escapeGrowth holds how many bytes appendString adds to each byte.
var escapeGrowth = func() (growth [256]uint8) {
	for c := range growth {
		growth[c] = uint8(len(appendString(nil, string([]byte{byte(c)}))) - len(`"c"`))
	}
	return growth
}()

// StringSize returns the number of bytes that MarshalString writes for s.
func StringSize(s string) int {
	size := len(s) + len(`""`)
	for i := nextEscape(s, 0); i < len(s); i = nextEscape(s, i+1) {
		size += int(escapeGrowth[s[i]])
	}
	return size
}

// nextEscape returns the place, from i on, of the first byte that JSON must escape, or len(s).
func nextEscape(s string, i int) int {
	// This tests eight bytes at once. Subtracting a value from each sets the top bit of any byte that is smaller.
	const each, top = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(s); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(s[i : i+8]))
		if ((word-each*' ')|((word^each*'"')-each)|((word^each*'\\')-each))&^word&top != 0 {
			break
		}
	}
	for i < len(s) && s[i] >= ' ' && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

// appendString quotes valid UTF-8, which is all that requests and the database let in.
func appendString(out []byte, s string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	start := 0
	for i := nextEscape(s, 0); i < len(s); i = nextEscape(s, start) {
		c := s[i]
		out, start = append(out, s[start:i]...), i+1
		switch {
		case c == '\n':
			out = append(out, '\\', 'n')
		case c < ' ':
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		default:
			out = append(out, '\\', c)
		}
	}
	return append(append(out, s[start:]...), '"')
}
