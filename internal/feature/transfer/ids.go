package transfer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/social"
)

// DecimalIDs is how to read an id such as 12.0, which a data frame makes of 12 in a column with gaps.
type DecimalIDs string

// The values that --decimal-ids takes.
const (
	WholeIDs DecimalIDs = "whole"
	KeptIDs  DecimalIDs = "keep"
)

// isIDColumn reports whether column c of a format holds one external id.
func isIDColumn(format tabular.Format, c int) bool {
	name := format.Columns[c].Name
	return (format.Edges && c < 2) || slices.Contains([]string{"id", "author", "subject", "reply_to", "group"}, name)
}

// cleanIDs applies plainID to each of a row's ids.
func (i *Import) cleanIDs(row *datedRow) (err error) {
	for c, column := range i.kind.format.Columns {
		if !isIDColumn(i.kind.format, c) || (c == 0 && i.options.User != "") {
			continue
		}
		if row.Values[c], err = i.plainID(*row, column.Name, row.Values[c]); err != nil {
			return err
		}
	}
	return nil
}

func (i *Import) plainID(row datedRow, column, text string) (string, error) {
	id, err := plainID(column, text, i.options.DecimalIDs)
	if err != nil {
		return "", fmt.Errorf("line %d, column %s: %w", row.Line, i.reader.Label(column), err)
	}
	return id, nil
}

// plainID removes what a spreadsheet or a data frame has added to an id, as in ="007" and 7.0.
func plainID(column, text string, decimals DecimalIDs) (string, error) {
	if quoted, ok := strings.CutPrefix(text, `="`); ok && strings.HasSuffix(quoted, `"`) {
		return quoted[:len(quoted)-1], nil // how a spreadsheet is made to keep leading zeros
	}
	whole, zeros, _ := strings.Cut(text, ".")
	if decimals == KeptIDs || whole == "" || zeros == "" || strings.Trim(zeros, "0") != "" || strings.Trim(whole, "0123456789") != "" {
		return text, nil
	}
	if decimals != WholeIDs {
		return "", fmt.Errorf("the id %.40s looks like a whole number that a data frame has turned into a decimal; "+
			"add --decimal-ids whole to read it as %.40s, or --decimal-ids keep to take it as it is", text, whole)
	}
	if _, err := strconv.ParseUint(whole, 10, 53); err != nil {
		return "", social.BadInput(column, "%.40s is too long for a decimal to hold exactly; export the column as text", text)
	}
	return whole, nil
}

// isInExponentForm recognizes a spreadsheet's 1.23457E+11, and R's 1e+05.
func isInExponentForm(text string) bool {
	mark := strings.Trim(text, "0123456789.,")
	return strings.EqualFold(mark, "E+") && !strings.HasPrefix(text, mark) && !strings.HasSuffix(text, mark)
}

// readID takes an id as text, but not one that a spreadsheet has evidently rounded.
func readID(column, text string, id *string) error {
	if isInExponentForm(text) {
		return social.BadInput(column, "%s is an id that a spreadsheet has rounded; format the column as text, and export it again", text)
	}
	if tabular.IsSpreadsheetError(text) {
		return social.BadInput(column, "%.40q is a spreadsheet's error, not an id", text)
	}
	if strings.ContainsAny(text, "\r\n") {
		return social.BadInput(column, "%s holds a line break; look for a stray quote", column)
	}
	*id = text
	return social.CheckRequired(column, text, social.MaxExternalID)
}
