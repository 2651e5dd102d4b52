package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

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
		if i.options.Kind == Users {
			i.addNumber(row)
			i.leaveOutUser(row.Values[i.kind.format.Index("id")])
		}
		i.leftOut[failed].add(fieldByKey(fields, i.options.Where[failed].key).Text)
	}
}

// addFlagValues fills in the columns of a row that come from flags and not from one of its fields.
func (i *Import) addFlagValues(row tabular.Row, fields []tabular.Field) (err error) {
	options, format := i.options, i.kind.format
	if options.User != "" {
		row.Values[0] = options.User
	}
	i.addNumber(row)
	if len(options.PrivateIf) > 0 {
		i.addPrivacy(row, fields)
	}
	if len(options.Metadata) > 0 {
		metadata := &row.Values[format.Index("metadata")]
		*metadata, err = addToMetadata(*metadata, options.Metadata, fields)
	}
	return err
}

// addNumber gives the row that was read last its id, if --number-from asks for that.
func (i *Import) addNumber(row tabular.Row) {
	if from := i.options.NumberFrom; from != nil {
		row.Values[i.kind.format.Index("id")] = strconv.FormatInt(*from+i.summary.Rows-1, 10)
	}
}

// leaveOutUser notes a user whom the file has but the import leaves out. A later file that names them would
// otherwise create them, public and with no profile.
func (i *Import) leaveOutUser(text string) {
	id, err := plainID("id", text, i.options.DecimalIDs)
	if err != nil { // The id is taken as it is, since no flag says otherwise.
		id = text
	}
	if id != "" {
		i.absentUsers = append(i.absentUsers, strings.Clone(id))
	}
}

// leaveOutIfPrivate is leaveOutUser for a bad row, unless its user is public anyway.
func (i *Import) leaveOutIfPrivate(row datedRow) {
	if i.options.Kind != Users || len(row.Values) == 0 {
		return
	}
	if private := plainValue(i.value(row, "private")); private != "" && private != "false" {
		i.leaveOutUser(i.value(row, "id"))
	}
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
	if err := cmp.Or(i.refuseUnclearPrivacy(), i.refuseUnclearColumns()); err != nil {
		return err
	}
	return io.EOF
}
