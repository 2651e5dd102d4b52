package topic

import (
	"cmp"
	"reflect"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Upsert is a backend's change to a topic.
type Upsert struct {
	Topic   social.Reference // by its external id
	Edit    social.DetailsEdit
	Restore bool // make a new topic if this one has been deleted
	AsOf    *social.Millis
}

// SyncTopics creates or updates different topics.
func SyncTopics(b *external.Batch, upserts []Upsert) ([]external.Result, error) {
	results := make([]external.Result, len(upserts))
	topics, err := lockOrCreate(b, upserts, results)
	if err != nil {
		return nil, err
	}
	times := map[social.ID]*social.Millis{}
	for i, topic := range topics {
		if topic != nil {
			times[topic.ID] = upserts[i].AsOf
		}
	}
	outdated, err := b.AdvanceAsOf(postgres.TopicAsOf, times)
	if err != nil {
		return nil, err
	}
	var updated []*social.Topic
	for i, topic := range topics {
		if topic == nil || outdated[topic.ID] {
			continue
		}
		before := topic.Details
		upserts[i].Edit.Apply(&topic.Details)
		if results[i].Value = b.ID(upserts[i].Topic) == 0; !reflect.DeepEqual(topic.Details, before) {
			results[i].Value, updated = true, append(updated, topic)
		}
	}
	return results, b.UpdateTopics(updated)
}

// lockOrCreate returns the topic of each change. For a change that it refuses it returns nil, and puts the reason in results.
func lockOrCreate(b *external.Batch, upserts []Upsert, results []external.Result) ([]*social.Topic, error) {
	ids := b.IDs(collect.Map(upserts, func(u Upsert) social.Reference { return u.Topic }))
	stored, err := b.LockTopics(ids...)
	if err != nil || len(stored) < len(ids) {
		return nil, cmp.Or(err, postgres.ErrRaced)
	}
	topics := make([]*social.Topic, len(upserts))
	fresh := map[bool][]*social.Topic{} // by whether they may have been deleted
	for i, u := range upserts {
		topic := &social.Topic{ExternalID: u.Topic.ExternalID}
		u.Edit.Apply(&topic.Details)
		if results[i].Err = cmp.Or(topic.Check(), b.CheckUpsert(u.Topic, u.Restore, u.AsOf)); results[i].Err != nil {
			continue
		}
		if topics[i] = stored[b.ID(u.Topic)]; topics[i] == nil {
			topics[i], fresh[u.Restore] = topic, append(fresh[u.Restore], topic)
		}
	}
	for restore, some := range fresh {
		if err := b.CreateTopics(some, restore); err != nil {
			return nil, err
		}
	}
	return topics, nil
}
