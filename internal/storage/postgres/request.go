package postgres

import "github.com/feedline/feedline/internal/social"

// ChangeRequests adds follow requests that do not exist, removes some that do, and counts that. Both
// users of each must be locked.
func (t *Tx) ChangeRequests(added, removed []social.Pair) error {
	counts := countChanges{}
	for _, change := range []struct {
		pairs []social.Pair
		delta int
		query string
	}{
		{added, 1, `INSERT INTO follow_requests (follower_id, target_id) SELECT a, b FROM ` + pairsSQL},
		{removed, -1, deletePairsSQL("follow_requests", "follower_id", "target_id")},
	} {
		if len(change.pairs) == 0 {
			continue
		}
		if err := t.exec(change.query, pairArgs(change.pairs)); err != nil {
			return err
		}
		for _, pair := range change.pairs {
			counts.add(sentRequestCounter, pair.User, change.delta)
			counts.add(receivedRequestCounter, pair.Object, change.delta)
		}
	}
	return t.changeCounts(counts)
}
