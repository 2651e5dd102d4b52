package main

import (
	"context"
	"time"

	"github.com/graph-gophers/dataloader/v7"
	"github.com/jackc/pgx/v5"

	"github.com/feedline/feedline/bench/batched/model"
)

// Of waits from 0.1 to 16 ms and batches of 20 to 1,000, none gave clearly more pages a second than these.
const (
	batchWait = 4 * time.Millisecond
	batchSize = 200
)

type userLoader = dataloader.Loader[int64, *model.User]

// newUserLoader returns a loader for all requests to share, which is faster than one for each. It caches
// nothing, so it is never stale.
func (r *resolver) newUserLoader() *userLoader {
	return dataloader.NewBatchedLoader(r.users,
		dataloader.WithWait[int64, *model.User](batchWait),
		dataloader.WithBatchCapacity[int64, *model.User](batchSize),
		dataloader.WithInputCapacity[int64, *model.User](batchSize),
		dataloader.WithCache[int64, *model.User](&dataloader.NoCache[int64, *model.User]{}))
}

// users reads a batch of users in one statement.
func (r *resolver) users(ctx context.Context, keys []int64) []*dataloader.Result[*model.User] {
	found := make(map[int64]*model.User, len(keys))
	var row model.User
	// The batch serves other requests than the one that began it.
	rows, _ := r.db.Query(context.WithoutCancel(ctx), `SELECT id, name, avatar_url FROM users WHERE id = ANY ($1)`, keys)
	_, err := pgx.ForEachRow(rows, []any{&row.Key, &row.Name, &row.AvatarURL}, func() error {
		user := row
		user.ID = userID(user.Key)
		found[user.Key] = &user
		return nil
	})
	results := make([]*dataloader.Result[*model.User], len(keys))
	for i, key := range keys {
		results[i] = &dataloader.Result[*model.User]{Data: found[key], Error: err}
	}
	return results
}
