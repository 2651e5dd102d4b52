// Package transfer brings a community into Feedline and takes it out: imports of files as people
// save them, the export and its restore, and the demo community.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/transfer/tabular"
)

// Options are the flags of an import.
type Options struct {
	Kind        Kind
	Columns     map[string]string
	Encoding    string
	Zone        *time.Location // for times that name none; nil is UTC
	DateOrder   tabular.DateOrder
	Undirected  bool
	SubjectKind social.Kind // of the posts that comments are on; empty for either
	SkipBad     bool
	DryRun      bool
}

// Import is a file whose layout is known, ready to be loaded.
type Import struct {
	source  *Source
	options Options
	console *Console
	reader  *tabular.Reader
	summary Summary
	// futureFrom leaves a day's room for clocks and time zones.
	futureFrom     time.Time
	warnedOfFloats bool
}

// shownFaults bounds the bad rows listed when they only stop an import.
const shownFaults = 50

// NewImport works out how to read source, and says so on the console. It needs no database.
func NewImport(source *Source, options Options, console *Console) (*Import, error) {
	format := options.Kind.format()
	format.Chosen, format.Encoding, format.Undirected = options.Columns, options.Encoding, options.Undirected
	reader, err := tabular.Open(source, format)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.name, err)
	}
	console.Printf("Reading %s: %s", source.name, reader)
	return &Import{
		source: source, options: options, console: console, reader: reader,
		summary:    Summary{Kind: options.Kind, Source: source.name, DryRun: options.DryRun},
		futureFrom: time.Now().Add(24 * time.Hour),
	}, nil
}

// Run loads the file. It writes nothing until every row has been checked.
func (i *Import) Run(ctx context.Context, store *postgres.Store) (Summary, error) {
	defer i.console.EndProgress()
	start := time.Now()
	load, err := i.options.Kind.begin(ctx, store, i.options)
	if err != nil {
		return i.summary, err
	}
	defer load.Close(ctx)

	staged, err := i.stage(ctx, load)
	if err != nil {
		return i.summary, fmt.Errorf("%w; nothing was imported", err)
	}
	i.console.Progress("Checking", 0, 0)
	err = load.Check(ctx, func(f postgres.ImportFault) {
		staged--
		i.reportBad(&tabular.RowError{Line: f.Line, Column: i.reader.Label(f.Column), Cause: f.Cause})
	})
	if err != nil {
		return i.summary, fmt.Errorf("%w; nothing was imported", err)
	}
	if bad := i.summary.Bad; bad > 0 && !i.options.SkipBad {
		return i.summary, fmt.Errorf("%s has %s among %s, so nothing was imported; mend the file, or add --skip-bad to import the rest",
			i.source.name, counted(bad, "bad row"), grouped(i.summary.Rows))
	}

	counts, err := load.Apply(ctx, i.options.DryRun, i.console.Progress)
	if err != nil {
		return i.summary, fmt.Errorf("%w; the import stopped after %s: run it again to add the rest", err, counted(counts.Added, i.options.Kind.noun()))
	}
	if i.options.Undirected {
		staged *= 2
	}
	i.summary.ImportCounts, i.summary.Took = counts, time.Since(start)
	i.summary.Duplicates = staged - counts.Added - counts.Updated - counts.Blocked
	return i.summary, nil
}

// stage hands the good rows to the database, and counts them.
func (i *Import) stage(ctx context.Context, load *postgres.Import) (staged int64, err error) {
	rows := newDatedRows(i.reader, i.options)
	defer rows.close()
	convert := i.converter()
	err = load.Stage(ctx, func() (postgres.ImportRow, error) {
		for {
			row, err := rows.next()
			if errors.Is(err, io.EOF) {
				return nil, nil
			}
			if i.summary.Rows++; i.summary.Rows%1024 == 0 {
				i.console.Progress("Reading", i.source.done, i.source.size)
			}
			var converted postgres.ImportRow
			if err == nil {
				converted, err = i.convert(row, convert)
			}
			switch bad, isBad := errors.AsType[*tabular.RowError](err); {
			case err == nil:
				staged++
				return converted, nil
			case isBad:
				i.reportBad(bad)
			case errors.Is(err, errSelfFollow):
				i.summary.SelfFollows++
			default:
				return nil, fmt.Errorf("%s: %w", i.source.name, err)
			}
		}
	})
	return staged, err
}

// convert applies Feedline's rules to a row, and gives a broken one as a *tabular.RowError.
func (i *Import) convert(row datedRow, convert converter) (postgres.ImportRow, error) {
	i.warnOfFloats(row)
	converted, err := convert(row)
	if row.createdAt != nil && row.createdAt.Time().After(i.futureFrom) {
		err = social.BadInput(createdAt, "%s is in the future", row.createdAt.Time().Format(time.RFC3339))
	}
	if broken, ok := errors.AsType[*social.Error](err); ok {
		return nil, &tabular.RowError{Line: row.Line, Column: i.reader.Label(broken.Field), Cause: broken.Message}
	}
	return converted, err
}

// warnOfFloats speaks once. Every kind starts with columns of ids or handles.
func (i *Import) warnOfFloats(row datedRow) {
	if c := slices.IndexFunc(row.Values[:2], isWholeFloat); c >= 0 && !i.warnedOfFloats {
		i.warnedOfFloats = true
		id := row.Values[c]
		i.console.Printf("%s, line %d: note that ids are text, so %s is not %s", i.source.name, row.Line, id, strings.TrimSuffix(id, ".0"))
	}
}

func (i *Import) reportBad(bad *tabular.RowError) {
	switch i.summary.Bad++; {
	case i.options.SkipBad || i.summary.Bad <= shownFaults:
		i.console.Printf("%s, %s", i.source.name, bad)
	case i.summary.Bad == shownFaults+1:
		i.console.Printf("There are more bad rows; --dry-run --skip-bad lists them all.")
	}
}
