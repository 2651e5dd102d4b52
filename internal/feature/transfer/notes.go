package transfer

import (
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
)

const (
	// shownFaults is how many bad rows are listed without --skip-bad.
	shownFaults = 50
	// shownRows is how many rows a dry run shows.
	shownRows = 5
)

func (i *Import) reportBad(bad *tabular.RowError) {
	switch i.summary.Bad++; {
	case i.options.SkipBad || i.summary.Bad <= shownFaults:
		i.console.Printf("%s, %s", i.source.name, bad)
	case i.summary.Bad == shownFaults+1:
		i.console.Printf("There are more bad rows; --dry-run --skip-bad lists them all.")
	}
}

// show prints a row as it was understood.
func (i *Import) show(row datedRow) {
	var values []string
	for c, column := range i.kind.format.Columns {
		switch {
		case column.Name == editedAt && row.editedAt != nil:
			values = append(values, editedAt+" "+row.editedAt.Time().Format(timeLayout))
		case column.Name == expiresAt && row.expiresAt != nil:
			values = append(values, expiresAt+" "+row.expiresAt.Time().Format(timeLayout))
		case column.Name != createdAt && row.Values[c] != "":
			values = append(values, fmt.Sprintf("%s %s", column.Name, abridged(row.Values[c])))
		}
	}
	at := "now"
	if row.createdAt != nil {
		at = row.createdAt.Time().Format(timeLayout)
	}
	i.console.Printf("  line %d: %s, %s %s", row.Line, strings.Join(values, ", "), createdAt, at)
}

func abridged(text string) string {
	const most = 60
	if len([]rune(text)) > most {
		return fmt.Sprintf("%.*q...", most, text)
	}
	return fmt.Sprintf("%q", text)
}

// countFuture counts a row whose time was taken as now, and explains the first.
func (i *Import) countFuture(row datedRow, times *tabular.Times) {
	if i.summary.Future++; i.summary.Future > 1 {
		return
	}
	advice := ""
	if times.DependsOnZone(timeText(row.Row)) {
		advice = "; if the file's times are local, name their zone with --timezone (a row that has been imported keeps its time)"
	}
	i.console.Printf("%s, line %d: %.40q is in the future, so it is taken as now%s", i.source.name, row.Line, timeText(row.Row), advice)
}
