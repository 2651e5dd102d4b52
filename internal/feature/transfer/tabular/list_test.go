package tabular

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseList(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		`["a,b", 12345678901234567890, null, {"$oid": "f0"}]`: {"a,b", "12345678901234567890", "", "f0"},
		`{a,"b \"c\"",NULL,o'clock}`:                          {"a", `b "c"`, "", "o'clock"},
		`['a', "it's", 007]`:                                  {"a", "it's", "007"},
		`{}`:                                                  nil,
		`[ ]`:                                                 nil,
	} {
		items, bracketed, err := ParseList(text)
		require.NoError(t, err, text)
		assert.True(t, bracketed, text)
		assert.Equal(t, want, items, text)
	}
	for _, text := range []string{`[`, `[a}`, `[["a"]]`, `{"a": 1}`, `[{"id": 1}]`, `["a" "b"]`, `{a,,b}`, `['a]`, `[a, 'b]`} {
		_, _, err := ParseList(text)
		assert.Error(t, err, text)
	}
}
