package formula

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sampleVariables() *Variables {
	berlin, paris := map[string]any{"lat": 52.52, "lon": 13.405}, map[string]any{"lat": 48.8566, "lon": 2.3522}
	return &Variables{
		Likes: 6, Comments: 1, AgeHours: 2, Kind: "BLOG", Labels: []string{"a", "z"}, Following: true, Affinity: 3, Params: paris,
		Metadata: map[string]any{"lat": 52.52, "lon": 13.405, "text": strings.Repeat("x", 4000), "tags": []any{"a", "b"}},
		Topics:   []Topic{{ExternalID: "nowhere"}, {ExternalID: "berlin", Metadata: berlin}, {ExternalID: "paris", Metadata: paris}},
	}
}

func score(t *testing.T, text string) (float64, error) {
	t.Helper()
	f, err := Compile(text)
	require.NoError(t, err, text)
	return f.NewScorer().Score(sampleVariables())
}

func TestFormulasGiveTheirValues(t *testing.T) {
	for text, want := range map[string]float64{
		`(likes + 2 * comments) / (ageHours + 2) ** 1.5 * (1 + affinity)`: 4,
		`-distanceKm(metadata.lat, metadata.lon, params.lat, params.lon)`: -877.46,
		`distanceKm(0, 0, 0, 180)`:                                        20015.09,
		`log2(likes + 2) + exp(0) + ln(1) + log10(100) + sqrt(likes + 3)`: 9,
		`likes / 4`:                         1.5,
		`count(labels, # in metadata.tags)`: 1,
		`following ? 2 : 1`:                 2,
		`metadata.boost ?? 7`:               7,
		`metadata.shop?.stars ?? -1`:        -1,
		`"b" in metadata.tags ? 1 : 0`:      1,
		`let weights = {BLOG: 2, QUESTION: -1}; weights[kind] * likes`:                                                          12,
		`kind in ["BLOG", "QUESTION"] && kind != params["kind"] ? 1 : 0`:                                                        1,
		`count(topics, .externalId in ["berlin", "rome"])`:                                                                      1,
		`topics | filter(.metadata.lat != nil) | map(distanceKm(.metadata.lat, .metadata.lon, params.lat, params.lon)) | max()`: 877.46,
	} {
		got, err := score(t, text)
		require.NoError(t, err, text)
		assert.InDelta(t, want, got, 0.01, text)
	}
}

func TestTheFormulasInTheDocsWork(t *testing.T) {
	page, err := os.ReadFile("../../../docs/ranking.md")
	require.NoError(t, err)
	blocks := strings.Split(string(page), "```expr\n")[1:]
	require.Len(t, blocks, 4)
	for _, block := range blocks {
		text, _, _ := strings.Cut(block, "```")
		_, err := score(t, text)
		assert.NoError(t, err, text)
	}
}

