package tabular

import (
	"fmt"
	"regexp"
	"strings"
)

var plainShellWord = regexp.MustCompile(`^(?:[\pL\pN_.,:@/+=-]|!=)+$`)

// ShellWord quotes text if it needs that to be pasted into a shell as one argument.
func ShellWord(text string) string {
	if plainShellWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(Printable(text), "'", `'\''`) + "'"
}

// Printable shortens a text from a file, and keeps its control characters away from the terminal.
func Printable(text string) string {
	quoted := fmt.Sprintf("%.100q", text)
	return quoted[1 : len(quoted)-1]
}
