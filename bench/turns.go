package main

import (
	"context"
	"log"
	"time"

	"github.com/tidwall/gjson"

	"github.com/feedline/feedline/bench/load"
)

// warmUp is how long a load runs before it is measured: enough for caches, pools and V8's compiler.
const warmUp = 3 * time.Second

// enterLoad enters clients that keep sending some requests to a server. It first warms the server up with
// them. Each is sent at least once, because V8 compiles code by how often it has run.
func (s *site) enterLoad(ctx context.Context, name string, srv *server, requests []load.Request) *entrant {
	log.Print("warming up: ", name)
	l := &load.Load{Addr: srv.addr, Clients: s.Clients, Requests: requests}
	if must(l.For(ctx, min(warmUp, s.turn()))).Count < len(requests) {
		must(l.Once(ctx))
	}
	if srv.isFeedline() {
		srv.awaitRebuilds(ctx)
	}
	return s.enter(name, srv, func(ctx context.Context) load.Result { return must(l.For(ctx, s.turn())) })
}

// enterRequests is enterLoad for the site's Feedline, which must have been started.
func (s *site) enterRequests(ctx context.Context, name string, requests ...load.Request) *entrant {
	return s.enterLoad(ctx, name, s.feedline, requests)
}

// enterPage checks a server's replies to an operation, and then enters it for all the readers.
func (s *site) enterPage(ctx context.Context, name string, srv *server, operation load.Operation, check pageCheck) *entrant {
	s.checkReplies(ctx, srv, operation, check)
	return s.enterLoad(ctx, name, srv, s.asEach(s.readers, operation))
}

// enterWarmPage enters the plain first page of the feed, which other reads are compared with.
func (s *site) enterWarmPage(ctx context.Context, name string) *entrant {
	return s.enterPage(ctx, name, s.feedline, load.Operation{Query: pageQuery}, s.checkEntries)
}

// enterChecked sends the first of some requests and checks its reply, and then enters them.
func (s *site) enterChecked(ctx context.Context, name string, isRight func(gjson.Result) bool, requests ...load.Request) *entrant {
	body, took := s.feedline.ask(requests[0])
	if log.Printf("%s: the first request took %v", name, took); !isRight(gjson.ParseBytes(body)) {
		failf("%s: wrong reply: %.500s", name, body)
	}
	return s.enterRequests(ctx, name, requests...)
}

// repeated returns a turn that does as many steps as fit in its time.
func (b *bench) repeated(step turnFunc) turnFunc {
	return func(ctx context.Context) (total load.Result) {
		for end := time.Now().Add(b.turn()); time.Now().Before(end); {
			result := step(ctx)
			total.Count, total.Elapsed = total.Count+result.Count, total.Elapsed+result.Elapsed
			total.Latencies = append(total.Latencies, result.Latencies...)
		}
		return total
	}
}

// oneByOne repeats an operation for a turn, or at most limit times, with a gap after each.
func (b *bench) oneByOne(ctx context.Context, limit int, gap time.Duration, do func(n int) time.Duration) load.Result {
	var result load.Result
	for end := time.Now().Add(b.turn()); result.Count < limit && time.Now().Before(end); {
		result.Add(do(result.Count))
		sleep(ctx, gap)
	}
	return result
}

// sendOneByOne is oneByOne for requests to Feedline, which share one connection.
func (s *site) sendOneByOne(ctx context.Context, limit int, gap time.Duration, do func(*load.Client, int) time.Duration) load.Result {
	client := must(load.Dial(s.feedline.addr))
	defer client.Close()
	return s.oneByOne(ctx, limit, gap, func(n int) time.Duration { return do(client, n) })
}
