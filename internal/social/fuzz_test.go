package social

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzParseCursor(f *testing.F) {
	for _, p := range []Position{{0, 1}, {-5, 9}, {1_700_000_000_000, MaxID}, Top(), Bottom()} {
		f.Add(p.Cursor())
		f.Add(p.Cursor() + "\n")
	}
	f.Add("====")
	f.Fuzz(func(t *testing.T, cursor string) {
		p, err := ParseCursor("after", cursor, Top())
		switch {
		case cursor == "":
			require.Equal(t, Top(), p)
		case err != nil:
			require.Equal(t, CodeBadUserInput, CodeOf(err))
		default:
			require.Equal(t, cursor, p.Cursor())
			require.True(t, Newest(1).Holds(p))
		}
	})
}

func FuzzParseRef(f *testing.F) {
	for _, seed := range []string{"user_1", "blog_9007199254740991", "blog_9007199254740992", "comment_007", "question_+1", "_", "session_1", "user_-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		if ref := ParseRef(id); ref != (Ref{}) {
			require.Equal(t, id, ref.String())
			require.True(t, ref.ID > 0 && ref.ID <= MaxID)
		}
	})
}

func FuzzExcerpt(f *testing.F) {
	f.Add("e\u0301👩‍👩‍👧🇫🇷\r\n", 2)
	f.Add("", 1)
	f.Fuzz(func(t *testing.T, text string, length int) {
		excerpt := Excerpt(text, length)
		require.True(t, strings.HasPrefix(text, excerpt))
		require.True(t, utf8.ValidString(excerpt) || !utf8.ValidString(text))
	})
}
