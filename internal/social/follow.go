package social

import "cmp"

// FollowOptions say what one follow brings its follower.
type FollowOptions struct {
	Posts    bool // the source's blogs and questions
	Comments bool
	Reposts  bool
	Notify   bool // a notification of each new blog and question
}

// DefaultFollowOptions returns the options of a new follow.
func DefaultFollowOptions() FollowOptions {
	return FollowOptions{Posts: true, Comments: true, Reposts: true}
}

// FollowOptionsEdit has the options to change, and nil for the others.
type FollowOptionsEdit struct{ Posts, Comments, Reposts, Notify *bool }

// ApplyTo returns some options as the edit leaves them.
func (e FollowOptionsEdit) ApplyTo(o FollowOptions) FollowOptions {
	return FollowOptions{
		Posts: *cmp.Or(e.Posts, &o.Posts), Comments: *cmp.Or(e.Comments, &o.Comments),
		Reposts: *cmp.Or(e.Reposts, &o.Reposts), Notify: *cmp.Or(e.Notify, &o.Notify),
	}
}
