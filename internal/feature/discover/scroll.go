package discover

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/social"
)

// scrollLifetime is how long after its first page a scroll can be continued.
const scrollLifetime = 30 * time.Minute

// scroll is the remaining posts of a ranked feed, in the form of a cursor. The server stores nothing, so
// any process can continue a scroll.
//
// The text has the ids, each as its distance from a base in a fixed number of digits, and then a footer.
// The cursor after a post is therefore a suffix of the text, and costs nothing to make. A forged cursor
// can only name posts, and the gate checks those like any others.
type scroll struct {
	text   string
	base   social.ID
	digits int
}

// scrollFooter is the last part of a cursor.
type scrollFooter struct {
	Format, Digits uint8
	Base, Started  int64
	Feed           uint32 // a checksum of the scope, the topic and the name of the ranking
}

const (
	scrollFormat = 3
	footerLength = 30 // of a scrollFooter in base64
	alphabet     = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	digitBits    = 6
	maxDigits    = 9
)

func (r RankRequest) checksum() uint32 {
	return crc32.ChecksumIEEE(append(r.topic().Append([]byte(r.Scope)), r.Ranking...))
}

func newScroll(req RankRequest, ids []social.ID, now time.Time) (scroll, error) {
	s := scroll{digits: 1}
	if len(ids) > 0 {
		s.base = slices.Min(ids)
		s.digits = max(1, (bits.Len64(uint64(slices.Max(ids)-s.base))+digitBits-1)/digitBits)
	}
	text := make([]byte, 0, len(ids)*s.digits+footerLength)
	for _, id := range ids {
		for place := s.digits - 1; place >= 0; place-- {
			text = append(text, alphabet[uint64(id-s.base)>>(place*digitBits)%uint64(len(alphabet))])
		}
	}
	footer, err := binary.Append(nil, binary.BigEndian, scrollFooter{
		Format: scrollFormat, Digits: uint8(s.digits), Base: int64(s.base), Started: now.UnixMilli(), Feed: req.checksum(),
	})
	s.text = string(base64.RawURLEncoding.AppendEncode(text, footer))
	return s, err
}

func parseScroll(req RankRequest, now time.Time) (scroll, error) {
	var footer scrollFooter
	length := max(len(req.After)-footerLength, 0)
	encoded, err := base64.RawURLEncoding.DecodeString(req.After[length:])
	if err == nil {
		_, err = binary.Decode(encoded, binary.BigEndian, &footer)
	}
	s := scroll{text: req.After, base: social.ID(footer.Base), digits: int(footer.Digits)}
	switch {
	case err != nil, footer.Format != scrollFormat, s.base < 0, s.base > social.MaxID, s.digits < 1, s.digits > maxDigits,
		length%s.digits != 0, s.len() > social.MaxRanked, strings.Trim(req.After, alphabet) != "":
		return s, social.BadInput("after", "after is not a cursor of rankedFeed; pass an edge's cursor or pageInfo.endCursor as you got it")
	case footer.Feed != req.checksum():
		return s, social.BadInput("after", "after is from another scope, topic or ranking; pass those of the first page")
	case now.Sub(time.UnixMilli(footer.Started)) > scrollLifetime:
		return s, social.Errorf(social.CodeCursorExpired, "a ranked scroll lasts %.0f minutes; ask for its first page again", scrollLifetime.Minutes())
	}
	return s, nil
}

func (s scroll) len() int { return (len(s.text) - footerLength) / s.digits }

// ids returns the first n ids, or all if there are fewer.
func (s scroll) ids(n int) []social.ID {
	ids := make([]social.ID, min(n, s.len()))
	for i := range ids {
		for _, digit := range []byte(s.text[i*s.digits : (i+1)*s.digits]) {
			ids[i] = ids[i]<<digitBits | social.ID(strings.IndexByte(alphabet, digit))
		}
		ids[i] += s.base
	}
	return ids
}

// past returns the scroll without its first n posts.
func (s scroll) past(n int) scroll {
	s.text = s.text[n*s.digits:]
	return s
}
