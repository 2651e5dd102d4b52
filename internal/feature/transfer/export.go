package transfer

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/bulk"
)

// ExportOptions are the flags of an export.
type ExportOptions struct {
	// NoPasswordHashes leaves out the hashes of passwords, and the sessions that were opened with them.
	NoPasswordHashes bool
	// User is Feedline's id, or else the external id, of the one user whose data is wanted. It is empty for everything.
	User string
}

// Export writes one snapshot of the database into dir, which must be new or empty.
func Export(ctx context.Context, store *postgres.Store, dir string, options ExportOptions, console *Console) (manifest Manifest, err error) {
	defer console.EndProgress()
	out := &exportDir{path: dir}
	err = bulk.WithSnapshot(ctx, store, func(snapshot *bulk.Snapshot) (err error) {
		e := export{snapshot: snapshot, passwordHashes: !options.NoPasswordHashes && options.User == "", writeFile: out.write, console: console}
		if options.User != "" {
			e.scope.ShowsUserIDs = true
			if e.scope.User, err = findUser(ctx, snapshot, options.User); err != nil {
				return err
			}
		}
		if err := makeEmptyDir(dir); err != nil {
			return err
		}
		manifest, err = e.run(ctx)
		return err
	})
	if err != nil {
		out.removeFiles()
	}
	return manifest, err
}

// export writes the files of a snapshot, into a folder or a zip.
type export struct {
	snapshot       *bulk.Snapshot
	scope          bulk.Scope
	passwordHashes bool
	writeFile      func(name string, fill func(io.Writer) error) error
	console        *Console
}

func (e export) run(ctx context.Context) (manifest Manifest, err error) {
	manifest = Manifest{Version: archiveVersion, ExportedAt: time.Now().UTC().Format(timeLayout), Rows: map[string]int64{}, PasswordHashes: e.passwordHashes}
	name, tables := manifestName, archiveTables(e.passwordHashes)
	if e.scope.User != 0 {
		name, tables, manifest.User = userManifestName, userTables(), social.UserRef(e.scope.User).String()
	} else if manifest.LastID, err = e.snapshot.LastID(ctx); err != nil {
		return manifest, err
	}
	for i, table := range tables {
		e.console.Progress("Exporting", int64(i), int64(len(tables)))
		err := e.writeFile(table.file(), func(w io.Writer) (err error) {
			manifest.Rows[table.file()], err = e.writeTable(ctx, table, w)
			return err
		})
		if err != nil {
			return manifest, err
		}
	}
	return manifest, e.writeFile(name, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(manifest)
	})
}

// findUser takes text as Feedline's id, or else as an external id.
func findUser(ctx context.Context, snapshot *bulk.Snapshot, text string) (social.ID, error) {
	if err := social.CheckText("--user", text, social.MaxExternalID); err != nil {
		return 0, err
	}
	ref := social.ParseRef(text)
	if ref.Kind != social.KindUser {
		ref = social.Ref{}
	}
	id, err := snapshot.FindUser(ctx, ref.ID, text)
	if id == 0 && err == nil {
		err = fmt.Errorf("no user has the id or external id %q; Feedline's ids look like user_42", text)
	}
	return id, err
}

// makeEmptyDir makes sure that dir exists, is empty, and can be read only by its owner.
func makeEmptyDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; export into a new folder", dir)
	} else if err != nil {
		return err
	}
	if err := os.Chmod(dir, 0o700); err != nil { //nolint:gosec // The owner needs the execute bit to enter a folder.
		return fmt.Errorf("cannot close the folder to other users (%w); export into a new folder inside it", err)
	}
	return nil
}

func (e export) writeTable(ctx context.Context, table archiveTable, w io.Writer) (rows int64, err error) {
	// Without the byte-order mark, Excel reads UTF-8 as another encoding.
	if _, err := io.WriteString(w, "\ufeff"+strings.Join(table.headers(), ",")+"\n"); err != nil {
		return 0, err
	}
	fields := make([]string, len(table.fields))
	columns := collect.Map(table.fields, func(f archiveField) bulk.Column { return bulk.Column{Name: f.column, ExternalIDOf: f.externalIDOf} })
	err = e.snapshot.EachRow(ctx, e.scope, table.name, columns, func(values []any) error {
		for i, value := range values {
			fields[i] = table.fields[i].cell.write(value)
		}
		rows++
		_, err := io.WriteString(w, strings.Join(fields, ",")+"\n")
		return err
	})
	return rows, err
}

// exportDir remembers the files that it made, so that a failed export leaves none.
type exportDir struct {
	path string
	made []string
}

func (d *exportDir) write(name string, fill func(io.Writer) error) error {
	path := filepath.Join(d.path, name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	d.made = append(d.made, path)
	w := bufio.NewWriterSize(file, 64<<10)
	if err = fill(w); err == nil {
		err = errors.Join(w.Flush(), file.Sync())
	}
	return errors.Join(err, file.Close())
}

func (d *exportDir) removeFiles() {
	for _, path := range d.made {
		_ = os.Remove(path)
	}
}
