package transfer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/bulk"
)

const upgradeAdvice = "if a later release made the export, upgrade this one"

// Restore loads the export in dir into a database with no users, all or nothing.
func Restore(ctx context.Context, store *postgres.Store, dir string, manifest Manifest, dryRun bool, console *Console) error {
	defer console.EndProgress()
	tables, err := tablesIn(dir, manifest)
	if err != nil {
		return fmt.Errorf("%w; nothing was imported", err)
	}
	restore, err := bulk.BeginRestore(ctx, store)
	if errors.Is(err, bulk.ErrHasUsers) {
		return fmt.Errorf("%w, and an export keeps its ids, so it needs an empty one; nothing was imported", err)
	} else if err != nil {
		return err
	}
	defer restore.Close(ctx)
	for _, table := range tables {
		if err := restoreTable(ctx, restore, table, filepath.Join(dir, table.file()), manifest.Rows[table.file()], console); err != nil {
			return fmt.Errorf("%w; nothing was imported", err)
		}
	}
	console.Progress("Checking", 0, 0)
	if err := restore.Check(ctx); err != nil {
		return fmt.Errorf("%w; nothing was imported", err)
	}
	if dryRun {
		return nil
	}
	return restore.Commit(ctx, manifest.LastID)
}

// tablesIn returns the tables that an export holds. It lacks those that are newer than it.
func tablesIn(dir string, manifest Manifest) ([]archiveTable, error) {
	tables := archiveTables(manifest.PasswordHashes)
	for _, file := range slices.Sorted(maps.Keys(manifest.Rows)) {
		if !slices.ContainsFunc(tables, func(t archiveTable) bool { return t.file() == file }) {
			return nil, fmt.Errorf("%s lists the unknown file %.60q; %s", manifestName, file, upgradeAdvice)
		}
	}
	return slices.DeleteFunc(tables, func(t archiveTable) bool {
		_, listed := manifest.Rows[t.file()]
		_, err := os.Stat(filepath.Join(dir, t.file()))
		return !listed && errors.Is(err, fs.ErrNotExist)
	}), nil
}

func restoreTable(ctx context.Context, restore *bulk.Restore, table archiveTable, path string, want int64, console *Console) error {
	source, err := openFile(path)
	if err != nil {
		return err
	}
	defer source.Close()
	next, stop := iter.Pull2(tabular.Strict(source, maxArchiveRow))
	defer stop()
	header, err, _ := next()
	if err != nil {
		return fmt.Errorf("%s, %w", path, err)
	}
	reader, err := newArchiveReader(table, header.Values)
	if err != nil {
		return fmt.Errorf("%s, line 1: %w", path, err)
	}
	if len(reader.lacking) > 0 {
		console.Printf("%s has no %s; using the default", path, strings.Join(reader.lacking, ", "))
	}
	if table.replacesRows {
		if err := restore.DeleteRows(ctx, table.name); err != nil {
			return err
		}
	}
	add := restore.Copy
	if table.mergedBy != "" {
		add = restore.MergeBy(table.mergedBy)
	}
	got, err := add(ctx, table.name, reader.columns, func() ([]any, error) {
		row, err, more := next()
		if !more || err != nil {
			return nil, err
		}
		console.Progress("Loading "+table.name, source.done, source.size)
		return reader.read(row)
	})
	switch {
	case err != nil:
		return fmt.Errorf("%s, %w", path, err)
	case got != want:
		return fmt.Errorf("%s has %s, but %s says %s", path, counted(got, "row"), manifestName, grouped(want))
	default:
		return nil
	}
}

// archiveReader turns the rows of one file, whose columns may come in any order, into a table's values.
type archiveReader struct {
	table     archiveTable
	positions []int    // of each field in the file; -1 if the file lacks it
	lacking   []string // the headers of those
	columns   []string // the database's, in the order of the values that read returns
	row       archiveRow
}

func newArchiveReader(table archiveTable, header []string) (*archiveReader, error) {
	for i, name := range header {
		if !slices.Contains(table.headers(), name) {
			return nil, fmt.Errorf("the column %.60q is unknown; %s", name, upgradeAdvice)
		}
		if slices.Contains(header[:i], name) {
			return nil, fmt.Errorf("the column %s is there twice", name)
		}
	}
	r := &archiveReader{table: table, columns: append(table.columns(), table.derived...), row: archiveRow{}}
	for _, f := range table.fields {
		position := slices.Index(header, f.header)
		if position < 0 && f.fallback == nil {
			return nil, fmt.Errorf("the column %s is missing, and has no default", f.header)
		} else if position < 0 {
			r.lacking = append(r.lacking, f.header)
		}
		r.positions = append(r.positions, position)
	}
	return r, nil
}

func (r *archiveReader) read(row tabular.Row) (_ []any, err error) {
	for i, f := range r.table.fields {
		text := f.fallback
		if position := r.positions[i]; position >= 0 {
			text = &row.Values[position]
		}
		if r.row[f.column], err = f.cell.read(*text); err != nil {
			return nil, &tabular.RowError{Line: row.Line, Column: f.header, Cause: err.Error()}
		}
	}
	if r.table.complete != nil {
		if err := r.table.complete(r.row); err != nil {
			return nil, &tabular.RowError{Line: row.Line, Cause: err.Error()}
		}
	}
	return collect.Map(r.columns, func(column string) any { return r.row[column] }), nil
}
