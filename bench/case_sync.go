package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/internal/feature/account"
)

const (
	syncBatch   = 50
	syncClients = 4
	syncTopics  = 100
)

// prepareSync times upsertPost in batches, for new posts and for unchanged ones, and publishBlog beside them.
func prepareSync(ctx context.Context, s *site) error {
	if err := s.startWarmFeedline(ctx); err != nil {
		return err
	}
	service, err := account.IssueToken(s.stack.JWTSecret, "", 24*time.Hour)
	if err != nil {
		return err
	}

	// Each client finishes the batch that it has taken, so between turns every batch below made is stored.
	var made, repeated, published atomic.Int64
	upsert := func(client *load.Client, batch int64, changed bool) (time.Duration, error) {
		body, took, err := client.Do(s.upsertBatch(service, int(batch)))
		if err == nil && bytes.Count(body, fmt.Append(nil, `"changed":`, changed)) != syncBatch {
			err = fmt.Errorf("changed should be %t for each post: %.500s", changed, body)
		}
		return took, err
	}
	fresh := s.enterPosting("upsertPost, new", syncBatch, func(client *load.Client) (time.Duration, error) {
		return upsert(client, made.Add(1)-1, true)
	})
	unchanged := s.enterPosting("upsertPost, repeated", syncBatch, func(client *load.Client) (time.Duration, error) {
		return upsert(client, repeated.Add(1)%made.Load(), false)
	})
	publishes := s.asEach(s.readers, load.Operation{Query: publishQuery})
	s.enterPosting("publishBlog", 1, func(client *load.Client) (time.Duration, error) {
		_, took, err := client.Do(publishes[published.Add(1)%int64(len(publishes))])
		return took, err
	})
	s.showRate("New posts a second", fresh)
	s.showRate("Repeated posts a second", unchanged)
	return nil
}

// enterPosting enters clients that keep calling send, which stores so many posts.
func (s *site) enterPosting(name string, posts int, send func(*load.Client) (time.Duration, error)) *entrant {
	return s.enter(name, s.feedline, func(ctx context.Context) (load.Result, error) { return s.postForATurn(ctx, posts, send) })
}

// upsertBatch returns the same request whenever it is given the same batch.
func (s *site) upsertBatch(token string, batch int) load.Request {
	var parameters, fields strings.Builder
	variables := map[string]any{}
	for i := range syncBatch {
		n := batch*syncBatch + i
		fmt.Fprintf(&parameters, "$p%d: UpsertPostInput! ", i)
		fmt.Fprintf(&fields, "p%d: upsertPost(input: $p%[1]d) { changed } ", i)
		variables[fmt.Sprint("p", i)] = map[string]any{
			"kind": "BLOG", "externalId": fmt.Sprint("synced-", n), "content": publishedText, "asOf": "2024-01-01T00:00:00Z",
			"authorExternalId": strconv.FormatInt(s.readers[n%len(s.readers)], 10),
			"topicExternalIds": []string{fmt.Sprint("topic-", n%syncTopics)},
		}
	}
	return load.NewRequest("/graphql", token, "mutation ("+parameters.String()+") { "+fields.String()+"}", variables)
}

// postForATurn has the clients send requests of so many posts each, and then waits for their fan-out.
func (s *site) postForATurn(ctx context.Context, posts int, send func(*load.Client) (time.Duration, error)) (load.Result, error) {
	var (
		result  load.Result
		mu      sync.Mutex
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
			own, err := s.oneByOne(ctx, math.MaxInt, 0, func(int) (time.Duration, error) { return send(client) })
			mu.Lock()
			defer mu.Unlock()
			result.Count, result.Latencies = result.Count+own.Count*posts, append(result.Latencies, own.Latencies...)
			return err
		})
	}
	if err := clients.Wait(); err != nil {
		return result, err
	}
	err := s.awaitDelivery(ctx)
	result.Elapsed = time.Since(start)
	return result, err
}
