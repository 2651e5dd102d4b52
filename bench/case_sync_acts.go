package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
)

// syncWaves is how many waves of acts are dealt for each second of a turn. It is more than a turn can send.
const syncWaves = 8

func prepareSyncFollows(ctx context.Context, s *site) error {
	return s.prepareSyncActs(ctx, following(), "setFollow", "target")
}

func prepareSyncLikes(ctx context.Context, s *site) error {
	return s.prepareSyncActs(ctx, liking(), "setLike", "post")
}

// prepareSyncActs times follows or likes from a backend, until their notifications have been made.
// targetArgument is what their own mutation calls the target.
func (s *site) prepareSyncActs(ctx context.Context, kind actKind, mutation, targetArgument string) error {
	acts, err := s.newActs(ctx, kind)
	if err != nil {
		return err
	}
	// Users have their id as their external id, and this gives posts the same.
	targets := collect.Map(acts.targets, func(t actTarget) int64 { return t.ID })
	if _, err := s.db.Exec(ctx, `UPDATE posts SET import_key = 'id:' || id WHERE id = ANY ($1)`, targets); err != nil {
		return err
	}
	if err := execAll(ctx, s.db, `VACUUM ANALYZE posts`); err != nil {
		return err
	}
	left, err := acts.deal(ctx, acts.spread, s.Rounds*s.Seconds*syncWaves)
	if err != nil {
		return err
	}
	if err := s.startFeedline(ctx); err != nil {
		return err
	}
	writeOf := func(a act) backendWrite {
		targetKind, targetID, _ := strings.Cut(a.target.PublicID, "_")
		user, target := strconv.FormatInt(a.user, 10), object{targetKind: targetID}
		return backendWrite{
			change: object{"relation": object{
				"kind": strings.ToUpper(kind.name), "userExternalId": user, "target": target, "on": true, "asOf": "2024-01-01T00:00:00Z",
			}},
			arguments: object{"userExternalId": user, targetArgument: target, "on": true},
		}
	}
	return s.enterBackend(backendWrites{
		plural: kind.name + "s", mutation: mutation,
		types: map[string]string{"userExternalId": "String!", targetArgument: "Reference!", "on": "Boolean!"},
		next: func(n int) []backendWrite {
			taken := left[:min(n, len(left))]
			left = left[len(taken):]
			return collect.Map(taken, writeOf)
		},
	})
}
