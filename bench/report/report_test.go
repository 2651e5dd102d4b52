package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/bench/stats"
)

func TestNumber(t *testing.T) {
	for n, want := range map[float64]string{
		0: "0", 0.04871: "0.0487", 12.34: "12.3", 999.7: "1,000", 1234567.8: "1,234,568", -123456: "-123,456",
	} {
		assert.Equal(t, want, Number(n))
	}
}

func TestSpread(t *testing.T) {
	assert.Equal(t, "7.9 × (7–20)", Spread(stats.Rounds{7, 20, 7.9}, " ×"))
	assert.Equal(t, "1 ms", Spread(stats.Rounds{1}, " ms"))
	assert.Equal(t, "–", Spread(nil, " ms"))
}

func TestEachQuestionGetsATable(t *testing.T) {
	r := Report{Setup: []string{"A machine."}, Cases: []Case{{Question: "How fast?", Figures: [][]string{{"Pages", "9"}}}}}
	var text strings.Builder
	r.Markdown(&text)
	assert.Equal(t, "## How fast?\n\n| Measure | Result |\n| --- | --- |\n| Pages | 9 |\n\n## Setup\n\n- A machine.\n\n", text.String())
}

func TestBuildsAreComparedRoundByRound(t *testing.T) {
	r := Report{Cases: []Case{{Name: "warm", Series: []Series{
		{Name: "Feedline", Build: "this", Rate: stats.Rounds{10, 60}},
		{Name: "Floor", Build: "this", Rate: stats.Rounds{100, 100}},
		{Name: "Feedline", Build: "other", Rate: stats.Rounds{10, 20}},
	}}}}
	var text strings.Builder
	r.Markdown(&text)
	_, comparison, _ := strings.Cut(text.String(), "| Median latency |\n| --- | --- | --- | --- |\n")
	assert.Equal(t, "| warm | Feedline | 2 × (1–3) | – |\n\n", comparison)
}
