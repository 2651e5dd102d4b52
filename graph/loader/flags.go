package loader

import (
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// Flag reports whether the viewer stands in a relation to one of the siblings.
func (s *Siblings) Flag(relation social.Relation, id social.ID) (bool, error) {
	if s.Gate.Viewer().UserID == 0 {
		return false, nil
	}
	set, err := s.flags.get(s, relation)
	return set[id], err
}

func (l *Loaders) loadFlags(relation social.Relation, groups []*Siblings) ([]map[social.ID]bool, error) {
	set, err := l.Gate.Related(l.ctx, relation, ids(groups, gate.ObjectsOf(relation)))
	return slices.Repeat([]map[social.ID]bool{set}, len(groups)), err
}
