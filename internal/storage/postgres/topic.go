package postgres

import (
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

func topicBytes(t *social.Topic) int {
	return 120 + len(t.ExternalID) + len(t.Name) + len(t.Metadata) + textBytes(t.Description, t.ImageURL)
}

// Topics returns the topics with ids that have existed, in order, with nil for each that is deleted.
func (s *Store) Topics(ctx context.Context, ids []social.ID) ([]*social.Topic, error) {
	return s.topics.Load(ctx, ids)
}

// FindTopics is Topics for ids from a client.
func (s *Store) FindTopics(ctx context.Context, ids []social.ID) ([]*social.Topic, error) {
	return s.topics.Find(ctx, ids)
}

// LockTopics locks topics in the order of their ids, and returns those that exist.
func (t *Tx) LockTopics(ids ...social.ID) (map[social.ID]*social.Topic, error) {
	return lockRows(t, "topics", (*topicRow).entry, forWrite, ids)
}

// HoldTopics holds off the deletion of topics, and reports which of them exist.
func (t *Tx) HoldTopics(ids ...social.ID) (map[social.ID]bool, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return t.idSet(`SELECT id FROM topics WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR `+t.rowLock("KEY SHARE"), db.Args{"ids": ids})
}

// CreateTopics adds topics, and fills in their ids. It returns ErrRaced if an external id is
// taken or, without restore, has been deleted.
func (t *Tx) CreateTopics(topics []*social.Topic, restore bool) error {
	if len(topics) == 0 {
		return nil
	}
	references := collect.Map(topics, func(t *social.Topic) social.Reference {
		return social.ExternalReference(social.KindTopic, t.ExternalID)
	})
	byExternalID := collect.ByKey(topics, func(t *social.Topic) string { return t.ExternalID })
	args := topicArgs(topics)
	return t.createExternal(references, restore, func() error {
		created, err := db.Query[externalIDRow](t.ctx, t.tx, `
			INSERT INTO topics (external_id, name, description, image_url, metadata)
			SELECT external_id, name, description, image_url, nullif(metadata, '')::json FROM `+topicsSQL+` ORDER BY external_id
			ON CONFLICT DO NOTHING RETURNING id, external_id`, args)
		for _, row := range created {
			byExternalID[row.ExternalID].ID = row.ID
		}
		if err == nil && len(created) < len(topics) {
			return ErrRaced
		}
		return err
	})
}

// UpdateTopics stores the details of locked topics.
func (t *Tx) UpdateTopics(topics []*social.Topic) error {
	if len(topics) == 0 {
		return nil
	}
	return t.exec(`
		UPDATE topics t SET (name, description, image_url, metadata) = (sent.name, sent.description, sent.image_url, nullif(sent.metadata, '')::json)
		FROM `+topicsSQL+` WHERE t.external_id = sent.external_id AND t.external_id = ANY (@external_ids::text[])`, topicArgs(topics))
}

// topicsSQL is a table of the topics in topicArgs.
const topicsSQL = `unnest(@external_ids::text[], @names::text[], @descriptions::text[], @images::text[], @metadata::text[])
	sent (external_id, name, description, image_url, metadata)`

func topicArgs(topics []*social.Topic) db.Args {
	return db.Args{
		"external_ids": collect.Map(topics, func(t *social.Topic) string { return t.ExternalID }),
		"names":        collect.Map(topics, func(t *social.Topic) string { return t.Name }),
		"descriptions": collect.Map(topics, func(t *social.Topic) *string { return t.Description }),
		"images":       collect.Map(topics, func(t *social.Topic) *string { return t.ImageURL }),
		"metadata":     collect.Map(topics, func(t *social.Topic) string { return t.Metadata }),
	}
}

// DeleteTopic deletes a locked topic, and clears it. Its posts keep its id, and reads leave it out.
func (t *Tx) DeleteTopic(topic *social.Topic) error {
	// The row goes first: that waits for posts that are being given this topic, which lock users next.
	if err := t.run(t.tx.NewDelete().Model(&topicRow{Topic: *topic}).WherePK()); err != nil {
		return err
	}
	if err := t.forgetSources(topic.ID); err != nil {
		return err
	}
	if err := t.RememberDeleted(social.ExternalReference(social.KindTopic, topic.ExternalID)); err != nil {
		return err
	}
	return t.clear(topic.Ref(), 0, topic.FollowerCount)
}
