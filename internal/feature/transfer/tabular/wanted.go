package tabular

import (
	"fmt"
	"slices"
)

// Field is one value of a row, under the file's own name for its column.
type Field struct {
	Name   string // the header, the JSON key, or the position from 1
	Key    string // the name as NameKey writes it
	Column string // the column of the format that it fills; empty if there is none
	Text   string
	JSON   string // in a JSON file, a value that is not a string, as it was written
}

// Fields returns every field of the last row, also those that fill no column of the format.
// The result is good until the next row is read.
func (r *Reader) Fields() []Field { return r.rowFields }

func (f Format) wants(key string) bool {
	return slices.ContainsFunc(f.Wanted, func(name string) bool { return NameKey(name) == key })
}

// sawColumn notes that the file has a column.
func (r *Reader) sawColumn(key string) {
	r.unseen = slices.DeleteFunc(r.unseen, func(name string) bool { return NameKey(name) == key })
}

// CheckWanted returns an error if the file lacks one of the format's Wanted columns. A key may appear
// in any row of a JSON file, so call it after the last row.
func (r *Reader) CheckWanted() error {
	if len(r.unseen) > 0 {
		return fmt.Errorf("a flag names the column %q, which the file does not have", r.unseen[0])
	}
	return nil
}
