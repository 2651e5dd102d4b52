package discover

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
)

// byAuthors returns posts, best first, whose authors are the letters of a text.
func byAuthors(authors string) (posts []placed) {
	for i, author := range authors {
		posts = append(posts, placed{ID: social.ID(i), AuthorID: social.ID(author)})
	}
	return posts
}

func TestSpreadHoldsBackAnAuthorWhoCrowds(t *testing.T) {
	for sorted, want := range map[string]string{
		"":               "",
		"aaaaa":          "aaaaa",
		"aaaabcdefghijk": "aabcdefghiaajk",
		"aaaaaabbbb":     "aabbababaa",
	} {
		got := collect.Map(spread(byAuthors(sorted), make([]placed, len(sorted))), func(p placed) rune { return rune(p.AuthorID) })
		assert.Equal(t, want, string(got))
	}
}

func TestSpreadAgreesWithItsPlainRule(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		authors, most := make([]byte, random.IntN(80)), 1+random.IntN(12)
		for i := range authors {
			authors[i] = byte('a' + random.IntN(1+random.IntN(most)))
		}
		rest, want := byAuthors(string(authors)), []placed{}
		for len(rest) > 0 && len(want) < 50 {
			crowding := collect.Map(rest, func(p placed) int {
				run := slices.Clone(want[max(len(want)-9, 0):])
				return max(len(slices.DeleteFunc(run, func(q placed) bool { return q.AuthorID != p.AuthorID })), 1)
			})
			i := slices.Index(crowding, slices.Min(crowding))
			want = append(want, rest[i])
			rest = slices.Delete(rest, i, i+1)
		}
		assert.Equal(t, want, spread(byAuthors(string(authors)), make([]placed, min(len(authors), 50))), "%s", authors)
	}
}
