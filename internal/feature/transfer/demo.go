package transfer

import (
	"context"
	"errors"
	"time"

	"github.com/feedline/feedline/internal/feature/transfer/demo"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/bulk"
)

// The account that anyone may use in the demo community.
const (
	DemoHandle   = demo.Handle
	DemoPassword = "feedline-demo"
)

// LoadDemo loads a small generated community in one transaction, unless the database has users.
// passwordHash is the hash of DemoPassword.
func LoadDemo(ctx context.Context, store *postgres.Store, passwordHash string) (loaded bool, err error) {
	restore, err := bulk.BeginRestore(ctx, store)
	if errors.Is(err, bulk.ErrHasUsers) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer restore.Close(ctx)
	rankings, err := store.Discovery.Rankings(ctx)
	if err != nil {
		return false, err
	}
	for _, table := range demo.Generate(time.Now(), passwordHash, store.Reactions().Names) {
		if table.Name == "rankings" && len(rankings) > 0 { // The demo leaves a team's own rankings as they are.
			continue
		}
		rows := table.Rows
		_, err := restore.Copy(ctx, table.Name, table.Columns, func() (row []any, _ error) {
			if len(rows) > 0 {
				row, rows = rows[0], rows[1:]
			}
			return row, nil
		})
		if err != nil {
			return false, err
		}
	}
	err = restore.Commit(ctx, 0)
	return err == nil, err
}

// DemoExternalID returns the external id of the demo account.
func DemoExternalID() string { return demo.ExternalID(DemoHandle) }

// HasDemo reports whether the demo community's own account is there, and not merely its handle.
func HasDemo(ctx context.Context, store *postgres.Store) (bool, error) {
	return bulk.HasPasswordUser(ctx, store, DemoExternalID(), DemoHandle)
}
