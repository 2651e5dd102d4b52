package cli

import (
	"context"
	"os"
	"runtime"
)

// gqlgen allocates for every field of a reply, and starts a goroutine for every element of a list.
// Go's defaults suit neither, and it has no setting for either remedy below. Both only add weight to
// what the runtime measures, so at worst they do nothing.
const (
	// The collector runs when the heap has doubled, which for a small heap is many times a second.
	// This block is never touched, so it takes no memory itself, but it lets that much more be allocated.
	heapBallast = 64 << 20

	// A goroutine starts with the average stack of those alive at the last collection. Raising that
	// spares each list element from copying its stack as it grows.
	stackBallasts = 512
	stackBallast  = 6 << 10
)

// tuneRuntime holds the ballasts until release is called. An operator who sets GOGC or GOMEMLIMIT keeps
// the collector to themselves.
func tuneRuntime() (release func()) {
	ctx, release := context.WithCancel(context.Background())
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		block := make([]byte, heapBallast)
		context.AfterFunc(ctx, func() { runtime.KeepAlive(block) })
	}
	for i := range stackBallasts {
		go holdStack(ctx, i)
	}
	return release
}

//go:noinline
func holdStack(ctx context.Context, i int) byte {
	var frame [stackBallast]byte
	<-ctx.Done()
	return frame[i] // An index that the compiler cannot know keeps the frame there.
}
