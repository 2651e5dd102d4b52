package httpapi

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/feedline/feedline/internal/social"
)

const (
	maxQueueWait = time.Second

	// A mutation may wait long for a row, and costs little meanwhile, so there are many more places for
	// mutations than slots for queries. The heaviest mutation takes a whole slot's worth of them.
	placesPerSlot = 16
	laneFraction  = 4 // of the places, for the mutations of one client or on one object
)

// slots sheds load: a request that finds no room soon is refused, not queued without end. Every request
// starts in a slot. One with a mutation then gives it up for a place, so that waiting writes never hold
// up reads, and also enters the lanes of its client and its object, so that they never hold up
// strangers' writes.
type slots struct {
	requests  chan struct{}
	mutations *semaphore.Weighted
	laneSize  int64

	mu    sync.Mutex
	lanes map[string]*lane
}

type lane struct {
	places *semaphore.Weighted
	users  int // inside or waiting
}

func newSlots(n int) *slots {
	places := int64(n) * placesPerSlot
	return &slots{
		requests:  make(chan struct{}, n),
		mutations: semaphore.NewWeighted(places),
		laneSize:  places / laneFraction,
		lanes:     map[string]*lane{},
	}
}

func (s *slots) enter(ctx context.Context) (leave func(), err error) {
	leave = func() { <-s.requests }
	select {
	case s.requests <- struct{}{}:
		return leave, nil
	default:
	}
	select {
	case s.requests <- struct{}{}:
		return leave, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(maxQueueWait):
		return nil, errOverloaded()
	}
}

// enterToWrite returns a leave that must be called even if it fails.
func (s *slots) enterToWrite(ctx context.Context, c *call, load workload) (leave func(), err error) {
	var keys []string // always in this order, so that no two requests wait for each other
	if !c.caller.Service {
		keys = append(keys, clientKey(c.caller, c.address))
	}
	if load.object != "" {
		keys = append(keys, "object:"+load.object)
	}
	wanted, n := append(s.join(keys), s.mutations), min(load.places(), s.laneSize)
	taken := 0
	leave = func() {
		for _, places := range wanted[:taken] {
			places.Release(n)
		}
		s.part(keys)
	}
	ctx, cancel := context.WithTimeout(ctx, maxQueueWait)
	defer cancel()
	for ; taken < len(wanted); taken++ {
		if !wanted[taken].TryAcquire(n) && wanted[taken].Acquire(ctx, n) != nil {
			return leave, errOverloaded()
		}
	}
	return leave, nil
}

// join returns the places of the lanes with these keys, which last until part.
func (s *slots) join(keys []string) (places []*semaphore.Weighted) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		if s.lanes[key] == nil {
			s.lanes[key] = &lane{places: semaphore.NewWeighted(s.laneSize)}
		}
		s.lanes[key].users++
		places = append(places, s.lanes[key].places)
	}
	return places
}

func (s *slots) part(keys []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		if s.lanes[key].users--; s.lanes[key].users == 0 {
			delete(s.lanes, key)
		}
	}
}

func errOverloaded() error {
	return social.Errorf(social.CodeUnavailable, "the server is overloaded and has not run this request; try again")
}
