package social

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on what users send. Lengths are in code points.
const (
	DefaultPageSize   = 20
	MaxPageSize       = 100
	DefaultExcerpt    = 140
	MaxHandle         = 40
	MinPassword       = 8
	MaxPassword       = 256
	MaxName           = 100
	MaxBio            = 1_000
	MaxReason         = 1_000
	MaxTitle          = 300
	MaxContent        = 50_000
	MaxMetadataBytes  = 8 << 10
	MaxImages         = 20
	MaxTopics         = 10
	MaxSources        = 2 + MaxTopics // of one post
	MaxMentions       = 20
	MaxLabels         = 10 // of one post
	MaxLabel          = 50
	MaxFilterLabels   = 20
	MaxFilterSources  = 500
	MaxURL            = 8_192
	MaxExternalID     = 255
	MaxIdempotencyKey = 255
	MaxPins           = 5   // of a user or a group
	MaxAdminGroups    = 100 // of which one user is an admin
	MaxFollows        = 20_000
)

// CheckText refuses text that is too long, or that PostgreSQL could not give back exactly as sent.
func CheckText(field, text string, limit int) error {
	if !utf8.ValidString(text) {
		return BadInput(field, "%s is not valid UTF-8", field)
	}
	if strings.ContainsRune(text, 0) {
		return BadInput(field, "%s contains a NUL character; remove it", field)
	}
	if n := utf8.RuneCountInString(text); n > limit {
		return BadInput(field, "%s has %d characters; the most allowed is %d", field, n, limit)
	}
	return nil
}

// IsBlank reports whether text shows nothing to a reader.
func IsBlank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !isInvisible(r) })
}

// isInvisible reports whether r shows nothing: a space, a control character, one of Unicode's default ignorable
// characters, or one of the few symbols that are drawn as a gap.
func isInvisible(r rune) bool {
	if r < utf8.RuneSelf { // Every name in a reply is checked, and most begin with such a letter.
		return r <= ' ' || r == unicode.MaxASCII
	}
	const gaps = "\u2800\U00013441\U00013442\U00016fe4\U0001d159" // in Braille, hieroglyphs, Khitan and music
	return strings.ContainsRune(gaps, r) || (!unicode.Is(unicode.Prepended_Concatenation_Mark, r) &&
		unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}

// nameOr returns a name, or standIn if that is blank.
func nameOr(name, standIn string) string {
	if IsBlank(name) {
		return standIn
	}
	return name
}

func blankError(field string) error { return BadInput(field, "%s must not be blank", field) }

// CheckRequired is like CheckText, but also refuses blank text.
func CheckRequired(field, text string, limit int) error {
	if IsBlank(text) {
		return blankError(field)
	}
	return CheckText(field, text, limit)
}

// CheckURL accepts absolute http and https URLs only, so that a page can use one as a link.
func CheckURL(field, text string) error {
	if err := CheckText(field, text, MaxURL); err != nil {
		return err
	}
	if u, err := url.Parse(text); err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" {
		return BadInput(field, "%s must be an absolute http or https URL", field)
	}
	return nil
}

// CheckCount refuses a list argument with too many entries.
func CheckCount(field string, n, limit int) error {
	if n > limit {
		return BadInput(field, "%s has %d entries; the most allowed is %d", field, n, limit)
	}
	return nil
}

// CheckPageSize refuses a page size outside 0 to MaxPageSize.
func CheckPageSize(field string, n int) error {
	if n < 0 || n > MaxPageSize {
		return BadInput(field, "%s must be from 0 to %d, not %d", field, MaxPageSize, n)
	}
	return nil
}
