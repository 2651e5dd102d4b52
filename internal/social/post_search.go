package social

import (
	"slices"
	"strings"
	"unicode"
)

// maxTermBytes keeps a term within an index row. Words that differ only after so many bytes match each other.
const maxTermBytes = 400

// Terms is a text as the search of posts compares it: folded terms, with one space before and after each.
//
// A term is a word or a symbol, such as an emoji. In a script without spaces it is one character, and between
// every two that stand side by side there is a term made of both. So any part of such a text has a run of its terms.
// The database stores Terms, so a change of their form needs a migration that has every post indexed again.
type Terms string

// SearchTerms returns the terms of the title and of the content, with a term between them that no search has.
func (b Body) SearchTerms() Terms { return termsOf(b.Title) + "." + termsOf(b.Content) }

func termsOf(text string) Terms {
	var terms strings.Builder
	terms.WriteByte(' ')
	add := func(term string) { terms.WriteString(cutToBytes(term, maxTermBytes) + " ") }
	for word := range strings.FieldsFuncSeq(fold(spaceOutSymbols(text)), func(r rune) bool { return isPunctuation(r) && !isSymbol(r) }) {
		previous := ""
		for piece := range strings.FieldsSeq(string(markStarts(word))) {
			if !strings.ContainsFunc(piece, isUnspaced) {
				previous = ""
			} else {
				if previous != "" {
					add(previous + piece)
				}
				previous = piece
			}
			add(piece)
		}
	}
	return Terms(terms.String())
}

func isSymbol(r rune) bool { return r > unicode.MaxASCII && unicode.Is(unicode.So, r) }

// spaceOutSymbols makes each symbol a word. It must come before folding, which turns some symbols into letters.
func spaceOutSymbols(text string) string {
	var spaced strings.Builder
	for _, r := range text {
		if isSymbol(r) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	return spaced.String()
}

// PostSearch is a text to search posts for. Its phrases are runs of terms, and a match has them all.
type PostSearch struct{ Phrases []Terms }

// ParsePostSearch checks and folds a text. What stands in double quotes is one phrase, and so is each other word.
func ParsePostSearch(text string) (search PostSearch, err error) {
	if err := CheckText("text", text, MaxSearchText); err != nil {
		return search, err
	}
	parts := strings.Split(strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "＂", `"`).Replace(text), `"`)
	for i, part := range parts {
		phrases := strings.Fields(part)
		if isQuoted := i%2 == 1 && i < len(parts)-1; isQuoted {
			phrases = []string{part}
		}
		for _, phrase := range phrases {
			if terms := termsOf(phrase); terms != " " {
				search.Phrases = append(search.Phrases, terms)
			}
		}
	}
	return search, nil
}

// Matches reports whether a post has every phrase.
func (s PostSearch) Matches(body Body) bool {
	terms := string(body.SearchTerms())
	return !slices.ContainsFunc(s.Phrases, func(phrase Terms) bool { return !strings.Contains(terms, string(phrase)) })
}
