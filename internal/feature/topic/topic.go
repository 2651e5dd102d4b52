// Package topic keeps the application's topics: things that users follow and post about.
package topic

import (
	"cmp"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Remove deletes a topic. Its posts stay.
func Remove(tx *postgres.Tx, ref social.Ref) error {
	topics, err := tx.LockTopics(ref.ID)
	topic := topics[ref.ID]
	if topic == nil {
		return cmp.Or[error](err, social.NotFound(social.KindTopic))
	}
	return tx.DeleteTopic(topic)
}
