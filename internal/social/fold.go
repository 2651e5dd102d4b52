package social

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// fold returns the form of a text that a search compares. It has no case, no accents and no invisible
// characters, and it has one spelling for characters that people type in place of each other. Hangul
// stays split into its letters, so that a half-typed syllable is the start of the whole one.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '`' }) {
		return strings.ToLower(text)
	}
	text = strings.ReplaceAll(text, "´", "'") // Unicode would decompose it into a space and an accent.
	var folded strings.Builder
	for _, r := range norm.NFKD.String(cases.Fold().String(norm.NFKD.String(text))) {
		switch plain := plainForm(r); {
		case plain != "":
			folded.WriteString(plain)
		case unicode.IsSpace(r):
			folded.WriteByte(' ')
		case unicode.IsDigit(r):
			folded.WriteRune(asciiDigit(r))
		case !isAccent(r) && !isInvisible(r) && r != tatweel:
			folded.WriteRune(asHiragana(r))
		}
	}
	return folded.String()
}

const (
	tatweel       = '\u0640' // only stretches an Arabic word
	longVowelMark = 'ー'      // is written among kana, though Unicode gives it no script
)

// isAccent reports whether r is a mark that people leave out when they type. The vowel signs of Indic
// scripts and the voicing marks of kana are not.
func isAccent(r rune) bool {
	return unicode.Is(unicode.Mn, r) && r != '\u3099' && r != '\u309a' &&
		unicode.In(r, unicode.Inherited, unicode.Cyrillic, unicode.Hebrew, unicode.Arabic)
}

// plainForm returns what stands for a character that Unicode does not decompose, or "" if it stands for itself.
func plainForm(r rune) string {
	switch r {
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'đ', 'ð':
		return "d"
	case 'ħ':
		return "h"
	case 'ı':
		return "i"
	case 'ł':
		return "l"
	case 'þ':
		return "th"
	case '‘', '’', 'ʼ', 'ʻ', 'ʾ', 'ʿ', '′', '`', '\u05f3': // The last is the Hebrew geresh.
		return "'"
	case '“', '”', '\u05f4':
		return `"`
	case '‐', '‒', '–', '—', '−', '\u05be':
		return "-"
	case '・', '゠': // These separate the parts of a foreign name in Japanese.
		return " "
	case 'ヶ', 'ゖ': // Names are written with either size of it.
		return "け"
	default:
		return plainArabicLetter(r)
	}
}

// plainArabicLetter is plainForm for the letters that Arabic, Persian and Urdu keyboards type differently.
// An alef, waw or yeh with a hamza or a madda needs no entry, because Unicode decomposes those.
func plainArabicLetter(r rune) string {
	switch r {
	case '\u0671', '\u0672', '\u0673': // alef with a wasla or a wavy hamza
		return "\u0627"
	case '\u0649', '\u06cc', '\u06d2': // alef maksura, Persian yeh and yeh barree
		return "\u064a"
	case '\u06a9', '\u06aa': // Persian kaf and swash kaf
		return "\u0643"
	case '\u0629', '\u06be', '\u06c1', '\u06c3', '\u06d5': // ta marbuta, and the other forms of it and of heh
		return "\u0647"
	default:
		return ""
	}
}

// asciiDigit returns 0 to 9 for a decimal digit of any script. Unicode keeps those in runs from zero to nine.
func asciiDigit(digit rune) rune {
	zero := digit
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (digit-zero)%10
}

// asHiragana returns the hiragana for a katakana, and any other character as it is.
func asHiragana(r rune) rune {
	if (r >= 'ァ' && r <= 'ヶ') || r == 'ヽ' {
		return r - 'ア' + 'あ'
	}
	return r
}

// isUnspaced reports whether r is of a script that puts no spaces between words, or within names.
func isUnspaced(r rune) bool {
	return r == longVowelMark || (r >= utf8.RuneSelf && unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo, unicode.Yi,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan))
}

// continuesCharacter reports whether r belongs to the character before it, as a mark does, or the
// vowel or the last consonant of a Hangul syllable.
func continuesCharacter(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsMark(r) || (r >= '\u1160' && r <= '\u11ff'))
}

// isPunctuation reports whether r is anything but a letter, a number or a mark on one.
func isPunctuation(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
}
