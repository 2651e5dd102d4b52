package social

import "cmp"

// Topic is a thing of the application's that users follow and post about. Values come from a shared
// cache and must not be changed. The tags name the columns whose names differ.
type Topic struct {
	ID         ID `bun:",pk,nullzero"`
	ExternalID string
	Details
	CreatedAt     Millis `bun:"created_ms,nullzero"`
	FollowerCount int
}

// Details is what describes a topic or a group.
type Details struct {
	Name        string // empty when it gave none
	Description *string
	ImageURL    *string
	Metadata    string `bun:",nullzero"` // a JSON object; empty for none
}

// TopicRef names a topic.
func TopicRef(id ID) Ref { return Ref{Kind: KindTopic, ID: id} }

// Ref names the topic.
func (t *Topic) Ref() Ref { return TopicRef(t.ID) }

// DetailsEdit is the changes to details.
type DetailsEdit struct {
	Name, Metadata        Change[string]
	Description, ImageURL Change[*string]
}

// Apply writes the changes to d.
func (e DetailsEdit) Apply(d *Details) {
	e.Name.Apply(&d.Name)
	e.Description.Apply(&d.Description)
	e.ImageURL.Apply(&d.ImageURL)
	e.Metadata.Apply(&d.Metadata)
}

// DisplayName returns the name, or the external id of a topic without one.
func (t *Topic) DisplayName() string { return nameOr(t.Name, t.ExternalID) }

// Check applies the limits on details.
func (d Details) Check() error {
	err := cmp.Or(CheckText("name", d.Name, MaxName), checkMetadata(d.Metadata))
	if d.Description != nil {
		err = cmp.Or(err, CheckText("description", *d.Description, MaxBio))
	}
	if d.ImageURL != nil {
		err = cmp.Or(err, CheckURL("imageUrl", *d.ImageURL))
	}
	return err
}

// CheckTopicCount refuses more topics than a post of some kind may have.
func CheckTopicCount(field string, kind Kind, n int) error {
	if n > 0 && kind == KindComment {
		return BadInput(field, "a comment has no topics")
	}
	return CheckCount(field, n, MaxTopics)
}
