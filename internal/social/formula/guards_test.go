package formula

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/social"
)

func TestWhatIsKnownToBeAListOrAnObjectCannotBeCompared(t *testing.T) {
	for text, want := range map[string]error{
		`metadata == authorMetadata`:         errComparison,
		`params.a != metadata`:               errComparison,
		`let m = metadata; m == params`:      errComparison,
		`labels == params.labels`:            errComparison,
		`topics[0] == topics[1]`:             errComparison,
		`any(topics, .metadata == metadata)`: errComparison,
		`metadata in params.list`:            errLookup,
		`any(topics, # not in topics)`:       errLookup,
	} {
		_, err := Compile(text + " ? 1 : 0")
		assert.ErrorContains(t, err, want.Error(), text)
	}
}

// holds runs a condition twice with one Scorer, on metadata and params that are the same.
func holds(t *testing.T, condition string) (bool, error) {
	t.Helper()
	f, err := Compile("(" + condition + ") ? 1 : 0")
	require.NoError(t, err, condition)
	object := WholeValue().Decode(`{"lang": "de", "n": 2, "tags": ["en", "de"], "geo": {"lat": 1}, "nested": [[1, 2], [3]],
		"long": [` + strings.Repeat("0,", 3999) + `0], "text": "` + strings.Repeat("0", 8000) + `"}`)
	variables := &Variables{Likes: 2, Labels: strings.Fields("a b c d e f g h i de"), Metadata: object, Params: object, Topics: []Topic{{Metadata: object}}}
	scorer := f.NewScorer()
	_, _ = scorer.Score(variables)
	score, err := scorer.Score(variables)
	return score == 1, err
}

func TestGuardsLeaveOtherResultsAlone(t *testing.T) {
	for condition, want := range map[string]bool{
		`metadata.lang == params.lang`:                      true,
		`metadata.lang != params.lang`:                      false,
		`metadata.none == params.none`:                      true,
		`metadata.tags == params.lang`:                      false,
		`metadata.geo != params.none`:                       true,
		`metadata.geo != nil && metadata != nil`:            true,
		`metadata.none?.a == params.geo?.lat`:               false,
		`len(metadata.tags) == params.n`:                    true,
		`metadata.lang in params.tags`:                      true,
		`metadata.lang not in params.tags`:                  false,
		`metadata.lang in params.none`:                      false,
		`metadata.lang in ["de", "fr"]`:                     true,
		`"lat" in metadata.geo`:                             true,
		`count(labels, # in params.tags) == 1`:              true,
		`sum(labels, float("1.5") + float(params.n)) == 35`: true,
		`metadata.n + params.n == 4`:                        true,
		`metadata.geo.lat < params.n <= likes`:              true,
		`metadata.tags[params.geo.lat] == labels[9]`:        true,
		`max(map(topics, .metadata.nested)) == 3`:           true,
		`sum(metadata.long) == mean(params.long)`:           true,
		`any(labels, metadata.text contains #)`:             false,
		`(metadata.lang == params.lang) ?: following`:       true,
	} {
		got, err := holds(t, condition)
		require.NoError(t, err, condition)
		assert.Equal(t, want, got, condition)
	}
}

