// Package transfer brings a community into Feedline and takes it out: imports of files as people
// save them, the export and its restore, and the demo community.
package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/bulk"
)

// Import is a file whose layout is known, ready to be loaded.
type Import struct {
	source  *Source
	options Options
	console *Console
	reader  *tabular.Reader
	kind    kindOfFile
	began   time.Time
	summary Summary
	survey  survey
	leftOut []valueSet // for each condition of --where, the values that failed it
	// unclearPrivacy has, for each condition of --private-if, the values that failed it and may still not mean public.
	unclearPrivacy []valueSet
	// absentUsers has the external ids of the users whom a later file must not create.
	absentUsers []string
	reactions   social.Reactions
	// targetKind is the kind of what a row names, unless the row says.
	targetKind social.Kind
}

// NewImport works out how to read source, and says so on the console. It needs no database.
func NewImport(source *Source, options Options, console *Console) (*Import, error) {
	kind, ok := kindsOfFile()[options.Kind]
	if !ok {
		return nil, fmt.Errorf("%q is not a kind of file; use one of %s", options.Kind, slices.Sorted(maps.Keys(kindsOfFile())))
	}
	if err := options.check(kind); err != nil {
		return nil, err
	}
	reader, err := options.open(source, kind.format)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.name, err)
	}
	console.Printf("Reading %s: %s", source.name, reader)
	i := &Import{
		source: source, options: options, console: console, reader: reader, kind: kind, began: time.Now(),
		summary: Summary{Kind: options.Kind, Source: source.name, DryRun: options.DryRun},
		leftOut: make([]valueSet, len(options.Where)), unclearPrivacy: make([]valueSet, len(options.PrivateIf)),
		survey: survey{kind: options.Kind, format: kind.format, byKey: map[string]*surveyedColumn{}},
	}
	i.targetKind = i.usualTargetKind()
	return i, nil
}

// Run loads the file. It writes nothing until every row has been checked.
func (i *Import) Run(ctx context.Context, store *postgres.Store) (Summary, error) {
	defer i.console.EndProgress()
	start := time.Now()
	i.reactions = store.Reactions()
	load, err := bulk.BeginImport(ctx, store, i.kind.load, bulk.ImportOptions{
		DryRun: i.options.DryRun, RestoreDeleted: i.options.RestoreDeleted, Undirected: i.reader.Undirected(), Progress: i.console.Progress,
	})
	if err != nil {
		return i.summary, err
	}
	defer load.Close(ctx)

	staged, err := i.stage(ctx, load)
	if err != nil {
		return i.summary, fmt.Errorf("%w; nothing was imported", err)
	}
	i.console.Progress("Checking", 0, 0)
	err = load.Check(ctx, func(f bulk.ImportFault) {
		staged--
		i.reportBad(&tabular.RowError{Line: f.Line, Column: i.reader.Label(f.Column), Cause: f.Cause})
	})
	if err != nil {
		return i.summary, fmt.Errorf("%w; nothing was imported", err)
	}
	if bad := i.summary.Bad; bad > 0 && !i.options.SkipBad {
		advice := "mend the file, or add --skip-bad to import the rest"
		if staged == 0 {
			advice = "no row is good, so check that the file was read as you meant"
		}
		return i.summary, fmt.Errorf("%s has %s among %s, so nothing was imported; %s", i.source.name, counted(bad, "bad row"), grouped(i.summary.Rows), advice)
	}

	if err := load.LeaveOutUsers(ctx, i.absentUsers); err != nil {
		return i.summary, fmt.Errorf("%w; nothing was imported", err)
	}
	counts, err := load.Apply(ctx)
	if err != nil {
		return i.summary, fmt.Errorf("%w; the import stopped after %s: run it again to add the rest", err, counted(counts.Added, i.options.Kind.noun()))
	}
	if i.reader.Undirected() {
		staged *= 2
	}
	i.summary.ImportCounts, i.summary.Took = counts, time.Since(start)
	i.summary.Duplicates = staged - counts.Added - counts.Updated - counts.Blocked - counts.Ended - counts.Expired - counts.NotPublic - counts.Deleted
	return i.summary, nil
}

// stage hands the good rows to the database, and counts them.
func (i *Import) stage(ctx context.Context, load *bulk.Import) (staged int64, err error) {
	rows := newDatedRows(i)
	defer rows.close()
	err = load.Stage(ctx, func() (bulk.ImportRow, error) {
		for {
			row, err := rows.next()
			if errors.Is(err, io.EOF) {
				return nil, nil
			}
			var converted bulk.ImportRow
			if err == nil {
				converted, err = i.convert(&row)
			}
			switch bad, isBad := errors.AsType[*tabular.RowError](err); {
			case err == nil:
				if staged++; i.options.DryRun && staged <= shownRows {
					i.show(row)
				}
				if row.createdAt != row.givenAt {
					i.countFuture(row, rows.times)
				}
				return converted, nil
			case isBad:
				i.reportBad(bad)
				i.leaveOutIfPrivate(row)
			case errors.Is(err, errSelfPair):
				i.summary.SelfPairs++
			default:
				return nil, fmt.Errorf("%s: %w", i.source.name, err)
			}
		}
	})
	return staged, err
}

// convert applies Feedline's rules to a row, and returns a broken one as a *tabular.RowError.
func (i *Import) convert(row *datedRow) (converted bulk.ImportRow, err error) {
	now := social.Millis(i.began.UnixMilli())
	if err = cmp.Or(i.cleanIDs(row), i.clampFutureTime(createdAt, &row.createdAt, nil), i.clampFutureTime(editedAt, &row.editedAt, &now)); err == nil {
		converted, err = i.kind.convert(i, *row)
	}
	return converted, i.asRowError(row.Line, err)
}

// asRowError turns a broken rule into a *tabular.RowError, and returns any other error as it is.
func (i *Import) asRowError(line int, err error) error {
	if broken, ok := errors.AsType[*social.Error](err); ok {
		column := cmp.Or(map[string]string{"imageUrls": "image_urls", "imageUrl": "image_url"}[broken.Field], broken.Field) // the API's names
		return &tabular.RowError{Line: line, Column: i.reader.Label(column), Cause: broken.Message}
	}
	return err
}

// clampFutureTime replaces a future time with now. A post dated in the future would stay on top of feeds,
// and hide newer posts from a reader who asks what is new. More than a day ahead is an error, because
// no time zone explains that.
func (i *Import) clampFutureTime(column string, at **social.Millis, now *social.Millis) error {
	if *at == nil || !(*at).Time().After(i.began) {
		return nil
	}
	if given := (*at).Time(); given.Sub(i.began) > 24*time.Hour {
		return social.BadInput(column, "%s is in the future", given.Format(time.RFC3339))
	}
	*at = now
	return nil
}
