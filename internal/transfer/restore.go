package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/transfer/tabular"
)

// ReadManifest reads the description of the export in dir.
func ReadManifest(dir string) (Manifest, error) {
	var manifest Manifest
	path := filepath.Join(dir, manifestName)
	text, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return manifest, fmt.Errorf("%s has no %s, so it is not a finished export; other files load one at a time, as in: feedline import users FILE", dir, manifestName)
	case err != nil:
		return manifest, err
	case json.Unmarshal(text, &manifest) != nil || manifest.Version < 1 || manifest.LastID > social.MaxID:
		return manifest, fmt.Errorf("%s is damaged; export again", path)
	case manifest.Version > archiveVersion:
		return manifest, fmt.Errorf("%s is an export of version %d, and this program reads up to %d; upgrade it", dir, manifest.Version, archiveVersion)
	default:
		return manifest, nil
	}
}

// IsPartOfExport reports whether path is a file of an export. Its ids are Feedline's own, so an
// import of it alone would take them for external ids and make new users.
func IsPartOfExport(path string) bool {
	manifest, _ := ReadManifest(filepath.Dir(path))
	_, listed := manifest.Rows[filepath.Base(path)]
	return listed
}

// Restore loads the export in dir into a database with no users, all or nothing.
func Restore(ctx context.Context, store *postgres.Store, dir string, manifest Manifest, dryRun bool, console *Console) error {
	defer console.EndProgress()
	restore, err := store.BeginRestore(ctx)
	if errors.Is(err, postgres.ErrHasUsers) {
		return fmt.Errorf("%w, and an export keeps its ids, so it needs an empty one; nothing was imported", err)
	} else if err != nil {
		return err
	}
	defer restore.Close(ctx)
	for _, table := range archiveTables(manifest.PasswordHashes) {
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

func restoreTable(ctx context.Context, restore *postgres.Restore, table archiveTable, path string, want int64, console *Console) error {
	source, err := openFile(path)
	if err != nil {
		return err
	}
	defer source.Close()
	next, stop := iter.Pull2(tabular.Strict(source, table.headers(), maxArchiveRow))
	defer stop()
	got, err := restore.Copy(ctx, table.name, append(table.columns(), table.derived...), func() ([]any, error) {
		row, err, more := next()
		if !more || err != nil {
			return nil, err
		}
		console.Progress("Loading "+table.name, source.done, source.size)
		return table.read(row)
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

func (t archiveTable) read(row tabular.Row) (values []any, err error) {
	values = make([]any, len(t.fields), len(t.fields)+len(t.derived))
	for i, field := range t.fields {
		if values[i], err = field.cell.read(row.Values[i]); err != nil {
			return nil, &tabular.RowError{Line: row.Line, Column: field.header, Cause: err.Error()}
		}
	}
	if t.complete == nil {
		return values, nil
	}
	if values, err = t.complete(values); err != nil {
		return nil, &tabular.RowError{Line: row.Line, Cause: err.Error()}
	}
	return values, nil
}
