package social

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxSearchText is the most characters that can be searched for.
const MaxSearchText = 100

// maxWordsBytes keeps SearchWords within an index row. Only a name made to be long reaches it.
const maxWordsBytes = 2_400

// SearchWords is what a user, a topic or a group is found by: folded words with a tab after each, and a space
// before every place where a match may start. The database stores it, so a change of its form needs a
// migration that has every entry indexed again.
type SearchWords string

// SearchWords returns the handle as one word, and the words of the name.
func (p Profile) SearchWords() SearchWords { return searchWords(p.Handle, p.Name) }

// SearchWords returns the words of the name that is shown.
func (t *Topic) SearchWords() SearchWords { return searchWords("", t.DisplayName()) }

// SearchWords returns the words of the name that is shown.
func (g *Group) SearchWords() SearchWords { return searchWords("", g.DisplayName()) }

func searchWords(handle, name string) SearchWords {
	words := make([]byte, 0, 128)
	add := func(word string) {
		if marked := markStarts(word); !bytes.Contains(words, marked) {
			words = append(append(words, marked...), '\t')
		}
	}
	add(fold(handle))
	for _, word := range splitName(fold(name)) {
		// Jean-Luc is also found by Luc, and by JeanLuc.
		afterPunctuation := false
		for i, r := range word {
			if i == 0 || (afterPunctuation && !isPunctuation(r) && !isUnspaced(r)) {
				add(word[i:])
			}
			afterPunctuation = isPunctuation(r)
		}
		if strings.ContainsFunc(word, isPunctuation) {
			add(strings.Join(strings.FieldsFunc(word, isPunctuation), ""))
		}
	}
	return SearchWords(cutToBytes(string(words), maxWordsBytes))
}

// splitName returns the words of a folded name. A space beside a character of an unspaced script does not
// end a word, because people type such names with and without it.
func splitName(name string) (words []string) {
	endsUnspaced := false
	for field := range strings.FieldsSeq(name) {
		if first, _ := utf8.DecodeRuneInString(field); endsUnspaced || (len(words) > 0 && isUnspaced(first)) {
			words[len(words)-1] += field
		} else {
			words = append(words, field)
		}
		last, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(field, unicode.IsMark))
		endsUnspaced = isUnspaced(last)
	}
	return words
}

// markStarts returns a folded word with a space before each place where a match may start: before the
// word, and around every character of an unspaced script. It drops the apostrophes within the word.
func markStarts(word string) []byte {
	marked := make([]byte, 0, len(word)+1)
	afterUnspaced := false
	for i, r := range word {
		if r == '\'' && i > 0 {
			continue
		}
		continues := continuesCharacter(r)
		if i == 0 || (!continues && (afterUnspaced || isUnspaced(r))) {
			marked = append(marked, ' ')
		}
		if marked = utf8.AppendRune(marked, r); !continues {
			afterUnspaced = isUnspaced(r)
		}
	}
	return marked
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

// Search is a text to search for. One that is blank has no terms.
type Search struct {
	Text string // as it was typed, without the spaces round it
	// Terms has each word of the text in the form of SearchWords, longest first. A match contains them all.
	Terms []string
}

// ParseSearch checks and folds a text. It drops an @ before a word, as people type one before a handle.
func ParseSearch(text string) (Search, error) {
	if err := CheckText("text", text, MaxSearchText); err != nil {
		return Search{}, err
	}
	s := Search{Text: strings.TrimSpace(text)}
	for word := range strings.FieldsSeq(fold(text)) {
		s.Terms = append(s.Terms, string(markStarts(cmp.Or(strings.TrimPrefix(word, "@"), word))))
	}
	slices.SortFunc(s.Terms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.Terms = slices.Compact(s.Terms)
	return s, nil
}

// Matches reports whether words contain every term.
func (s Search) Matches(words SearchWords) bool {
	return !slices.ContainsFunc(s.Terms, func(term string) bool { return !strings.Contains(string(words), term) })
}
