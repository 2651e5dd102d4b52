package post

import (
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// TopicIDs checks the argument topicIds of a post of some kind.
func TopicIDs(kind social.Kind, refs []social.Ref) ([]social.ID, error) {
	if err := social.CheckTopicCount("topicIds", kind, len(refs)); err != nil {
		return nil, err
	}
	return idsOf(refs, social.KindTopic)
}

// holdTopics holds off the deletion of the topics that a post has and is to have, and takes those that
// are gone out of both. It reports whether one that the post was to gain is gone.
func holdTopics(tx *postgres.Tx, has, wants *social.Body) (lost bool, err error) {
	all := slices.Concat(has.TopicIDs, wants.TopicIDs)
	held, err := tx.HoldTopics(all...)
	gone := without(all, held)
	lost = len(without(gone, has.TopicIDs)) > 0
	has.TopicIDs, wants.TopicIDs = without(has.TopicIDs, gone), without(wants.TopicIDs, gone)
	return lost, err
}

// requireTopics is holdTopics for a user's write, in which an unknown id is an error.
func requireTopics(tx *postgres.Tx, has, wants *social.Body) error {
	lost, err := holdTopics(tx, has, wants)
	if lost && err == nil {
		return social.NotFound(social.KindTopic)
	}
	return err
}

// moveBetweenTopics takes an edited post into the feeds of the topics that it has gained, and out of
// the lists of those that it has lost. Inboxes keep it, and the feed rule leaves it out.
func moveBetweenTopics(tx *postgres.Tx, post *social.Post, had []social.ID) (err error) {
	for _, topic := range slices.Sorted(slices.Values(slices.Concat(had, post.TopicIDs))) {
		switch before, now := slices.Contains(had, topic), slices.Contains(post.TopicIDs, topic); {
		case now && !before:
			err = tx.StartDelivery(social.DeliveryOf(post, topic, true))
		case before && !now:
			err = tx.RemoveFromOutbox(post.Entry(), topic)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
