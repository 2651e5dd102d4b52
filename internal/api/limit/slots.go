package limit

import (
	"context"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/feedline/feedline/internal/social"
)

const (
	maxQueueWait = time.Second
	maxRest      = 100 * time.Millisecond // after a read that gives way to others

	// A mutation may wait long for a row, and uses little while it waits. So a process has many more
	// places for mutations than slots for queries. The heaviest mutation takes placesPerSlot places.
	placesPerSlot = 16
	// A quota holds one in quotaFraction of all the places.
	quotaFraction = 4
)

// Slots limits how many requests run at once. A request that finds no room within maxQueueWait is
// refused with UNAVAILABLE.
//
// Every request starts in a slot. If it has a mutation, it then exchanges the slot for a place, so that
// writes that wait never hold up reads. A mutation also counts towards two quotas: that of its client, and that
// of the object that it changes. A quota has only some of the places, so that neither one client nor one
// locked row can hold up other people's writes.
type Slots struct {
	requests  chan struct{}
	behind    chan struct{} // the turns of reads that give way to others
	mutations *semaphore.Weighted
	quotaSize int64

	mu     sync.Mutex
	quotas map[string]*quota
}

type quota struct {
	places *semaphore.Weighted
	users  int // requests that count towards the quota or wait for it
}

func newSlots(n int) *Slots {
	places := int64(n) * placesPerSlot
	return &Slots{
		requests:  make(chan struct{}, n),
		behind:    make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2)),
		mutations: semaphore.NewWeighted(places),
		quotaSize: places / quotaFraction,
		quotas:    map[string]*quota{},
	}
}

// Enter takes a slot, which leave gives back.
func (s *Slots) Enter(ctx context.Context) (leave func(), err error) {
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

// EnterBehindOthers takes a turn for a read that nobody is waiting for, such as one of a digest. Those come by
// the thousand and are mostly cold, so only a few run at once, and while other requests are running each
// turn is followed by a rest. leave must be called even after an error.
func (s *Slots) EnterBehindOthers(ctx context.Context) (leave func(), err error) {
	select {
	case s.behind <- struct{}{}:
	case <-ctx.Done():
		return func() {}, errOverloaded()
	}
	start := time.Now()
	return func() {
		rest := min(time.Since(start), maxRest) * time.Duration(min(len(s.requests), 1))
		time.AfterFunc(rest, func() { <-s.behind })
	}, nil
}

// EnterToWrite takes the places for a request with a mutation. leave must be called even after an error.
func (s *Slots) EnterToWrite(ctx context.Context, client Client, load Workload) (leave func(), err error) {
	var keys []string // always in this order, so that no two requests wait for each other
	if !client.Caller.Service {
		keys = append(keys, client.key())
	}
	if load.object != "" {
		keys = append(keys, "object:"+load.object)
	}
	wanted, n := append(s.joinQuotas(keys), s.mutations), min(load.places(), s.quotaSize)
	taken := 0
	leave = func() {
		for _, places := range wanted[:taken] {
			places.Release(n)
		}
		s.leaveQuotas(keys)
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

// joinQuotas returns the places of the quotas with these keys. The quotas exist at least until leaveQuotas.
func (s *Slots) joinQuotas(keys []string) (places []*semaphore.Weighted) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		if s.quotas[key] == nil {
			s.quotas[key] = &quota{places: semaphore.NewWeighted(s.quotaSize)}
		}
		s.quotas[key].users++
		places = append(places, s.quotas[key].places)
	}
	return places
}

func (s *Slots) leaveQuotas(keys []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		if s.quotas[key].users--; s.quotas[key].users == 0 {
			delete(s.quotas, key)
		}
	}
}

func errOverloaded() error {
	return social.Errorf(social.CodeUnavailable, "the server is overloaded and has not run this request; try again")
}
