package social

import (
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
)

// The search index is a sorted list of keys. A name has a word key for each place where a match may start,
// and a pair key for every two of those. A pair key takes its characters from the two in turn: ada and king
// give "akdian g". So the names that have two given words lie side by side, however common each word is.

const (
	maxKeyBytes = 24
	// A name with more word keys than this is long. It would have too many pairs, so it has each word key
	// once more instead, behind longNameTag.
	maxPairedKeys = 6
	// maxLookupTerms is how many of a search's terms are looked up. The others are only checked.
	maxLookupTerms = 4

	// No folded text has these characters.
	pairTag     = "\x01"
	longNameTag = "\x02"
)

// Keys returns the keys of a name, sorted.
func (w SearchWords) Keys() []string {
	var wordKeys []string
	for i := range len(w) - 1 {
		if w[i] == ' ' {
			wordKeys = append(wordKeys, wordKey(string(w[i:])))
		}
	}
	slices.Sort(wordKeys)
	wordKeys = slices.Compact(wordKeys)

	keys := slices.Clone(wordKeys)
	for i, key := range wordKeys {
		if len(wordKeys) > maxPairedKeys {
			keys = append(keys, longNameTag+key)
			continue
		}
		for _, other := range wordKeys[:i] {
			keys = append(keys, pairKey(key, other))
		}
	}
	slices.Sort(keys)
	return keys
}

// wordKey returns the key of what follows a place where a match may start.
func wordKey(rest string) string {
	rest, _, _ = strings.Cut(rest, "\t")
	return cutToBytes(strings.ReplaceAll(rest, " ", ""), maxKeyBytes)
}

// pairKey returns the key of two word keys, in either order. Spaces fill up the shorter one.
func pairKey(a, b string) string {
	words := [][]rune{[]rune(min(a, b)), []rune(max(a, b))}
	key := []rune(pairTag)
	for i := range max(len(words[0]), len(words[1])) {
		for _, word := range words {
			if i < len(word) {
				key = append(key, word[i])
			} else {
				key = append(key, ' ')
			}
		}
	}
	return string(key)
}

// KeyLookup is one way to find every match of a search among the keys.
type KeyLookup struct {
	// Start is how one of a match's keys starts. A space in it stands for any character.
	Start string
	// LongNameStart, unless it is empty, takes the place of Start for a long name.
	LongNameStart string
}

// KeyLookups returns the ways to find the matches, each of which finds them all. Those of pairs come
// first, since they are likely to find the fewest others.
func (s Search) KeyLookups() (lookups []KeyLookup) {
	starts := collect.Map(s.Terms[:min(len(s.Terms), maxLookupTerms)], wordKey)
	for i, a := range starts {
		for _, b := range starts[i+1:] {
			if !strings.HasPrefix(a, b) && !strings.HasPrefix(b, a) { // Otherwise one word may match both.
				lookups = append(lookups, KeyLookup{Start: pairKey(a, b), LongNameStart: longNameTag + a})
			}
		}
	}
	for _, start := range starts {
		lookups = append(lookups, KeyLookup{Start: start})
	}
	return lookups
}
