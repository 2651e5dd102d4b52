package transfer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
)

// refuseUnclearColumns returns an error if dropping a column could change what the file says. It names
// every such column, and the flag for each way to read it.
func (i *Import) refuseUnclearColumns() error {
	var doubts []string
	_, timeWasChosen := i.options.Columns[createdAt]
	for _, column := range i.survey.columns {
		column.addMissing(i.survey.rows)
		isNamedIn := func(names []string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return tabular.NameKey(name) == column.key })
		}
		switch {
		case isNamedIn(i.options.Ignore):
		case column.changesMeaning() && !i.isSettled(column):
			doubts = append(doubts, i.meaningDoubt(column))
		case isNamedIn(i.options.metadataColumns()):
		case column.rivalDiffers && i.wasFoundByName(column.rivalOf):
			doubts = append(doubts, i.rivalDoubt(column))
		case column.holdsTimes() && !i.survey.hasTimes && !timeWasChosen:
			doubts = append(doubts, fmt.Sprintf("column %s holds times, and without a %s every row would be dated now; "+
				"add --columns %s to date the rows by it, or --ignore %s",
				tabular.Printable(column.name), createdAt, tabular.ShellWord(createdAt+"="+column.name), tabular.ShellWord(column.name)))
		}
	}
	if len(doubts) == 0 {
		return nil
	}
	return errors.New(strings.Join(doubts, ".\nAlso, "))
}

// isSettled reports whether a condition says what to do with a column's rows. A --where that only
// names values to leave out does not, if it lets through a word such as "pending".
func (i *Import) isSettled(column *surveyedColumn) bool {
	return slices.ContainsFunc(i.options.PrivateIf, func(c Condition) bool { return c.key == column.key }) ||
		slices.ContainsFunc(i.options.Where, func(c Condition) bool { return c.key == column.key && (!c.negated || !column.warning) })
}

// wasFoundByName reports whether the column at a place in the format was matched by its header, and not chosen by the user.
func (i *Import) wasFoundByName(place int) bool {
	name := i.kind.format.Columns[place].Name
	return i.options.Columns[name] == "" && i.reader.Source(name) != ""
}

func (i *Import) rivalDoubt(rival *surveyedColumn) string {
	name := i.kind.format.Columns[rival.rivalOf].Name
	used := i.reader.Source(name)
	return fmt.Sprintf("two columns could be the %s, %s and %s; say which with --columns %s or --columns %s",
		name, tabular.Printable(used), tabular.Printable(rival.name), tabular.ShellWord(name+"="+used), tabular.ShellWord(name+"="+rival.name))
}

func (i *Import) meaningDoubt(column *surveyedColumn) string {
	doubt := fmt.Sprintf("column %s may change what a row means: it has %s in %s of %s; add ",
		tabular.Printable(column.name), column.doubtful, grouped(column.doubtfulRows), counted(i.survey.rows, "row"))
	plainRows, otherRows := column.conditions()
	if plainRows == "" {
		doubt += fmt.Sprintf("--where %s to import only the rows with the values that you name, ", tabular.ShellWord(column.name+"=VALUE,..."))
	} else {
		doubt += fmt.Sprintf("--where %s to leave those rows out, ", tabular.ShellWord(plainRows))
	}
	if i.options.Kind.canBePrivate() && otherRows != "" {
		doubt += fmt.Sprintf("--private-if %s to make those %s private, ", tabular.ShellWord(otherRows), i.options.Kind)
	}
	if column.meaning.test == mustBeOpen && i.kind.format.Index("audience") >= 0 && i.reader.Source("audience") == "" {
		doubt += fmt.Sprintf("--columns %s to read it as everyone, followers or author, ", tabular.ShellWord("audience="+column.name))
	}
	return doubt + fmt.Sprintf("or --ignore %s to import every row as an ordinary %s", tabular.ShellWord(column.name), i.options.Kind.noun())
}

// conditions returns the condition that holds for the rows with plain values, and the one that holds
// for the others. Either is empty if it cannot be written down.
func (c *surveyedColumn) conditions() (plainRows, otherRows string) {
	switch plain, doubtful := strings.Join(c.plain.values, ","), strings.Join(c.doubtful.values, ","); {
	case doubtful == "" && len(c.plain.values) > 0:
		return c.name + "!=", c.name + "="
	case c.plain.canBeListed():
		return c.name + "=" + plain, c.name + "!=" + plain
	case len(c.plain.values) == 0 && c.doubtful.canBeListed():
		return "", c.name + "=" + doubtful
	case c.doubtful.canBeListed():
		return c.name + "!=" + doubtful, c.name + "=" + doubtful
	default:
		return "", ""
	}
}

// canBeListed reports whether the set is complete, and short and simple enough to follow --where.
func (s valueSet) canBeListed() bool {
	list := strings.Join(s.values, "")
	return len(s.values) > 0 && !s.more && len(list) < 60 && !strings.Contains(list, ",") && tabular.Printable(list) == list
}

// String lists the first values for a message.
func (s valueSet) String() string {
	const shown = 5
	var words []string
	for _, value := range s.values[:min(shown, len(s.values))] {
		if value == "" {
			words = append(words, "no value")
		} else {
			words = append(words, abridged(value))
		}
	}
	if len(s.values) > shown {
		words = append(words, "others")
	}
	return strings.Join(words, " or ")
}
