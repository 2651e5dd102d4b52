package cli

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
	_ "time/tzdata" // --timezone must work in an image with no zone files

	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/feature/transfer"
	"github.com/feedline/feedline/internal/storage/postgres"
)

type importCmd struct {
	Kind string `arg:"" help:"What the file holds: users, topics, groups, members, follows, blogs, questions, comments, likes, reposts, bookmarks, mutes or blocks. Or all, for a folder from export."`
	File string `arg:"" help:"A CSV file, JSON Lines, a JSON array or an edge list, gzipped or not; - for standard input. With all, the folder."`

	transfer.Options `embed:""`
}

func (c *importCmd) Run(ctx context.Context, e *env) error {
	switch {
	case c.Kind == "all":
		return c.restore(ctx, e)
	case transfer.IsPartOfExport(c.File):
		return fmt.Errorf("%s is part of an export, and holds Feedline's own ids; load its whole folder with: feedline import all DIR", c.File)
	}
	zone, err := parseZone(c.Timezone)
	if err != nil {
		return err
	}
	source, err := transfer.OpenSource(ctx, c.File, e.Stdin)
	if err != nil {
		return err
	}
	defer source.Close()
	c.Options.Kind, c.Zone = transfer.Kind(c.Kind), zone
	file, err := transfer.NewImport(source, c.Options, transfer.NewConsole(e.Stderr))
	if err != nil {
		return err
	}
	return e.withStore(ctx, func(store *postgres.Store) error {
		if err := e.warnOfDemo(ctx, store); err != nil {
			return err
		}
		summary, err := file.Run(ctx, store)
		if err == nil {
			_, err = fmt.Fprintln(e.Stdout, summary)
		}
		return err
	})
}

func (c *importCmd) restore(ctx context.Context, e *env) error {
	if !reflect.DeepEqual(c.Options, transfer.Options{DryRun: c.DryRun}) {
		return errors.New("import all reads an export exactly as it was written; of the import flags it takes only --dry-run")
	}
	manifest, err := transfer.ReadManifest(c.File)
	if err != nil {
		return err
	}
	return e.withStore(ctx, func(store *postgres.Store) error {
		if err := e.warnOfDemo(ctx, store); err != nil {
			return err
		}
		start, verb := time.Now(), "Imported"
		if c.DryRun {
			verb = "Dry run: would import"
		}
		if err := transfer.Restore(ctx, store, c.File, manifest, c.DryRun, transfer.NewConsole(e.Stderr)); err != nil {
			return err
		}
		_, err := fmt.Fprintf(e.Stdout, "%s %s from %s in %.1f s.\n", verb, manifest.Contents(), c.File, time.Since(start).Seconds())
		return err
	})
}

// warnOfDemo tells a user who has tried the server first that their data is about to meet the demo's.
func (e *env) warnOfDemo(ctx context.Context, store *postgres.Store) error {
	if !e.private() {
		return nil
	}
	hasDemo, err := transfer.HasDemo(ctx, store)
	if hasDemo {
		fmt.Fprintln(e.Stderr, "The private database holds the demo community. For one with only your data, "+
			"set FEEDLINE_DATA_DIR to a new folder and FEEDLINE_DEMO=off, and import there.")
	}
	return err
}

func parseZone(name string) (*time.Location, error) {
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if at, err := time.Parse(layout, strings.TrimPrefix(name, "UTC")); err == nil {
			_, offset := at.Zone()
			return time.FixedZone(name, offset), nil
		}
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("--timezone %s is not known; use a name such as Europe/Paris, or an offset such as +08:00", name)
	}
	return zone, nil
}

type exportCmd struct {
	Dir            string  `arg:"" help:"A new or empty folder. Only its owner will be able to read it."`
	PasswordHashes *bool   `xor:"scope" negatable:"" help:"Password hashes and sessions are included by default. Without them, users who have a password cannot sign in after import all."`
	User           *string `xor:"scope" placeholder:"ID" help:"Write only one user's own data, for a data-access request. ID is Feedline's id, or else an external id."`
}

func (c *exportCmd) Run(ctx context.Context, e *env) error {
	options, note := transfer.ExportOptions{}, ", with password hashes"
	switch {
	case c.User != nil && *c.User == "": // An unset variable in a script must not hand over everyone's data.
		return errors.New("--user is empty; give Feedline's id of a user, or an external id")
	case c.User != nil:
		options.User, note = *c.User, ""
	case c.PasswordHashes != nil && !*c.PasswordHashes:
		options.NoPasswordHashes, note = true, ", without password hashes or sessions"
	}
	return e.withStore(ctx, func(store *postgres.Store) error {
		start := time.Now()
		manifest, err := transfer.Export(ctx, store, c.Dir, options, transfer.NewConsole(e.Stderr))
		if err == nil {
			_, err = fmt.Fprintf(e.Stdout, "Exported %s to %s in %.1f s%s.\n", manifest.Contents(), c.Dir, time.Since(start).Seconds(), note)
		}
		return err
	})
}

type demoCmd struct{}

func (demoCmd) Run(ctx context.Context, e *env) error {
	return e.withStore(ctx, func(store *postgres.Store) error {
		loaded, err := transfer.LoadDemo(ctx, store, account.HashPassword(transfer.DemoPassword))
		if err != nil {
			return err
		}
		if !loaded {
			return errors.New("the database already has users, topics or groups; the demo community loads only into an empty one")
		}
		_, err = fmt.Fprintf(e.Stdout, "Loaded a generated demo community. Sign in as %s with the password %s.\n", transfer.DemoHandle, transfer.DemoPassword)
		return err
	})
}
