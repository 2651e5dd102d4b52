package transfer

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
)

// open works out the layout of a file. If a required column is missing that a flag could stand in
// for, the error names that flag.
func (o Options) open(r io.Reader, format tabular.Format) (*tabular.Reader, error) {
	format.Columns = slices.Clone(format.Columns)
	format.Chosen, format.Wanted, format.Undirected = o.Columns, slices.Concat(o.testedColumns(), o.metadataColumns()), o.Undirected
	format.Encoding, format.Header, format.Escapes, format.NullWords = o.Encoding, o.Header, o.Escapes, o.NullWords
	format.Separator = tabular.SeparatorNamed(o.Separator)

	// The first column is the id, or in a file of pairs the user who acts.
	first, replacedBy := &format.Columns[0], ""
	switch {
	case o.User != "":
		replacedBy, format.Edges, format.Columns[1].Alone = "--user", false, true
		// A name that could be either end, such as user_id, is now the other end.
		first.Aliases = strings.Join(slices.DeleteFunc(strings.Fields(first.Aliases), format.Columns[1].IsCalled), " ")
		first.Required = false
	case o.NumberFrom != nil:
		replacedBy, first.Required = "--number-from", false
	}
	if len(o.PrivateIf) > 0 {
		format.Columns[format.Index("private")].Required = false
	}
	reader, err := tabular.Open(r, format)
	if missing, ok := errors.AsType[*tabular.MissingError](err); ok && missing.Columns[0] == first.Name {
		return nil, o.adviseOnMissing(missing)
	} else if ok && missing.Columns[0] == "private" {
		return nil, fmt.Errorf("a group is never taken to be public, so the file must say which are private; add a column private with true or false, "+
			"name it with --columns private=NAME, or give a condition such as --private-if %s", tabular.ShellWord("visibility!=public"))
	}
	if missing, ok := errors.AsType[*tabular.MissingError](err); ok && format.Columns[format.Index(missing.Columns[0])].MayBeAbsent {
		return nil, fmt.Errorf("%w; or, if the file has none, leave NAME empty", err)
	}
	if err == nil && replacedBy != "" && reader.Source(first.Name) != "" {
		return nil, fmt.Errorf("the file's column %s is already the %s; leave out %s, or leave out that column with --columns %[2]s=",
			tabular.Printable(reader.Source(first.Name)), first.Name, replacedBy)
	}
	return reader, err
}

// adviseOnMissing explains a file that lacks its first column.
func (o Options) adviseOnMissing(missing *tabular.MissingError) error {
	if !o.Kind.IsPairs() {
		return fmt.Errorf("%w; or, if other files name these rows by their numbers, add --number-from 1, or 0 if they count from there", missing)
	}
	ownList := fmt.Sprintf("if it lists the %s of one user, name that user with --user ID", o.Kind)
	switch {
	case len(missing.Header) == 1, strings.EqualFold(missing.Header[0], "Account address"): // That is how Mastodon's lists start.
		return fmt.Errorf("the file has no %s column; %s", missing.Columns[0], ownList)
	case len(missing.Columns) == 1:
		return fmt.Errorf("%w; or, %s", missing, ownList)
	default:
		return missing
	}
}
