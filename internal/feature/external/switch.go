package external

import (
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// Switch turns a follow or a like on or off.
type Switch struct {
	On        bool
	CreatedAt *social.Millis // nil for now
	Quiet     bool
}

// Notifies reports whether notifications must hear of it. Turning off only ever takes one back.
func (s Switch) Notifies() bool { return !s.Quiet || !s.On }

// ClampCreatedAt checks the time that the application gave, and takes one just ahead as now.
func (s Switch) ClampCreatedAt(tx *postgres.Tx) (Switch, error) {
	if s.CreatedAt == nil {
		return s, nil
	}
	now, err := tx.Now()
	if err == nil {
		err = social.CheckNotAhead("createdAt", s.CreatedAt, now)
	}
	s.CreatedAt = new(min(*s.CreatedAt, now))
	return s, err
}
