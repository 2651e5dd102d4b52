package postgres

import (
	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/social"
)

// A model has the columns that Go reads or writes. The migrations say what each is for. A table that
// only triggers and SQL text touch has none.

type userRow struct {
	bun.BaseModel `bun:"table:users,alias:u"`
	social.User
}

// accountRow is a user with the columns that stay out of the cache.
type accountRow struct {
	bun.BaseModel `bun:"table:users,alias:u"`
	social.User
	HandleKey    string `bun:",nullzero"`
	PasswordHash string `bun:",nullzero"`
	Deleted      bool
}

type sessionRow struct {
	bun.BaseModel `bun:"table:sessions"`
	social.Session
}

type postRow struct {
	bun.BaseModel `bun:"table:posts,alias:p"`
	social.Post
}

type topicRow struct {
	bun.BaseModel `bun:"table:topics"`
	social.Topic
}

type groupRow struct {
	bun.BaseModel `bun:"table:groups"`
	social.Group
}

type reportRow struct {
	bun.BaseModel `bun:"table:reports,alias:r"`
	social.Report
}

type complaintRow struct {
	bun.BaseModel `bun:"table:complaints"`
	social.Complaint
}

type formerMentionRow struct {
	bun.BaseModel `bun:"table:former_mentions"`
	PostID        social.ID `bun:",pk"`
	UserID        social.ID `bun:",pk"`
}

type followOptionsRow struct {
	bun.BaseModel `bun:"table:follow_options"`
	FollowerID    social.ID `bun:",pk"`
	TargetID      social.ID `bun:",pk"`
	social.FollowOptions
}

type listVersionRow struct {
	bun.BaseModel `bun:"table:list_versions,alias:v"`
	OwnerID       social.ID       `bun:",pk"`
	List          social.ListName `bun:",pk"`
}

type readerRow struct {
	bun.BaseModel `bun:"table:readers,alias:r"`
	UserID        social.ID `bun:",pk"`
}

type undeliveredRow struct {
	bun.BaseModel `bun:"table:undelivered"`
	PostID        social.ID `bun:",pk"`
	SourceID      social.ID `bun:",pk"`
}

type pulledRow struct {
	bun.BaseModel `bun:"table:pulled"`
	SourceID      social.ID `bun:",pk"`
}

// Each row that is read by id returns that id, and the value that the rest of Feedline gets.

func (r *postRow) entry() (social.ID, *social.Post)       { return r.ID, &r.Post }
func (r *userRow) entry() (social.ID, *social.User)       { return r.ID, &r.User }
func (r *topicRow) entry() (social.ID, *social.Topic)     { return r.ID, &r.Topic }
func (r *groupRow) entry() (social.ID, *social.Group)     { return r.ID, &r.Group }
func (r *sessionRow) entry() (social.ID, *social.Session) { return r.ID, &r.Session }
func (r *reportRow) entry() (social.ID, *social.Report)   { return r.ID, &r.Report }