func TestAFormulaCanFailOnAPost(t *testing.T) {
	for text, want := range map[string]string{
		`likes + metadata.boost`:          "line 1, column 7: invalid operation: int + <nil>",
		`metadata.boost`:                  "<nil>",
		`metadata.text`:                   "string",
		`distanceKm(metadata.x, 0, 0, 0)`: "line 1, column 1",
		`likes / reposts`:                 "+Inf, which is not a finite number",
		`sqrt(-likes)`:                    "NaN",
		`likes % reposts`:                 "divide by zero",
	} {
		_, err := score(t, text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestFormulasAreRefusedWithThePlace(t *testing.T) {
	for text, want := range map[string]string{
		" ":                       "empty",
		"likes +":                 "line 1, column 7: unexpected token EOF",
		"likes +\n  2 * commnets": `line 2, column 7: there is no variable "commnets"; the variables are likes, comments, reposts, ageHours,`,
		`log(likes)`:              `line 1, column 1: a formula cannot call "log"; the functions are abs, all,`,
		`likes > 1`:               "must give a number, not bool",
		`likes * following`:       "line 1, column 7: invalid operation",
		`distanceKm(1, 2)`:        "not enough arguments",
		`len(topics[0].name)`:     "has no field name",
		`kind == "blog" ? 1 : 0`:  `line 1, column 9: kind is one of ["BLOG" "QUESTION" "COMMENT"]`,
		`len($env)`:               "there is no variable",
		`metadata.run()`:          "only a function can be called",
		`now().Unix()`:            `cannot call "now"`,

		`sum(1..100000000)`:                                                     "cannot make a range",
		`len(repeat("x", 100000000))`:                                           `cannot call "repeat"`,
		`let a = "x"; let b = a + a; len(b + b)`:                                "line 1, column 24: a formula cannot join strings",
		`let a = [1]; let b = [a, a]; len([b, b])`:                              "only plain numbers",
		`len({a: metadata, b: metadata})`:                                       "only plain numbers",
		`kind matches "(a+)+" ? 1 : 0`:                                          "regular expressions",
		`count(params.list, # > 0)`:                                             "only over labels or topics",
		`count(filter(params.list, true), # > 0)`:                               "only over labels or topics",
		`count(topics, any(topics, true))`:                                      "line 1, column 15: a loop cannot stand inside another",
		`let a = map(topics, metadata); len(a)`:                                 "only directly inside",
		`let topics = params.list; count(topics, true)`:                         "cannot redeclare",
		strings.Repeat("(", 60) + "following" + strings.Repeat(" ?: true)", 60): "the most allowed is 300",
		"1" + strings.Repeat("+1", 200):                                         "the most allowed is 300",
	} {
		_, err := Compile(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestOnlyWhatAFormulaNamesIsNeeded(t *testing.T) {
	for text, want := range map[string]Needs{
		`likes - ageHours + params.affinity`: {},
		`affinity + authorFollowers`:         {Affinity: true, Author: true},
		`hasImages ? endorsements : 0`:       {Post: true, Endorsements: true},
		`metadata.a + authorMetadata.b`:      {Post: true, Metadata: true, Author: true, AuthorMetadata: true},
	} {
		f, err := Compile(text)
		require.NoError(t, err)
		want.MetadataParts = f.Needs.MetadataParts // Those have a test of their own.
		assert.Equal(t, want, f.Needs, text)
	}
}

func TestArithmeticAgreesWithExpr(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var generate func(depth int) string
	generate = func(depth int) string {
		switch {
		case depth == 0:
			return pick("likes", "comments", "reposts", "ageHours", "authorFollowers", "affinity", "endorsements", "2", "7", "1.5")
		case random.IntN(4) == 0:
			return pick("-", "log2", "ln", "log10", "exp", "sqrt") + "(" + generate(depth-1) + ")"
		default:
			return "(" + generate(depth-1) + " " + pick("+", "-", "*", "/", "**", "^") + " " + generate(random.IntN(depth)) + ")"
		}
	}
	variables := &Variables{Likes: 11, Comments: 3, Reposts: 5, AgeHours: 0.3, AuthorFollowers: 13, Affinity: 17, Endorsements: 4}
	for range 500 {
		text := generate(3)
		fast, err := Compile(text)
		require.NoError(t, err, text)
		require.NotNil(t, fast.arithmetic, text)
		got, gotErr := fast.NewScorer().Score(variables)
		want, wantErr := (&Formula{program: fast.program}).NewScorer().Score(variables)
		assert.Equal(t, []any{want, wantErr == nil}, []any{got, gotErr == nil}, text)
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{`likes / ageHours`, `min(map(topics, .metadata.lat))`, `let a = {b: [1]}; a.b[0:1][0]`, `b"x" + nil`, `if following { 1 } else { 2 }`} {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		if compiled, err := Compile(text); err == nil { // Neither step may panic.
			_, _ = compiled.NewScorer().Score(sampleVariables())
		}
	})
}
