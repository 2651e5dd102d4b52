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

// requireTopics holds off the deletion of the topics that a post has and is to have. It takes deleted ones
// out of both bodies, but returns NOT_FOUND for one that the post was to gain.
func requireTopics(tx *postgres.Tx, has, wants *social.Body) error {
	held, err := tx.HoldTopics(slices.Concat(has.TopicIDs, wants.TopicIDs)...)
	if err != nil {
		return err
	}
	if gained := without(wants.TopicIDs, has.TopicIDs); len(among(gained, held)) < len(gained) {
		return social.NotFound(social.KindTopic)
	}
	has.TopicIDs, wants.TopicIDs = among(has.TopicIDs, held), among(wants.TopicIDs, held)
	return nil
}

// among returns those of ids that are in a set, in order, or nil.
func among(ids []social.ID, set map[social.ID]bool) (left []social.ID) {
	for _, id := range ids {
		if set[id] {
			left = append(left, id)
		}
	}
	return left
}
