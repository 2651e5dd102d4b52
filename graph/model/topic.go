package model

import (
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// Topic is a topic as the viewer sees it.
type Topic struct {
	*gate.Topic
	siblings *loader.Siblings
}

func (t *Topic) ID() social.Ref                   { return t.Ref() }
func (t *Topic) Name() string                     { return t.DisplayName() }
func (t *Topic) Metadata() *string                { return unlessEmpty(t.Topic.Metadata) }
func (t *Topic) PostCount() (int, error)          { return t.siblings.PostCount(t.Topic.ID) }
func (t *Topic) Siblings() *loader.Siblings       { return t.siblings }
func (t *Topic) ViewerIsFollowing() (bool, error) { return t.siblings.Flag(social.Follows, t.Topic.ID) }

func (t *Topic) ViewerFollowOptions() (*social.FollowOptions, error) {
	return t.siblings.FollowOptions(t.Topic.ID)
}
