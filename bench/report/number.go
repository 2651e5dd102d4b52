package report

import (
	"math"
	"slices"
	"strconv"

	"github.com/feedline/feedline/bench/stats"
)

const none = "–"

// Number writes a figure with three significant digits, or whole with commas from 1,000 up.
func Number(n float64) string {
	if math.Abs(n) < 999.5 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64)
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	text := strconv.FormatFloat(n, 'f', 0, 64)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

func median(r stats.Rounds) string {
	if len(r) == 0 {
		return none
	}
	return Number(r.Median())
}

// Spread writes the median of some rounds, and then their lowest and highest.
func Spread(r stats.Rounds, unit string) string {
	if len(r) == 0 {
		return none
	}
	if len(r) == 1 {
		return median(r) + unit
	}
	return median(r) + unit + " (" + Number(slices.Min(r)) + "–" + Number(slices.Max(r)) + ")"
}
