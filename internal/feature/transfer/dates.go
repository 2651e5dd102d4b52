package transfer

import (
	"bufio"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/social"
)

// datedRow is a row whose time has been read.
type datedRow struct {
	tabular.Row
	givenAt   *social.Millis // the file's; nil if it has none
	createdAt *social.Millis // the one to store; nil for the time of the import
	editedAt  *social.Millis
	expiresAt *social.Millis
}

// datedRows reads the time of each row. At a date such as 01/02/2024 it reads ahead until another date
// shows whether the day or the month comes first. It keeps the rows between in a temporary file, the
// spool, because a pipe cannot be read twice.
type datedRows struct {
	reader  *tabular.Reader
	nextRow func() (tabular.Row, error)
	times   *tabular.Times
	edited  int // the place of the column editedAt, or -1
	expires int // the same for expiresAt
	spool   *os.File
	replay  *gob.Decoder // while the spool has rows left
}

type spooledRow struct {
	Row tabular.Row
	Bad *tabular.RowError
}

func newDatedRows(i *Import) *datedRows {
	return &datedRows{
		reader: i.reader, nextRow: i.nextChosenRow, edited: i.kind.format.Index(editedAt), expires: i.kind.format.Index(expiresAt),
		times: tabular.NewTimes(cmp.Or(i.options.Zone, time.UTC), i.options.DateOrder),
	}
}

func (d *datedRows) close() {
	if d.spool != nil {
		_ = d.spool.Close()
	}
}

func timeText(row tabular.Row) string { return withoutNull(row.Values[len(row.Values)-1]) }

func (d *datedRows) editText(row tabular.Row) string {
	if d.edited < 0 {
		return ""
	}
	return withoutNull(row.Values[d.edited])
}

// expiryText takes 0 as never, as many tables do.
func (d *datedRows) expiryText(row tabular.Row) string {
	if d.expires < 0 || row.Values[d.expires] == "0" {
		return ""
	}
	return withoutNull(row.Values[d.expires])
}

func (d *datedRows) next() (dated datedRow, err error) {
	if dated.Row, err = d.read(); err != nil {
		return dated, err
	}
	column, text := createdAt, timeText(dated.Row)
	if dated.givenAt, err = d.parse(text); err == nil {
		column, text = editedAt, d.editText(dated.Row)
		dated.editedAt, err = d.parse(text)
	}
	if err == nil {
		column, text = expiresAt, d.expiryText(dated.Row)
		dated.expiresAt, err = d.parse(text)
	}
	switch {
	case errors.Is(err, tabular.ErrDateOrder):
		if err := d.findDateOrder(dated.Row, column, text); err != nil {
			return datedRow{}, err
		}
		return d.next()
	case err != nil:
		return dated, &tabular.RowError{Line: dated.Line, Column: d.reader.Label(column), Cause: fmt.Sprintf("%.40q %s", text, err)}
	default:
		dated.createdAt = dated.givenAt
		return dated, nil
	}
}

func (d *datedRows) parse(text string) (*social.Millis, error) {
	if text == "" {
		return nil, nil
	}
	at, err := d.times.Parse(text)
	if err == nil && at.Year() < 1000 {
		err = errors.New("is before the year 1000; leave an unknown time empty")
	}
	return new(social.Millis(at.UnixMilli())), err
}

func (d *datedRows) read() (tabular.Row, error) {
	if d.replay == nil {
		return d.nextRow()
	}
	var spooled spooledRow
	switch err := d.replay.Decode(&spooled); {
	case errors.Is(err, io.EOF):
		d.replay = nil
		return d.nextRow()
	case spooled.Bad != nil:
		return spooled.Row, spooled.Bad
	default:
		return spooled.Row, err
	}
}

func (d *datedRows) findDateOrder(first tabular.Row, column, text string) (err error) {
	unsettled := fmt.Errorf("line %d, column %s: in %q day and month could be swapped, and no other row settles it; add --date-order dmy or --date-order mdy",
		first.Line, d.reader.Label(column), text)
	if d.spool, err = os.CreateTemp("", "feedline-import-"); err != nil {
		return err
	}
	_ = os.Remove(d.spool.Name()) // so that a kill leaves nothing behind
	buffer := bufio.NewWriter(d.spool)
	encoder := gob.NewEncoder(buffer)
	for spooled := (spooledRow{Row: first}); ; {
		if err := encoder.Encode(spooled); err != nil {
			return err
		}
		_, _ = d.times.Parse(d.editText(spooled.Row))
		_, _ = d.times.Parse(d.expiryText(spooled.Row))
		if _, _ = d.times.Parse(timeText(spooled.Row)); d.times.KnowsOrder() {
			break
		}
		spooled.Row, err = d.nextRow()
		if spooled.Bad, _ = errors.AsType[*tabular.RowError](err); errors.Is(err, io.EOF) {
			return unsettled
		} else if err != nil && spooled.Bad == nil {
			return err
		}
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	d.replay = gob.NewDecoder(d.spool)
	_, err = d.spool.Seek(0, io.SeekStart)
	return err
}
