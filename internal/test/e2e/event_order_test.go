package e2e

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestPollersGetEachCommittedEventOnceInOneOrder(t *testing.T) {
	t.Parallel()
	storage := apptest.NewStorage(t)
	storage.Exec(t, `ALTER DATABASE `+storage.DB.Config().ConnConfig.Database+` SET default_transaction_isolation = 'repeatable read'`)
	s := storage.Start(t)
	doomed := s.Spawn(t, "serve")
	liked := s.User("author").Blog("text")

	// Both record before the writers do. One commits long after them, and the other never.
	open := func(subject string) func(string) {
		conn, err := s.DB.Acquire(t.Context())
		require.NoError(t, err)
		t.Cleanup(conn.Release)
		run := func(sql string) {
			_, err := conn.Exec(t.Context(), sql)
			require.NoError(t, err)
		}
		run(`BEGIN; INSERT INTO unnumbered_events (kind, by_service, subject) VALUES ('POST_EDITED', false, '` + subject + `')`)
		return run
	}
	late, never := open("blog_900001"), open("blog_900002")

	var wg sync.WaitGroup
	var stop atomic.Bool
	end := func() { stop.Store(true); wg.Wait() }
	defer end()
	for i := range 8 {
		writer := s.User(fmt.Sprint("writer", i)).On([]apptest.Endpoint{s.Endpoint, doomed.Endpoint}[i%2])
		wg.Go(func() {
			for !stop.Load() {
				for _, query := range []string{apptest.ActQuery("like"), apptest.BlogQuery, apptest.ActQuery("unlike")} {
					if _, err := writer.Try(query, vars{"id": liked, "text": "text"}); err != nil {
						return // Its server has been killed.
					}
				}
			}
		})
	}
	// This one makes the doomed process number events until its end.
	wg.Go(func() {
		for service := doomed.Service(); !stop.Load(); {
			if _, err := service.Try(`{ events(first: 1) { nextCursor } }`); err != nil {
				return
			}
		}
	})

	p := &poller{service: s.Service()}
	var seen []gjson.Result
	await := func(n int) {
		apptest.Eventually(t, "more events have come", func() bool {
			seen = append(seen, p.poll()...)
			return len(seen) >= n
		})
	}
	await(300)
	doomed.Kill()
	await(len(seen) + 100)
	late("COMMIT")
	never("ROLLBACK")
	await(len(seen) + 50)
	end()
	s.Stop()
	p.service = s.Start(t, "--no-workers").Service()
	seen = append(seen, p.poll()...)

	ids, subjects, likes := []string{}, map[string][]string{}, map[string]bool{}
	for _, e := range seen {
		kind, actor := e.Get("kind").String(), e.Get("actor.id").String()
		ids, subjects[kind] = append(ids, e.Get("id").String()), append(subjects[kind], e.Get("subject.id").String())
		if kind == "LIKED" || kind == "UNLIKED" {
			require.Equal(t, kind == "UNLIKED", likes[actor], "a user's likes and unlikes take turns")
			likes[actor] = kind == "LIKED"
		}
	}
	assert.ElementsMatch(t, s.Column(t, `SELECT 'blog_' || id FROM posts`), subjects["POST_CREATED"])
	assert.Equal(t, s.Count(t, "likes"), len(subjects["LIKED"])-len(subjects["UNLIKED"]))
	assert.Equal(t, []string{"blog_900001"}, subjects["POST_EDITED"])
	var again []string
	for _, e := range (&poller{service: p.service}).poll() {
		again = append(again, e.Get("id").String())
	}
	assert.Equal(t, ids, again)
}
