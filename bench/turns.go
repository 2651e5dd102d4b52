package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
	"github.com/feedline/feedline/internal/base/pace"
)

// warmUp is how long a load runs before it is measured: enough for caches, pools and V8's compiler.
const warmUp = 3 * time.Second

// enterLoad enters clients that keep sending some requests to a server. It first warms the server up with
// them. Each is sent at least once, because V8 compiles code by how often it has run.
func (s *site) enterLoad(ctx context.Context, name string, srv *server, requests []load.Request) (*entrant, error) {
	log.Print("warming up: ", name)
	l := &load.Load{Addr: srv.addr, Clients: s.Clients, Requests: requests}
	result, err := l.For(ctx, min(warmUp, s.turn()))
	if err == nil && result.Count < len(requests) {
		_, err = l.Once(ctx)
	}
	if err == nil && srv.isFeedline() {
		err = srv.awaitRebuilds(ctx)
	}
	return s.enter(name, srv, func(ctx context.Context) (load.Result, error) { return l.For(ctx, s.turn()) }), err
}

// enterRequests is enterLoad for the site's Feedline, which must have been started.
func (s *site) enterRequests(ctx context.Context, name string, requests ...load.Request) (*entrant, error) {
	return s.enterLoad(ctx, name, s.feedline, requests)
}

// enterPage checks a server's replies to an operation, and then enters it for all the readers.
func (s *site) enterPage(ctx context.Context, name string, srv *server, operation load.Operation, check pageCheck) (*entrant, error) {
	if _, err := s.checkReplies(ctx, srv, operation, check); err != nil {
		return nil, err
	}
	return s.enterLoad(ctx, name, srv, s.asEach(s.readers, operation))
}

// enterWarmPage enters the plain first page of the feed, which other reads are compared with.
func (s *site) enterWarmPage(ctx context.Context, name string) (*entrant, error) {
	return s.enterPage(ctx, name, s.feedline, load.Operation{Query: pageQuery}, s.checkEntries)
}

// enterChecked sends the first of some requests and checks its reply, and then enters them.
func (s *site) enterChecked(ctx context.Context, name string, isRight func(gjson.Result) bool, requests ...load.Request) (*entrant, error) {
	body, took, err := s.feedline.ask(requests[0])
	if err != nil {
		return nil, err
	}
	if log.Printf("%s: the first request took %v", name, took); !isRight(gjson.ParseBytes(body)) {
		return nil, fmt.Errorf("%s: wrong reply: %.500s", name, body)
	}
	return s.enterRequests(ctx, name, requests...)
}

// repeated returns a turn that does as many steps as fit in its time.
func (b *bench) repeated(step turnFunc) turnFunc {
	return func(ctx context.Context) (total load.Result, err error) {
		for end := time.Now().Add(b.turn()); err == nil && time.Now().Before(end); {
			var result load.Result
			result, err = step(ctx)
			total.Count, total.Elapsed = total.Count+result.Count, total.Elapsed+result.Elapsed
			total.Latencies = append(total.Latencies, result.Latencies...)
		}
		return total, err
	}
}

// oneByOne repeats an operation for a turn, or at most limit times, with a gap after each.
func (b *bench) oneByOne(ctx context.Context, limit int, gap time.Duration, do func(n int) (time.Duration, error)) (load.Result, error) {
	var result load.Result
	for end := time.Now().Add(b.turn()); result.Count < limit && time.Now().Before(end); {
		took, err := do(result.Count)
		if err == nil && !pace.Sleep(ctx, gap) {
			err = ctx.Err()
		}
		if err != nil {
			return result, err
		}
		result.Add(took)
	}
	return result, nil
}

// sendOneByOne is oneByOne for requests to Feedline, which share one connection.
func (s *site) sendOneByOne(ctx context.Context, limit int, gap time.Duration, send func(*load.Client, int) (time.Duration, error)) (load.Result, error) {
	client, err := load.Dial(s.feedline.addr)
	if err != nil {
		return load.Result{}, err
	}
	defer client.Close()
	return s.oneByOne(ctx, limit, gap, func(n int) (time.Duration, error) { return send(client, n) })
}
