package discover

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/feedline/feedline/internal/social"
)

// tally is the posts that a viewer's followees endorse, each once for every followee who does. A process keeps it
// until one of them acts, because on a large site the followees' own lists are too many to stay in its cache.
type tally struct {
	recent, older sortedIDs // The recent ones were endorsed within endorsedFor.

	endorsers   sortedIDs
	changesSeen int64         // Discovery.EndorsedChanges().Now() from before their lists were read
	expiresAt   social.Millis // when the first of the recent ones becomes older
}

// tallyOf returns the viewer's current tally, which must not be changed.
func (s *Service) tallyOf(ctx context.Context, v *view) (*tally, error) {
	if v.tally != nil {
		return v.tally, nil
	}
	users, err := s.endorsers(ctx, v)
	if err != nil {
		return nil, err
	}
	endorsers := packSorted(users)
	kept, found := s.tallies.Get(v.user())
	if found && v.now < kept.expiresAt && bytes.Equal(kept.endorsers, endorsers) &&
		s.store.HearsChanges() && !s.store.Discovery.EndorsedChanges().AnyChanged(kept.changesSeen, users) {
		v.tally = kept
		return kept, nil
	}
	v.tally, err = s.newTally(ctx, users, v.now)
	if err == nil {
		s.tallies.Set(v.user(), v.tally, 100+len(v.tally.recent)+len(v.tally.older)+len(endorsers))
	}
	return v.tally, err
}

func (s *Service) newTally(ctx context.Context, endorsers []social.ID, now social.Millis) (*tally, error) {
	t := &tally{endorsers: packSorted(endorsers), changesSeen: s.store.Discovery.EndorsedChanges().Now(), expiresAt: social.MaxMillis}
	lists, err := s.store.Discovery.Endorsed(ctx, endorsers)
	if err != nil {
		return nil, err
	}
	var recent, older []social.ID
	for _, list := range lists {
		for post, at := range list.All() {
			if at+endorsedFor > now {
				recent, t.expiresAt = append(recent, post), min(t.expiresAt, at+endorsedFor)
			} else {
				older = append(older, post)
			}
		}
	}
	t.recent, t.older = packSorted(recent), packSorted(older)
	return t, nil
}

// sortedIDs holds each id as a varint of its distance from the one before, which takes about two bytes.
type sortedIDs []byte

// packSorted sorts some ids, and packs them.
func packSorted(ids []social.ID) sortedIDs {
	slices.Sort(ids)
	packed := make([]byte, 0, 3*len(ids))
	var last social.ID
	for _, id := range ids {
		packed, last = binary.AppendUvarint(packed, uint64(id-last)), id
	}
	return slices.Clone(packed) // The copy has no spare room.
}

// all yields the ids, the lowest first.
func (s sortedIDs) all() iter.Seq[social.ID] {
	return func(yield func(social.ID) bool) {
		var id social.ID
		for rest := s; len(rest) > 0; {
			distance, size := binary.Uvarint(rest)
			if id, rest = id+social.ID(distance), rest[size:]; !yield(id) {
				return
			}
		}
	}
}
