package social

import (
	"slices"
	"time"
)

// Reference names an object either by Feedline's id, or by its kind and the application's own id.
type Reference struct {
	Ref        // has no ID when there is an ExternalID
	ExternalID string
}

// ByExternalID returns the reference to the object of a kind with the application's id. field is the
// argument that gave the id.
func ByExternalID(field string, kind Kind, externalID string) (Reference, error) {
	if externalID == "" {
		return Reference{}, blankError(field)
	}
	return ExternalReference(kind, externalID), CheckText(field, externalID, MaxExternalID)
}

// ExternalReference is ByExternalID for an id that has been checked already.
func ExternalReference(kind Kind, externalID string) Reference {
	return Reference{Ref: Ref{Kind: kind}, ExternalID: externalID}
}

// Expect returns an error unless the reference is to an object of one of some kinds.
func (r Reference) Expect(field string, kinds ...Kind) error {
	if r.ExternalID != "" && !slices.Contains(kinds, r.Kind) {
		return BadInput(field, "%s must name a %s, not a %s", field, describe(kinds), r.Kind)
	}
	return r.Ref.Expect(kinds...)
}

// externalKeyPrefix starts the import key of a post that has an external id. Other keys are made up
// for imported rows without one.
const externalKeyPrefix = "id:"

// ImportKey returns what is stored of a post's external id.
func ImportKey(externalID string) string { return externalKeyPrefix + externalID }

// maxClockSkew is how far ahead of the database's clock an application's may be.
const maxClockSkew = Millis(time.Minute / time.Millisecond)

// CheckNotAhead refuses a time that is later than clocks can explain.
func CheckNotAhead(field string, at *Millis, now Millis) error {
	if at != nil && *at > now+maxClockSkew {
		return BadInput(field, "%s is more than a minute in the future; is it a local time sent as UTC?", field)
	}
	return nil
}
