package query

import (
	"math"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

const (
	blockQuotes = `"""`
	indentation = " \t"
)

// dedentBlockString mends a block string that has text on its first line. gqlparser counts that line
// towards the common indent, which the specification does not, and so leaves the others indented.
func dedentBlockString(value *ast.Value, source []rune) {
	inside := source[value.Position.Start+len(blockQuotes):]
	first := inside[slices.IndexFunc(inside, func(r rune) bool { return !strings.ContainsRune(indentation, r) })]
	if first == '\n' || first == '\r' {
		return
	}
	lines, common := strings.Split(value.Raw, "\n"), math.MaxInt
	for _, line := range lines[1:] {
		if text := strings.TrimLeft(line, indentation); text != "" {
			common = min(common, len(line)-len(text))
		}
	}
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][min(common, len(lines[i])):]
	}
	value.Raw = strings.Join(lines, "\n")
}
