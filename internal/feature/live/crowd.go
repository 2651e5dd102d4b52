package live

import "time"

// Of a crowd's rounds, at least crowdStep begin in each crowdInterval, however many subscribers are slow to take an event.
const (
	crowdStep     = 64
	crowdInterval = 5 * time.Millisecond
)

// runRounds runs the rounds of a crowd of subscribers, and returns once all have begun. They share a few goroutines,
// because a goroutine for each would take much memory, and spend much of its time on growing its stack.
func runRounds(rounds []func()) {
	waiting := make(chan func(), len(rounds))
	for _, round := range rounds {
		waiting <- round
	}
	close(waiting)
	for before := len(waiting); len(waiting) > 0; time.Sleep(crowdInterval) {
		left := len(waiting)
		more := max(0, min(left, crowdStep-(before-left)))
		for range more {
			go func() {
				for round := range waiting {
					round()
				}
			}()
		}
		before = left - more
	}
}
