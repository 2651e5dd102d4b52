package tabular

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// findJSONArray returns where an array of objects starts, after any comments, or -1.
func findJSONArray(head []byte) int {
	match := regexp.MustCompile(`^(?:\s|(?:#|//|\x60{3}).*\n)*(\[)\s*[{\]]`).FindSubmatchIndex(head)
	if match == nil {
		return -1
	}
	return match[2]
}

// arrayLines turns a JSON array into JSON Lines, and holds one item at a time.
type arrayLines struct {
	input   *io.LimitedReader // bounds what one item may take
	decoder *json.Decoder
	items   int
	pending bytes.Buffer
}

func newArrayLines(r io.Reader) *arrayLines {
	input := &io.LimitedReader{R: r, N: headBytes}
	a := &arrayLines{input: input, decoder: json.NewDecoder(input)}
	_, _ = a.decoder.Token() // the bracket that findJSONArray saw
	return a
}

func (a *arrayLines) Read(p []byte) (int, error) {
	if a.pending.Len() == 0 {
		if err := a.nextItem(); err != nil {
			return 0, err
		}
	}
	return a.pending.Read(p)
}

func (a *arrayLines) nextItem() error {
	a.items++
	a.input.N = 2 * MaxRowBytes // with room for indentation
	if !a.decoder.More() {
		return a.end()
	}
	var item json.RawMessage
	if err := a.decoder.Decode(&item); err != nil {
		return a.explain(err)
	}
	return errors.Join(json.Compact(&a.pending, item), a.pending.WriteByte('\n'))
}

func (a *arrayLines) end() error {
	if _, err := a.decoder.Token(); err != nil {
		return a.explain(err)
	}
	if _, err := a.decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("the file goes on after its JSON array, or is damaged there; import one array at a time")
	}
	return io.EOF
}

func (a *arrayLines) explain(err error) error {
	switch {
	case a.input.N == 0:
		return fmt.Errorf("item %d of the JSON array takes more than %d MiB, the most allowed", a.items, MaxRowBytes>>20)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the JSON array is cut short at item %d; copy the file again", a.items)
	default:
		return fmt.Errorf("item %d of the JSON array: %w", a.items, err)
	}
}
