package discover

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
)

func TestAScrollKeepsItsIDsForHalfAnHour(t *testing.T) {
	start := time.UnixMilli(1_700_000_000_000)
	for _, ids := range [][]social.ID{{7}, {65, 1, 64}, {social.MaxID, 1, 1 << 40}} {
		req := RankRequest{Selection: Selection{Scope: Everyone}}
		made, err := newScroll(req, ids, start)
		require.NoError(t, err)
		for read := range len(ids) + 1 {
			req.After = made.past(read).text
			rest, err := parseScroll(req, start.Add(30*time.Minute))
			require.NoError(t, err)
			assert.Equal(t, ids[read:], rest.ids(100))
		}
		_, err = parseScroll(req, start.Add(30*time.Minute+time.Millisecond))
		require.Error(t, err)
		assert.Equal(t, social.CodeCursorExpired, social.CodeOf(err))
	}
}

func FuzzParseScroll(f *testing.F) {
	now := time.UnixMilli(1_700_000_000_000)
	made, err := newScroll(RankRequest{}, []social.ID{5, 900, 17}, now)
	require.NoError(f, err)
	for _, seed := range []string{made.text, made.text[1:], "é" + made.text, "x", social.Top().Cursor()} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cursor string) {
		s, err := parseScroll(RankRequest{After: cursor}, now)
		if err != nil {
			assert.Contains(t, []social.Code{social.CodeBadUserInput, social.CodeCursorExpired}, social.CodeOf(err))
			return
		}
		ids := s.ids(2 * social.MaxRanked)
		assert.LessOrEqual(t, len(ids), social.MaxRanked)
		for _, id := range ids {
			assert.GreaterOrEqual(t, id, social.ID(0))
		}
	})
}
