package tabular

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
)

// Column is a value that an import wants from each row.
type Column struct {
	Name     string
	Aliases  string // what files also call it, separated by spaces, likeliest first
	Required bool
	Text     bool // spaces round the value belong to it
	AnyJSON  bool // in JSON it may be a list, an object or a boolean, which is given as its text
	Word     bool // any single word is a valid value, as for a handle
	Alone    bool // it is what a file with only one column holds
	Key      bool // it identifies the row, so it is read also from a field that --columns makes a Text column
	// MayBeAbsent lets a row of JSON lack a required column. A whole file may lack it if it has no unused field
	// that could be the column under another name, or if --columns leaves it out.
	MayBeAbsent bool
}

// names returns the column's name and aliases as NameKey writes them.
func (c Column) names() []string {
	return collect.Map(strings.Fields(c.Name+" "+c.Aliases), NameKey)
}

// IsCalled reports whether a header is the column's name or one of its aliases.
func (c Column) IsCalled(header string) bool { return slices.Contains(c.names(), NameKey(header)) }

// Index returns the place of a column in the format and in each row's values, or -1.
func (f Format) Index(column string) int {
	return slices.IndexFunc(f.Columns, func(c Column) bool { return c.Name == column })
}

// NameKey makes "Created At", "created_at" and "createdAt" the same.
func NameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \u00a0_-.`", r) {
			return -1
		}
		return r
	}, strings.ToLower(trim(name)))
}

const unmapped = -1

// mapping says which field of a row holds each column of the format.
type mapping struct {
	fields  []int
	byName  int  // how many columns were found by a name in the header
	allUsed bool // every field of the header holds a column, or is wanted by a flag
}

// mapColumns finds the format's columns in a header: first as --columns says, then by their names.
func (f Format) mapColumns(header []string) mapping {
	keys := collect.Map(header, NameKey)
	m := mapping{fields: slices.Repeat([]int{unmapped}, len(f.Columns))}
	for c, column := range f.Columns {
		chosen := f.Chosen[column.Name]
		if i := slices.Index(keys, NameKey(chosen)); chosen != "" && !isDigits(chosen) && i >= 0 {
			m.fields[c] = i
			m.byName++
		} else if n, err := strconv.Atoi(chosen); err == nil && n >= 1 && n <= len(header) {
			m.fields[c] = n - 1
		}
	}
	for c, column := range f.Columns {
		isFree := func(i int) bool {
			taker := slices.Index(m.fields, i)
			return taker < 0 || (column.Key && f.Columns[taker].Text)
		}
		if _, chosen := f.Chosen[column.Name]; chosen {
			continue
		}
		for _, name := range column.names() {
			if i := slices.Index(keys, name); i >= 0 && isFree(i) {
				m.fields[c] = i
				m.byName++
				break
			}
		}
	}
	if alone := slices.IndexFunc(f.Columns, func(c Column) bool { return c.Alone }); alone >= 0 && len(header) == 1 && !slices.Contains(m.fields, 0) {
		m.fields[alone] = 0
	}
	m.allUsed = true
	for i, key := range keys {
		m.allUsed = m.allUsed && (f.wants(key) || slices.Contains(m.fields, i))
	}
	return m
}

// missing returns the columns that must be there and are not.
func (f Format) missing(m mapping) []Column {
	var missing []Column
	for c, column := range f.Columns {
		chosen, isChosen := f.Chosen[column.Name]
		excused := column.MayBeAbsent && (m.allUsed || isChosen)
		if m.fields[c] == unmapped && (chosen != "" || (column.Required && !excused)) {
			missing = append(missing, column)
		}
	}
	return missing
}

// checkChosen refuses a --columns that speaks of a column the format does not have.
func (f Format) checkChosen() error {
	names := collect.Map(f.Columns, func(c Column) string { return c.Name })
	for _, name := range slices.Sorted(maps.Keys(f.Chosen)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("--columns takes COLUMN=YOUR_NAME, where COLUMN is one of %s, not %q", strings.Join(names, ", "), name)
		}
	}
	return nil
}

// MissingError is a file in which required columns were not found.
type MissingError struct {
	Columns []string
	Header  []string
}

func (e *MissingError) Error() string {
	return fmt.Sprintf("cannot tell which column is the %s among %s; say so with --columns %s=NAME, where NAME is a header or a position from 1",
		strings.Join(e.Columns, " and which the "), listed(e.Header), strings.Join(e.Columns, "=NAME,"))
}

func listed(header []string) string { return fmt.Sprintf("%.40q", header[:min(len(header), 20)]) }

// checkMapping says what to type when a header does not settle the columns.
func (f Format) checkMapping(header []string, m mapping) error {
	var missing []string
	for _, column := range f.missing(m) {
		if chosen := f.Chosen[column.Name]; chosen != "" {
			return fmt.Errorf("--columns %s=%s names a column that the file does not have; it has %s", column.Name, chosen, listed(header))
		}
		missing = append(missing, column.Name)
	}
	if len(missing) > 0 {
		return &MissingError{missing, header}
	}
	if f.Edges && m.fields[0] == m.fields[1] {
		return fmt.Errorf("--columns gives both ends the same column among %s; name two by position, as in --columns %s=1,%s=2",
			listed(header), f.Columns[0].Name, f.Columns[1].Name)
	}
	for c, i := range m.fields {
		if i == unmapped || header[i] == "" || isDigits(f.Chosen[f.Columns[c].Name]) {
			continue
		}
		for twin, name := range header {
			if NameKey(name) == NameKey(header[i]) && !slices.Contains(m.fields, twin) {
				return fmt.Errorf("two columns are called %q; choose one by its position, as in --columns %s=%d", header[i], f.Columns[c].Name, i+1)
			}
		}
	}
	return nil
}

// describe returns a mapping as --columns would take it, and then the columns that go unused.
func (f Format) describe(names []string, m mapping) string {
	var used, ignored []string
	for c, i := range m.fields {
		if i != unmapped {
			used = append(used, f.Columns[c].Name+"="+Printable(names[i]))
		}
	}
	for i, name := range names {
		if name != "" && !slices.Contains(m.fields, i) && !f.wants(NameKey(name)) {
			ignored = append(ignored, Printable(name))
		}
	}
	if len(ignored) == 0 {
		return "columns " + strings.Join(used, ",")
	}
	return "columns " + strings.Join(used, ",") + "; ignoring " + strings.Join(ignored, ", ")
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}
