// Package rule states Feedline's two rules in SQL: who can see a post, and what is in a feed. Every
// query takes its conditions from here. Package social states the same rules in Go, and a property test
// checks that the two agree.
package rule

import (
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// Viewer is the user or service for whom a statement runs.
type Viewer struct {
	ID      string // SQL for their user id, which is zero if they have none
	Service bool
}

// ViewerOf returns a caller as a viewer, and the arguments that a statement about them needs.
func ViewerOf(caller social.Caller) (Viewer, db.Args) {
	return Viewer{ID: "@viewer::bigint", Service: caller.Service}, db.Args{"viewer": caller.UserID}
}

// Anonymous is a viewer without a token. What they can see, everyone can.
var Anonymous = Viewer{ID: "0"}

// Unrestricted is a viewer who sees all that is not deleted.
var Unrestricted = Viewer{ID: "0", Service: true}
