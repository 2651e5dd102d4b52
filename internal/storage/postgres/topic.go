package postgres

import (
	"context"

	"github.com/uptrace/bun"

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

// LockTopic locks a topic and returns it, or nil.
func (t *Tx) LockTopic(id social.ID) (*social.Topic, error) {
	var row topicRow
	found, err := t.scan(t.tx.NewSelect().Model(&row).Where("id = ?", id).For(forWrite))
	return onlyIf(found, &row.Topic), err
}

// LockTopics locks topics, and reports which of them exist.
func (t *Tx) LockTopics(ids []social.ID) (map[social.ID]bool, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return t.idSet(`SELECT id FROM topics WHERE id = ANY (@ids::bigint[]) ORDER BY id FOR `+t.rowLock(forWrite), db.Args{"ids": ids})
}

// HoldTopics holds off the deletion of topics, and returns the ids of those that exist.
func (t *Tx) HoldTopics(ids ...social.ID) (held []social.ID, err error) {
	if len(ids) > 0 {
		_, err = t.scan(t.tx.NewSelect().Model((*topicRow)(nil)).Column("id").Where("id IN (?)", bun.List(ids)).Order("id").For("KEY SHARE"), &held)
	}
	return held, err
}

// CreateTopic adds a topic with no details. It returns zero if the external id is taken.
func (t *Tx) CreateTopic(externalID string) (social.ID, error) {
	row := topicRow{Topic: social.Topic{ExternalID: externalID}}
	_, err := t.scan(t.tx.NewInsert().Model(&row).On("CONFLICT DO NOTHING").Returning("id"))
	return row.ID, err
}

// UpdateTopic stores the details of a locked topic.
func (t *Tx) UpdateTopic(topic *social.Topic) error {
	return t.run(t.tx.NewUpdate().Model(&topicRow{Topic: *topic}).Column("name", "description", "image_url", "metadata").WherePK())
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
	if _, err := t.RememberDeleted(social.Reference{Ref: topic.Ref(), ExternalID: topic.ExternalID}); err != nil {
		return err
	}
	return t.clear(topic.Ref(), 0, topic.FollowerCount)
}
