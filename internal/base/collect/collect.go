// Package collect turns a slice into another slice, a set or a map.
package collect

// Map returns one value for each element of a slice.
func Map[From, To any](elements []From, value func(From) To) []To {
	values := make([]To, len(elements))
	for i, element := range elements {
		values[i] = value(element)
	}
	return values
}

// Distinct returns the elements of a slice in order, without their repeats, or nil if there are none.
func Distinct[T comparable](elements []T) (distinct []T) {
	seen := make(map[T]bool, len(elements))
	for _, element := range elements {
		if !seen[element] {
			seen[element], distinct = true, append(distinct, element)
		}
	}
	return distinct
}

// Set returns the elements of a slice as a set.
func Set[T comparable](elements []T) map[T]bool {
	set := make(map[T]bool, len(elements))
	for _, element := range elements {
		set[element] = true
	}
	return set
}

// ByKey returns the elements of a slice by their keys.
func ByKey[Key comparable, T any](elements []T, key func(T) Key) map[Key]T {
	index := make(map[Key]T, len(elements))
	for _, element := range elements {
		index[key(element)] = element
	}
	return index
}
