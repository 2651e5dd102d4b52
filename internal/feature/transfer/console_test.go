package transfer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheBarShowsOnlyOnATerminalAndGivesWayToNotes(t *testing.T) {
	t.Parallel()
	for terminal, want := range map[bool]string{
		false: "a note\n",
		true:  clearLine + "Reading          [===============               ]  50%" + clearLine + "a note\n",
	} {
		var out strings.Builder
		console := &Console{out: &out, terminal: terminal}
		console.Progress("Reading", 5, 10)
		console.Printf("a note")
		console.EndProgress()
		assert.Equal(t, want, out.String())
	}
}
