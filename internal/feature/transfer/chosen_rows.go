package transfer

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
)

// nextChosenRow returns the next row that --where keeps, with the values that flags add to it.
// At the end of the file it returns io.EOF, or else the reason why the import must stop.
func (i *Import) nextChosenRow() (tabular.Row, error) {
	for {
		row, err := i.reader.Next()
		if errors.Is(err, io.EOF) {
			return row, i.endOfFile()
		}
		if i.summary.Rows++; i.summary.Rows%1024 == 0 {
			i.console.Progress("Reading", i.source.done, i.source.size)
		}
		if err != nil {
			return row, err
		}
		fields := i.reader.Fields()
		failed := slices.IndexFunc(i.options.Where, func(c Condition) bool { return !c.holds(fields) })
		if failed < 0 {
			i.survey.add(row, fields)
			return row, i.asRowError(row.Line, i.addFlagValues(row, fields))
		}
		i.summary.NotChosen++
		i.leftOut[failed].add(fieldByKey(fields, i.options.Where[failed].key).Text)
	}
}

// addFlagValues fills in the columns of a row that come from flags and not from one of its fields.
func (i *Import) addFlagValues(row tabular.Row, fields []tabular.Field) (err error) {
	options, format := i.options, i.kind.format
	if options.User != "" {
		row.Values[0] = options.User
	}
	if options.NumberFrom != nil {
		row.Values[format.Index("id")] = strconv.FormatInt(*options.NumberFrom+i.summary.Rows-1, 10)
	}
	if slices.ContainsFunc(options.PrivateIf, func(c Condition) bool { return c.holds(fields) }) {
		row.Values[format.Index("private")] = "true"
	}
	if len(options.Metadata) > 0 {
		metadata := &row.Values[format.Index("metadata")]
		*metadata, err = addToMetadata(*metadata, options.Metadata, fields)
	}
	return err
}

// endOfFile makes the checks that need to have seen every row. It returns io.EOF if they pass.
func (i *Import) endOfFile() error {
	if err := i.reader.CheckWanted(); err != nil {
		return err
	}
	for c, values := range i.leftOut {
		if len(values.values) > 0 {
			i.console.Printf("Leaving out the rows in which %s has %s", i.options.Where[c].column, values)
		}
	}
	if i.summary.NotChosen > 0 && i.survey.rows == 0 {
		return fmt.Errorf("--where keeps none of the %s; check the spelling of its values", counted(i.summary.Rows, "row"))
	}
	if err := i.refuseUnclearColumns(); err != nil {
		return err
	}
	return io.EOF
}
