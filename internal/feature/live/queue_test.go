package live

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/social"
)

// consume returns a channel of the queue's ids, which is closed at its end.
func consume(q *Queue[social.ID]) <-chan social.ID {
	ids := make(chan social.ID, 2*backlog)
	q.Consume(func(id social.ID) bool { ids <- id; return true }, func() { close(ids) })
	return ids
}

func TestQueueOfASubscriberWhoFallsBehindGivesWhatItHasAndEnds(t *testing.T) {
	var q Queue[social.ID]
	for id := range social.ID(backlog + 10) {
		q.offer(id)
	}
	var next social.ID
	for id := range consume(&q) {
		assert.Equal(t, next, id)
		next++
	}
	assert.EqualValues(t, backlog, next)
}

func TestQueueGathersRepeatsBetweenRounds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, start := &Queue[social.ID]{gather: gatherFor}, time.Now()
		ids := consume(q)
		q.offer(1)
		assert.EqualValues(t, 1, <-ids)
		assert.Zero(t, time.Since(start))

		for _, id := range []social.ID{1, 2, 1, 2} {
			q.offer(id)
		}
		q.close()
		assert.Equal(t, []social.ID{1, 2}, []social.ID{<-ids, <-ids})
		assert.Equal(t, gatherFor, time.Since(start))
		_, open := <-ids
		assert.False(t, open)
	})
}
