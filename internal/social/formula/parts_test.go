package formula

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyThePartsOfMetadataThatAFormulaCanSeeAreDecoded(t *testing.T) {
	const stored = `{"a": 1, "\u0061": 2, "geo": {"lat": 3, "x": [1]}, "junk": [{"": 0}], "list": [4, 5]}`
	const whole = `{"a": 2, "geo": {"lat": 3, "x": [1]}, "junk": [{"": 0}], "list": [4, 5]}`
	for text, want := range map[string]string{
		`likes`:                             `{}`,
		`metadata.a`:                        `{"a": 2}`,
		`(authorMetadata.junk ?? 0) * 2`:    `{"junk": []}`,
		`distanceKm(metadata.geo, 1, 2, 3)`: `{"geo": {}}`,
		`abs(metadata?.geo?.lat)`:           `{"geo": {"lat": 3}}`,
		`(metadata.geo ?? params).lat`:      `{"geo": {"lat": 3, "x": [1]}}`,
		`4 in metadata["list"] ? 1 : 0`:     `{"list": [4, 5]}`,
		`metadata.list[1] + -metadata.a`:    `{"a": 2, "list": [4, 5]}`,
		`max(map(topics, .metadata.list))`:  `{"list": [4, 5]}`,
		`metadata.junk == params.a ? 1 : 0`: `{"junk": []}`,
		`metadata.geo != nil ? 1 : 0`:       `{"geo": {}}`,
		`metadata.junk in labels ? 1 : 0`:   `{"junk": []}`,
		`let m = metadata; m.a`:             whole,
		`len(metadata)`:                     whole,
		`metadata[params.key]`:              whole,
		`"a" in topics[0].metadata ? 1 : 0`: whole,
	} {
		f, err := Compile(text)
		require.NoError(t, err, text)
		decoded, err := json.Marshal(f.Needs.MetadataParts.Decode(stored))
		require.NoError(t, err)
		assert.JSONEq(t, want, string(decoded), text)

		score := func(parts *Parts) string {
			object := parts.Decode(stored)
			return fmt.Sprint(f.NewScorer().Score(&Variables{
				Metadata: object, AuthorMetadata: object, Topics: []Topic{{Metadata: object}}, Params: map[string]any{"key": "a"},
			}))
		}
		assert.Equal(t, score(WholeValue()), score(&f.Needs.MetadataParts), text)
	}
	assert.Equal(t, map[string]any{}, WholeValue().Decode(""))
}
