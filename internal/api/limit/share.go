package limit

import (
	"context"
	"io"
	"slices"
	"time"
)

const chunkBytes = 64 << 10

// Share is one request's part of a budget. One goroutine uses it at a time.
type Share struct {
	budget      *Budget
	waitCount   int  // 1 if it counts towards the budget's maxWaiting, and otherwise 0
	mayOverdraw bool // see Grow
	held        int64
	progressed  time.Time // when the client last took a chunk; guarded by budget.mu
}

// Grow makes the share cover size bytes. It waits for room until ctx ends, and then returns ErrFull. A share
// that is larger than the whole budget waits until it is the only one.
//
// Shares that already hold some room could all wait for each other. So they fail at once, unless they have
// mayOverdraw. Of those, one at a time goes past the budget's size, and the others wait for it to finish.
func (s *Share) Grow(ctx context.Context, size int64) error {
	if size <= s.held+SmallReply {
		return nil
	}
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	for others := b.used - s.held; others > 0 && others+size > b.size; others = b.used - s.held {
		if s.held > 0 && s.mayOverdraw && (b.overdrawn == nil || b.overdrawn == s) {
			b.overdrawn = s
			break
		}
		b.dropStalled()
		if (s.held > 0 && !s.mayOverdraw) || s.waitCount > b.maxWaiting-b.waiting || ctx.Err() != nil {
			return ErrFull
		}
		b.wait(ctx, s.waitCount)
	}
	b.used, s.held = b.used-s.held+size, size
	return nil
}

// Send writes the parts of the reply to w. If the client stalls while another reply needs the room,
// drop is called. It must make the write fail, and must not block.
func (s *Share) Send(w io.Writer, parts [][]byte, drop func()) error {
	b := s.budget
	if s.held > 0 {
		b.mu.Lock()
		b.sending[s], s.progressed = drop, time.Now()
		b.mu.Unlock()
		defer func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			delete(b.sending, s)
		}()
	}
	for _, part := range parts {
		for chunk := range slices.Chunk(part, chunkBytes) {
			if _, err := w.Write(chunk); err != nil {
				return err
			}
			b.mu.Lock()
			s.progressed = time.Now()
			b.mu.Unlock()
		}
	}
	return nil
}

// Release empties the share.
func (s *Share) Release() {
	if s.held == 0 {
		return
	}
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.used, s.held = b.used-s.held, 0
	if b.overdrawn == s {
		b.overdrawn = nil
	}
	close(b.freed)
	b.freed = make(chan struct{})
}
