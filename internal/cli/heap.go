package cli

import (
	"os"
	"runtime"
)

// spareHeapBytes is how much more garbage a server lets pile up than Go would.
const spareHeapBytes = 64 << 20

// collectGarbageLessOften holds until undo is called. Go collects garbage whenever its heap has doubled, which for a
// busy server with small caches is many times a second. An array that is never touched counts as part of the heap,
// and so puts the next collection off. An operator who has tuned the collector keeps their tuning.
func collectGarbageLessOften() (undo func()) {
	var ballast []byte
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, spareHeapBytes)
	}
	return func() { runtime.KeepAlive(ballast) }
}
