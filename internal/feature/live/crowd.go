package live

import "time"

// A crowd gets crowdStep more goroutines after each crowdInterval in which it has made little progress, so that
// subscribers who are slow to take an event do not hold up the others.
const (
	crowdStep     = 64
	crowdInterval = 5 * time.Millisecond
)

// runRounds runs the rounds of a crowd of subscribers, and returns once all have begun. A round sends what one Queue
// holds. The rounds share a few goroutines, because one for each would spend much memory and time on its stack.
func runRounds(rounds []func()) {
	waiting := make(chan func(), len(rounds))
	for _, round := range rounds {
		waiting <- round
	}
	close(waiting)
	work := func() {
		for round := range waiting {
			round()
		}
	}
	for before := len(waiting); len(waiting) > 0; time.Sleep(crowdInterval) {
		left := len(waiting)
		if begun := before - left; begun <= crowdStep { // The goroutines so far, if there are any, may all be stuck.
			for range min(left, crowdStep) {
				go work()
			}
		}
		before = left
	}
}
