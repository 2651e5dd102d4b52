package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/account"
)

const (
	syncClients = 4
	syncTopics  = 100
	// A request has so many changes through sync, and so many aliased mutations otherwise.
	changesPerSync, mutationsPerRequest = 1_000, 50
)

type object = map[string]any

// backendWrite is one write, in both of the ways that a backend can send it.
type backendWrite struct {
	change    object // for sync
	arguments object // for its own mutation
}

// backendWrites describes a kind of write.
type backendWrites struct {
	plural   string
	mutation string
	types    map[string]string          // of the mutation's arguments
	next     func(n int) []backendWrite // returns up to n writes, each of which changes something
}

// prepareSync times new posts from a backend, until their fan-out has ended.
func prepareSync(ctx context.Context, s *site) {
	s.startWarmFeedline(ctx)
	made := 0
	s.enterBackend(backendWrites{
		plural: "New posts", mutation: "upsertPost", types: map[string]string{"input": "UpsertPostInput!"},
		next: func(n int) (writes []backendWrite) {
			for range n {
				made++
				post := object{
					"kind": "BLOG", "externalId": fmt.Sprint("synced-", made), "content": publishedText, "asOf": "2024-01-01T00:00:00Z",
					"authorExternalId": strconv.FormatInt(s.readers[made%len(s.readers)], 10),
					"topicExternalIds": []string{fmt.Sprint("topic-", made%syncTopics)},
				}
				writes = append(writes, backendWrite{change: object{"post": post}, arguments: object{"input": post}})
			}
			return writes
		},
	})
}

// enterBackend enters the writes through their own mutation, and through sync.
func (s *site) enterBackend(writes backendWrites) {
	token := must(account.IssueToken(s.stack.JWTSecret, "", 24*time.Hour))
	enter := func(name string, size int, request func([]backendWrite) load.Request) *entrant {
		return s.enter(name, s.feedline, func(ctx context.Context) load.Result {
			return s.sendForATurn(ctx, func() []backendWrite { return writes.next(size) }, request)
		})
	}
	single := enter(writes.mutation, mutationsPerRequest, func(some []backendWrite) load.Request { return writes.aliased(token, some) })
	if s.build.isOther {
		return
	}
	batched := enter("sync", changesPerSync, func(some []backendWrite) load.Request {
		return load.NewRequest("/graphql", token, `mutation ($changes: [Change!]!) { sync(changes: $changes) { changed error { message } } }`,
			object{"changes": collect.Map(some, func(w backendWrite) object { return w.change })})
	})
	s.showRate(writes.plural+" a second through `sync`", batched)
	s.showRate(writes.plural+" a second through `"+writes.mutation+"`", single)
}

// aliased returns one request with a mutation for each write.
func (w backendWrites) aliased(token string, writes []backendWrite) load.Request {
	var parameters, fields strings.Builder
	variables := object{}
	for i, write := range writes {
		fmt.Fprintf(&fields, "w%d: %s(", i, w.mutation)
		for _, name := range slices.Sorted(maps.Keys(w.types)) {
			variable := fmt.Sprint(name, i)
			fmt.Fprintf(&parameters, "$%s: %s ", variable, w.types[name])
			fmt.Fprintf(&fields, "%s: $%s ", name, variable)
			variables[variable] = write.arguments[name]
		}
		fields.WriteString(") { changed } ")
	}
	return load.NewRequest("/graphql", token, "mutation ("+parameters.String()+") { "+fields.String()+"}", variables)
}

// sendForATurn has the clients send writes until the turn or the writes end, and then waits for the jobs that they caused.
func (s *site) sendForATurn(ctx context.Context, next func() []backendWrite, request func([]backendWrite) load.Request) load.Result {
	var (
		result  load.Result
		mu      sync.Mutex // guards result and next
		clients errgroup.Group
	)
	start := time.Now()
	for range syncClients {
		clients.Go(func() error {
			client, err := load.Dial(s.feedline.addr)
			if err != nil {
				return err
			}
			defer client.Close()
			for time.Since(start) < s.turn() {
				mu.Lock()
				writes := next()
				mu.Unlock()
				if len(writes) == 0 {
					break
				}
				body, took, err := client.Do(request(writes))
				if err != nil {
					return err
				}
				if bytes.Count(body, []byte(`"changed":true`)) != len(writes) {
					return fmt.Errorf("every write should have changed something: %.500s", body[max(0, bytes.Index(body, []byte(`"changed":false`))):])
				}
				mu.Lock()
				result.Count, result.Latencies = result.Count+len(writes), append(result.Latencies, took)
				mu.Unlock()
			}
			return nil
		})
	}
	failOn(clients.Wait())
	s.awaitJobs(ctx)
	result.Elapsed = time.Since(start)
	return result
}

// awaitJobs returns once every fan-out has ended and every notification has been made.
func (s *site) awaitJobs(ctx context.Context) {
	s.awaitSQL(ctx, "the jobs to end", `SELECT NOT EXISTS (SELECT FROM river_job WHERE state IN ('available', 'running', 'retryable'))`)
}

// syncWaves is how many waves of acts are dealt for each second of a turn. It is more than a turn can send.
const syncWaves = 8

func prepareSyncFollows(ctx context.Context, s *site) {
	s.prepareSyncActs(ctx, following(), "setFollow", "target")
}

func prepareSyncLikes(ctx context.Context, s *site) {
	s.prepareSyncActs(ctx, liking(), "setLike", "post")
}

// prepareSyncActs times follows or likes from a backend, until their notifications have been made.
// targetArgument is what their own mutation calls the target.
func (s *site) prepareSyncActs(ctx context.Context, kind actKind, mutation, targetArgument string) {
	acts := s.newActs(ctx, kind)
	// Users have their id as their external id, and this gives posts the same.
	targets := collect.Map(acts.targets, func(t actTarget) int64 { return t.ID })
	must(s.db.Exec(ctx, `UPDATE posts SET import_key = 'id:' || id WHERE id = ANY ($1)`, targets))
	execAll(ctx, s.db, `VACUUM ANALYZE posts`)
	left := acts.deal(ctx, acts.spread, s.Rounds*s.Seconds*syncWaves)
	s.startFeedline(ctx)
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
	s.enterBackend(backendWrites{
		plural: kind.name + "s", mutation: mutation,
		types: map[string]string{"userExternalId": "String!", targetArgument: "Reference!", "on": "Boolean!"},
		next: func(n int) []backendWrite {
			taken := left[:min(n, len(left))]
			left = left[len(taken):]
			return collect.Map(taken, writeOf)
		},
	})
}
