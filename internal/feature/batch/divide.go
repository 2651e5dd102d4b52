package batch

import (
	"slices"

	"github.com/feedline/feedline/internal/social"
)

// divide parts changes into groups that can each share a transaction, and returns the places of each group's
// changes. Applying the groups in order has the effect of applying the changes in order.
//
// A backend's changes come mixed, so a change joins the last group of its kind even if groups of other
// kinds follow that. It starts a new group if it may depend on a change in any of those, or they on it.
func divide(changes []Change) (groups [][]int) {
	type sort struct {
		*kind
		byID bool
	}
	// These hold the numbers of groups, counted from 1 so that 0 is none.
	lastOfSort, lastToWrite, lastToName, lastBarrier := map[sort]int{}, map[key]int{}, map[key]int{}, 0
	lastToChooseReaders := map[social.Reference]int{}
	for i, change := range changes {
		if change.err != nil {
			continue
		}
		mustFollow := max(lastToWrite[change.writes], lastToName[change.writes])
		for _, named := range change.names {
			mustFollow = max(mustFollow, lastToWrite[key{named}])
			if change.kind == posts { // A post is news for those who follow its sources when it is stored.
				mustFollow = max(mustFollow, lastToChooseReaders[named])
			}
		}
		// No change passes a barrier, and a barrier passes none. One that uses Feedline's id of an object is
		// a barrier too, because others may name the same object by its external id.
		byID := slices.ContainsFunc(change.names, func(r social.Reference) bool { return r.ExternalID == "" })
		isBarrier, earliest := change.kind.reachesFurther || byID, lastBarrier
		if isBarrier {
			earliest = len(groups)
		}

		number := lastOfSort[sort{change.kind, byID}]
		if number <= mustFollow || number < earliest || len(groups[number-1]) == change.kind.perTransaction {
			groups = append(groups, nil)
			number = len(groups)
		}
		groups[number-1] = append(groups[number-1], i)
		lastOfSort[sort{change.kind, byID}], lastToWrite[change.writes] = number, number
		for _, named := range change.names {
			lastToName[key{named}] = max(lastToName[key{named}], number)
		}
		if change.kind.choosesReaders {
			lastToChooseReaders[change.Target()] = max(lastToChooseReaders[change.Target()], number)
		}
		if isBarrier {
			lastBarrier = number
		}
	}
	return groups
}
