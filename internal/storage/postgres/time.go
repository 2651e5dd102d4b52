package postgres

import "github.com/feedline/feedline/internal/social"

// Now returns the time by the database's clock.
func (t *Tx) Now() (now social.Millis, err error) {
	_, err = t.scan(t.bun.NewRaw(`SELECT now_ms()`), &now)
	return now, err
}
