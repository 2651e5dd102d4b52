package social

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/feedline/feedline/internal/base/collect"
)

// MaxSearchText is the most characters that can be searched for.
const MaxSearchText = 100

const (
	// maxWordsBytes keeps SearchWords within an index row. Only a name made to be long reaches it.
	maxWordsBytes = 2_400
	maxKeyBytes   = 24
)

// SearchWords is what a user or a topic is found by: folded words with a tab after each, and a space
// before every place where a match may start. The database stores it, so a change of its form needs a
// migration that has every entry indexed again.
type SearchWords string

// SearchWords returns the handle as one word, and the words of the name.
func (p Profile) SearchWords() SearchWords { return searchWords(p.Handle, p.Name) }

// SearchWords returns the words of the name that is shown.
func (t *Topic) SearchWords() SearchWords { return searchWords("", t.DisplayName()) }

func searchWords(handle, name string) SearchWords {
	words := make([]byte, 0, 128)
	if handle != "" {
		words = append(appendWord(words, fold(handle)), '\t')
	}
	for field := range strings.FieldsSeq(fold(name)) {
		inWord := false
		for i, r := range field { // Jean-Luc is also found by Luc.
			letter := unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
			if i == 0 || (letter && !inWord && !isUnspaced(r)) {
				words = append(appendWord(words, field[i:]), '\t')
			}
			inWord = letter
		}
	}
	return SearchWords(cutToBytes(string(words), maxWordsBytes))
}

// appendWord appends a folded word, with a space before it, and between the characters of unspaced scripts.
func appendWord(b []byte, word string) []byte {
	afterUnspaced := false
	for i, r := range word {
		continues := continuesCharacter(r)
		if i == 0 || (!continues && (afterUnspaced || isUnspaced(r))) {
			b = append(b, ' ')
		}
		if b = utf8.AppendRune(b, r); !continues {
			afterUnspaced = isUnspaced(r)
		}
	}
	return b
}

func cutToBytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// searchKey returns the key of what follows a place where a match may start.
func searchKey(rest string) string {
	rest, _, _ = strings.Cut(rest, "\t")
	return cutToBytes(strings.ReplaceAll(rest, " ", ""), maxKeyBytes)
}

// Keys returns, each once, how the words go on from each place where a match may start.
func (w SearchWords) Keys() (keys []string) {
	for i := range len(w) - 1 {
		if w[i] == ' ' {
			keys = append(keys, searchKey(string(w[i:])))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Search is a text to search for. One that is blank has no terms.
type Search struct {
	Text string // as it was typed, without the spaces round it
	// Terms has a part of SearchWords for each word, longest first. A match holds them all.
	Terms []string
}

// ParseSearch checks and folds a text. It drops an @ before a word, as people type one before a handle.
func ParseSearch(text string) (Search, error) {
	if err := CheckText("text", text, MaxSearchText); err != nil {
		return Search{}, err
	}
	s := Search{Text: strings.TrimSpace(text)}
	for word := range strings.FieldsSeq(fold(text)) {
		s.Terms = append(s.Terms, string(appendWord(nil, cmp.Or(strings.TrimPrefix(word, "@"), word))))
	}
	slices.SortFunc(s.Terms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.Terms = slices.Compact(s.Terms)
	return s, nil
}

// Matches reports whether words hold every term.
func (s Search) Matches(words SearchWords) bool {
	return !slices.ContainsFunc(s.Terms, func(term string) bool { return !strings.Contains(string(words), term) })
}

// KeyPrefixes returns, for each term, how one of the Keys of every match starts.
func (s Search) KeyPrefixes() []string { return collect.Map(s.Terms, searchKey) }
