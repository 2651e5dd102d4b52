package external

import (
	"maps"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// History knows the asOf of the newest change to some pairs of one table, and so which acts are outdated.
// Acts without an asOf, such as users' own, always apply and cost it no statement.
type History struct {
	table   tables.Pairs
	dates   map[social.Pair]postgres.PairDates
	redated []postgres.NewPair
	ended   map[social.Pair]postgres.NewPair
}

// ReadHistory reads the history of the pairs of some acts, whose ends must be locked.
func ReadHistory(tx *postgres.Tx, table tables.Pairs, acts []Act) (*History, error) {
	var pairs []social.Pair
	for _, a := range acts {
		if a.AsOf != nil {
			pairs = append(pairs, a.Pair())
		}
	}
	h := &History{table: table, dates: map[social.Pair]postgres.PairDates{}, ended: map[social.Pair]postgres.NewPair{}}
	dates, err := tx.PairDates(table, pairs)
	for i := range dates {
		h.dates[pairs[i]] = dates[i]
	}
	return h, err
}

// IsOutdated reports whether a newer change than the act has been applied to its pair.
func (h *History) IsOutdated(a Act) bool {
	newest := h.dates[a.Pair()].AsOf
	return a.AsOf != nil && newest != nil && *a.AsOf < *newest
}

// IsNewer reports whether the act is known to be later than the last change to its pair.
func (h *History) IsNewer(a Act) bool {
	newest := h.dates[a.Pair()].AsOf
	return a.AsOf != nil && newest != nil && *a.AsOf > *newest
}

// Moves reports whether the act gives a stored pair another time. The pair was then ended and made again,
// and the change that ended it is yet to come.
func (h *History) Moves(a Act) bool {
	createdAt := h.dates[a.Pair()].CreatedAt
	return a.On && h.IsNewer(a) && createdAt != nil && a.CreatedAt != nil && *a.CreatedAt != *createdAt
}

// Note takes an act that is not outdated as the newest change to its pair. A new row has the asOf from Act.NewPair.
func (h *History) Note(a Act) {
	dates, pair := h.dates[a.Pair()], a.NewPair()
	switch {
	case a.AsOf == nil:
	case !a.On:
		h.ended[a.Pair()], dates.AsOf = pair, a.AsOf
		h.dates[a.Pair()] = dates
	case dates.CreatedAt != nil && (dates.AsOf == nil || h.IsNewer(a)):
		if !h.Moves(a) {
			pair.CreatedAt = nil
		}
		h.redated = append(h.redated, pair)
	}
}

// Store writes what has been noted.
func (h *History) Store(tx *postgres.Tx) error {
	if err := tx.RedatePairs(h.table, h.redated); err != nil {
		return err
	}
	return tx.RememberEndedPairs(h.table, slices.Collect(maps.Values(h.ended)))
}

// SetPairs stores acts on different pairs whose ends are locked, but for those that are outdated. It
// reports which pairs changed.
func SetPairs(tx *postgres.Tx, table tables.Pairs, acts []Act) (changed map[social.Pair]bool, err error) {
	add, remove, err := Current(tx, table, acts)
	if err != nil {
		return nil, err
	}
	return tx.SetPairs(table, add, remove)
}

// Current is the first half of SetPairs. It stores the history of the acts that are not outdated, and
// returns the pairs that those turn on and off.
func Current(tx *postgres.Tx, table tables.Pairs, acts []Act) (add []postgres.NewPair, remove []social.Pair, err error) {
	history, err := ReadHistory(tx, table, acts)
	if err != nil {
		return nil, nil, err
	}
	for _, a := range acts {
		if history.IsOutdated(a) {
			continue
		}
		history.Note(a)
		if a.On {
			add = append(add, a.NewPair())
		} else {
			remove = append(remove, a.Pair())
		}
	}
	return add, remove, history.Store(tx)
}
