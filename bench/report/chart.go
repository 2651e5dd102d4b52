package report

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
)

// Chart draws the median rates as SVG bars, fastest first, with the first series in colour. Its
// colours suit light and dark pages alike, because an image cannot see the theme of its page.
func Chart(title string, series []*Series) string {
	const (
		width, top, left, longest = 680, 44, 120, 480
		pitch, thickness          = 38, 26
		ink, accent, plain        = "#77808a", "#2f81f7", "#8c959f"
	)
	bars := slices.SortedFunc(slices.Values(series), func(a, b *Series) int { return cmp.Compare(b.Rate.Median(), a.Rate.Median()) })
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="system-ui, sans-serif" font-size="15" fill="%[3]s">`+"\n", width, top+pitch*len(bars), ink)
	fmt.Fprintf(&svg, `  <title>%[1]s</title>`+"\n"+`  <text x="%d" y="24" font-weight="600">%[1]s</text>`+"\n", html.EscapeString(title), left)
	for i, s := range bars {
		y, length := top+pitch*i, longest*s.Rate.Median()/bars[0].Rate.Median()
		fill, style := plain, ""
		if s == series[0] {
			fill, style = accent, ` font-weight="600" fill="`+accent+`"`
		}
		fmt.Fprintf(&svg, `  <text x="%d" y="%d" text-anchor="end"%s>%s</text>`+"\n", left-10, y+18, style, html.EscapeString(s.Name))
		fmt.Fprintf(&svg, `  <rect x="%d" y="%d" width="%.1f" height="%d" rx="2" fill="%s"/>`+"\n", left, y, length, thickness, fill)
		fmt.Fprintf(&svg, `  <text x="%.1f" y="%d"%s>%s</text>`+"\n", left+length+8, y+18, style, median(s.Rate))
	}
	return svg.String() + "</svg>\n"
}
