package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/feedline/feedline/internal/cli/check"
	"github.com/feedline/feedline/internal/cli/localstack"
	"github.com/feedline/feedline/internal/feature/account"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

type migrateCmd struct{}

func (migrateCmd) Run(ctx context.Context, e *env) error {
	return e.withServers(ctx, func(settings Settings) error {
		store, applied, err := openStore(ctx, settings, postgres.Options{Log: e.log})
		if err != nil {
			return err
		}
		defer store.Close()
		for _, name := range applied {
			fmt.Fprintln(e.Stdout, "Applied", name)
		}
		fmt.Fprintln(e.Stdout, "The database is up to date.")
		return nil
	})
}

type schemaCmd struct {
	Subgraph      bool `help:"Print the schema of /subgraph instead, for composition or a registry."`
	subgraphFlags `embed:""`
}

// Validate is called by kong.
func (c *schemaCmd) Validate() error {
	if c.Subgraph && c.Prefix == "" {
		return errors.New("--subgraph needs FEEDLINE_SUBGRAPH_PREFIX or --subgraph-prefix")
	}
	return c.Prefix.Check()
}

func (c *schemaCmd) Run(e *env) (err error) {
	schema := e.Schema
	if c.Subgraph {
		if schema, err = c.Prefix.SDL(); err != nil {
			return err
		}
	}
	_, err = fmt.Fprint(e.Stdout, schema)
	return err
}

type tokenCmd struct {
	ExternalID string        `arg:"" optional:"" name:"external-id" help:"The user's id in the application. An unknown one becomes a new user at first use."`
	Service    bool          `help:"Print a service token instead."`
	ExpiresIn  time.Duration `default:"24h" help:"How long the token lasts."`
}

func (c *tokenCmd) Run(e *env) (err error) {
	switch {
	case c.Service == (c.ExternalID != ""):
		return errors.New("give either a user's external id or --service")
	case c.ExpiresIn <= 0:
		return errors.New("--expires-in must be more than zero")
	case !c.Service:
		if err := social.CheckExternalID(c.ExternalID); err != nil {
			return err
		}
	}
	secret := e.JWTSecret
	if secret == "" {
		if !e.private() {
			return errors.New("set FEEDLINE_JWT_SECRET, here and for the server, to sign tokens")
		}
		if secret, err = localstack.Secret(e.DataDir); err != nil {
			return err
		}
	}
	token, err := account.IssueToken(secret, c.ExternalID, c.ExpiresIn)
	if err == nil {
		_, err = fmt.Fprintln(e.Stdout, token)
	}
	return err
}

type checkCmd struct {
	Repair bool `help:"Recount wrong counts, mend the search and rank indexes, and discard wrong windows so that they are rebuilt."`
}

func (c *checkCmd) Run(ctx context.Context, e *env) error {
	return e.withApp(ctx, func(app *App) error {
		result, err := check.Checker{
			Store: app.Store, Redis: app.Redis, Windows: app.Windows, Feeds: app.Feeds, Repair: c.Repair,
			Report: func(difference string) { fmt.Fprintln(e.Stdout, difference) },
		}.Run(ctx)
		switch {
		case err != nil:
			return err
		case result.Differences == 0:
			fmt.Fprintf(e.Stdout, "No differences in the counts or in %d windows.\n", result.Windows)
		case c.Repair:
			fmt.Fprintf(e.Stdout, "Differences repaired: %d.\n", result.Differences)
		default:
			return fmt.Errorf("differences found: %d; feedline check --repair mends them", result.Differences)
		}
		return nil
	})
}