func TestGuardsFailAPost(t *testing.T) {
	thrice := func(condition string) string {
		return "count(labels, " + condition + ") + count(labels, " + condition + ") + sum(labels, " + condition + " ? 1 : 0) > 0"
	}
	for condition, want := range map[string]error{
		`metadata.geo == params.geo`:   errComparison,
		`metadata.tags != params.tags`: errComparison,
		`max(map(filter(topics, true), .metadata.geo == params.geo ? 1 : 0)) > 0`: errComparison,
		`metadata.tags in params.nested`:                                          errLookup,
		`metadata[params.geo]`:                                                    errLookup,
		`len(metadata.lang + metadata.lang) > 0`:                                  errJoin,
		`(following ? 1 : params.lang) + (following ? 1 : params.lang)>0`:         errJoin,

		`any(labels, # in metadata.long)`:                      errTooManySteps,
		`max(metadata.long, metadata.long, metadata.long) > 0`: errTooManySteps,
		`sum(labels, sum(metadata.long)) > 0`:                  errTooManySteps,
		`sum(labels, min(following ? 1 : metadata.long)) > 0`:  errTooManySteps,
		`mean(map(labels, metadata.long)) > 0`:                 errTooManySteps,
		thrice(`metadata.text contains "x"`):                   errTooManySteps,
		thrice(`metadata.text == params.text`):                 errTooManySteps,
		thrice(`metadata.text < params.text`):                  errTooManySteps,
		thrice(`metadata.text endsWith params.text`):           errTooManySteps,
		thrice(`metadata[metadata.text] == nil`):               errTooManySteps,
		thrice(`len(metadata.text) > 0`):                       errTooManySteps,
		thrice(`float("5e-324") > 0`):                          errTooManySteps,
		thrice(`float(metadata.text) > 0`):                     errTooManySteps,
	} {
		_, err := holds(t, condition)
		assert.ErrorContains(t, err, want.Error(), condition)
		assert.ErrorContains(t, err, "line 1, column ", condition)
	}
}

// BenchmarkCostliestFormulas scores 1,300 candidates, with each term repeated in a loop as often as compiles.
// The post, its author and its 10 topics have the largest metadata, which is {"a": value}.
func BenchmarkCostliestFormulas(b *testing.B) {
	fill := func(open, item, end string) func(int) string {
		return func(size int) string {
			return `{"a":` + open + strings.Repeat(item, (size-len(`{"a":}`+open+end))/len(item)) + end + `}`
		}
	}
	numbers, objects := fill("[", "0,", "0]"), fill("[", `{"":0},`, "0]")
	for _, c := range []struct {
		name, term string
		object     func(size int) string
	}{
		{"equal", `(m == p ? 1 : 0)`, objects},
		{"in numbers", `("x" in p ? 1 : 0)`, numbers},
		{"in objects", `("x" in m ? 1 : 0)`, objects},
		{"max", `max(p)`, numbers},
		{"sum", `sum(p)`, numbers},
		{"contains", `(m contains "aaaaaaaab" ? 1 : 0)`, fill(`"`, "a", `"`)},
		{"len", `len(m)`, fill(`"`, "é", `"`)},
		{"float", `float(m)`, func(int) string { return `{"a":"5e-324"}` }},
		{"distance", `distanceKm(m, p, p, m)`, func(int) string { return `{"a":1e300}` }},
		{"keys", `t.metadata.a`, func(int) string { return `{"a":1}` }},
		{"tiny numbers", `max(m)`, fill("[", "5e-324,", "0]")},
	} {
		var f *Formula
		for terms := c.term; ; terms += "+" + c.term {
			longer, err := Compile(`let m = metadata.a; let p = params.a; let u = authorMetadata.a; sum(topics, let t = #; ` + terms + `)`)
			if err != nil {
				require.NotNil(b, f, err)
				break
			}
			f = longer
		}
		metadata := c.object(social.MaxMetadataBytes)
		variables := &Variables{Params: WholeValue().Decode(c.object(social.MaxParamsBytes)), Topics: make([]Topic, social.MaxTopics)}
		decode := func() {
			variables.Metadata, variables.AuthorMetadata = f.Needs.MetadataParts.Decode(metadata), f.Needs.MetadataParts.Decode(metadata)
			for i := range variables.Topics {
				variables.Topics[i].Metadata = f.Needs.MetadataParts.Decode(metadata)
			}
		}
		b.Run(c.name+"/decode one candidate", func(b *testing.B) {
			for b.Loop() {
				decode()
			}
		})
		b.Run(c.name+"/score all", func(b *testing.B) {
			decode()
			scorer := f.NewScorer()
			for b.Loop() {
				for range 1300 {
					_, _ = scorer.Score(variables)
				}
			}
		})
	}
}
