// Package topic keeps the application's topics: things that users follow and post about.
package topic

import (
	"context"
	"errors"
	"reflect"

	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Service creates, edits and deletes topics.
type Service struct{ store *postgres.Store }

// New returns a Service.
func New(store *postgres.Store) *Service { return &Service{store: store} }

// Edit is the changes to a topic.
type Edit struct {
	Name, Metadata        social.Change[string]
	Description, ImageURL social.Change[*string]
}

// Upsert lets a service create or update the topic with an external id.
func (s *Service) Upsert(ctx context.Context, caller social.Caller, externalID string, restore bool, edit Edit) (id social.ID, err error) {
	_, err = external.Write(ctx, s.store, caller, func(tx *postgres.Tx) (bool, error) {
		topic, err := lockOrCreate(tx, externalID, restore)
		if err != nil {
			return false, err
		}
		id = topic.ID
		before := topic.TopicDetails
		edit.Name.Apply(&topic.Name)
		edit.Description.Apply(&topic.Description)
		edit.ImageURL.Apply(&topic.ImageURL)
		edit.Metadata.Apply(&topic.Metadata)
		if err := topic.Check(); err != nil || reflect.DeepEqual(topic.TopicDetails, before) {
			return false, err
		}
		return true, tx.UpdateTopic(topic)
	})
	return id, err
}

func lockOrCreate(tx *postgres.Tx, externalID string, restore bool) (*social.Topic, error) {
	for { // Another write may create or delete it between the steps.
		id, err := external.ResolveID(tx, "externalId", social.KindTopic, externalID)
		if errors.Is(err, external.ErrDeleted) {
			if !restore {
				return nil, external.ErrNeedsRestore(social.KindTopic)
			}
			id, err = tx.CreateTopic(externalID)
		}
		if err != nil {
			return nil, err
		}
		if topic, err := tx.LockTopic(id); topic != nil || err != nil {
			return topic, err
		}
	}
}

// Remove lets a service delete a topic. Its posts stay.
func (s *Service) Remove(ctx context.Context, caller social.Caller, r social.Reference) (changed bool, err error) {
	return external.Remove(ctx, s.store, caller, r, func(tx *postgres.Tx, ref social.Ref) error {
		topic, err := tx.LockTopic(ref.ID)
		if err != nil {
			return err
		}
		if topic == nil {
			return external.ErrDeleted
		}
		return tx.DeleteTopic(topic)
	})
}
