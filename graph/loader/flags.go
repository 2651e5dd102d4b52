package loader

import (
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// Flag reports whether a flag is set for one of the siblings.
func (s *Siblings) Flag(flag gate.Flag, id social.ID) (bool, error) {
	if s.Gate.Viewer().UserID == 0 {
		return false, nil
	}
	set, err := s.flags.get(s, flag)
	return set[id], err
}

func (l *Loaders) loadFlags(flag gate.Flag, groups []*Siblings) ([]map[social.ID]bool, error) {
	set, err := l.Gate.Flags(l.ctx, flag, ids(groups, flag.AppliesTo))
	return slices.Repeat([]map[social.ID]bool{set}, len(groups)), err
}
