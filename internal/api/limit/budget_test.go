package limit

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const mebibyte = 1 << 20

// sendTo fills the budget with one reply, and sends it to a client that takes a chunk at each pause.
func sendTo(t *testing.T, b *Budget, pause time.Duration) (sent <-chan error) {
	share := b.ForRequest()
	require.NoError(t, share.Grow(t.Context(), mebibyte))
	client, w := io.Pipe()
	done := make(chan error, 1)
	go func() {
		defer share.Release()
		defer w.Close()
		done <- share.Send(w, [][]byte{make([]byte, mebibyte)}, func() { _ = w.Close() })
	}()
	go func() {
		for err := error(nil); err == nil; _, err = client.Read(make([]byte, chunkBytes)) {
			time.Sleep(pause)
		}
	}()
	return done
}

func TestWhoKeepsTheirShare(t *testing.T) {
	for name, c := range map[string]struct {
		pause           time.Duration
		wanted, dropped bool
	}{
		"a slow client":                            {stalledAfter / 2, true, false},
		"a stalled client whose room is wanted":    {2 * stalledAfter, true, true},
		"a stalled client that is in no one's way": {2 * stalledAfter, false, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			b := newBudget(mebibyte, 1)
			sent := sendTo(t, b, c.pause)
			if c.wanted {
				next := b.ForRequest()
				require.NoError(t, next.Grow(t.Context(), mebibyte), name)
				assert.EqualValues(t, mebibyte, b.Used(), name)
				next.Release()
			}
			assert.Equal(t, c.dropped, <-sent != nil, name)
			time.Sleep(time.Minute)
			assert.Zero(t, b.Used(), name)
		})
	}
}

func TestWhoWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget(2*mebibyte, 1)
		first, second := b.ForRequest(), b.ForRequest()
		require.NoError(t, first.Grow(t.Context(), 3*mebibyte), "a reply larger than the budget has it alone")
		first.Release()
		require.NoError(t, first.Grow(t.Context(), mebibyte))
		require.NoError(t, second.Grow(t.Context(), mebibyte))

		ctx, cancel := context.WithCancel(t.Context())
		waited := make(chan error, 2)
		go func() { waited <- b.ForRequest().Grow(ctx, mebibyte) }()
		go func() { waited <- b.ForEvent().Grow(ctx, mebibyte) }()
		synctest.Wait()
		assert.Empty(t, waited)
		assert.NoError(t, b.ForRequest().Grow(ctx, SmallReply))
		assert.ErrorIs(t, b.ForRequest().Grow(ctx, mebibyte), ErrFull, "too many wait")
		cancel()
		assert.ErrorIs(t, <-waited, ErrFull)
		assert.ErrorIs(t, <-waited, ErrFull)
		assert.ErrorIs(t, first.Grow(t.Context(), 2*mebibyte), ErrFull, "one that holds a share must not wait")
	})
}

func TestOneShareAtATimeOverdraws(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget(2*mebibyte, 1)
		first, second := &Share{budget: b, mayOverdraw: true}, &Share{budget: b, mayOverdraw: true}
		require.NoError(t, first.Grow(t.Context(), mebibyte))
		require.NoError(t, second.Grow(t.Context(), mebibyte))
		require.NoError(t, first.Grow(t.Context(), 2*mebibyte))

		waited := make(chan error, 1)
		go func() { waited <- second.Grow(t.Context(), 2*mebibyte) }()
		synctest.Wait()
		require.NoError(t, first.Grow(t.Context(), 3*mebibyte))
		assert.Empty(t, waited)
		first.Release()
		assert.NoError(t, <-waited)
		assert.EqualValues(t, 2*mebibyte, b.Used())
	})
}
