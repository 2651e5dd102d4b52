package social

import "cmp"

// User is an account that has not been deleted. Values come from a shared cache and must not be changed. The tags
// name the columns whose names differ.
type User struct {
	ID         ID     `bun:",pk,nullzero"`
	ExternalID string `bun:",nullzero"` // empty for a user who signed up with a password
	Profile
	CreatedAt       Millis `bun:"created_ms,nullzero"`
	TokensValidFrom Millis `bun:"tokens_valid_after_ms"` // a JWT must have been issued after this; zero accepts any
	IsSuspended     bool

	SentRequestCount, ReceivedRequestCount int // waiting follow requests

	FollowerCount         int
	FollowedUserCount     int
	FollowedQuestionCount int
	FollowedTopicCount    int
	FollowedGroupCount    int
	AdminGroupCount       int // of which they are an admin
	CommentCount          int
}

// Ref names the user.
func (u *User) Ref() Ref { return UserRef(u.ID) }

// FollowedCounts returns how many sources of each kind the user follows.
func (u *User) FollowedCounts() map[Kind]int {
	return map[Kind]int{
		KindUser: u.FollowedUserCount, KindQuestion: u.FollowedQuestionCount, KindTopic: u.FollowedTopicCount, KindGroup: u.FollowedGroupCount,
	}
}

// FollowCount returns how many follows and waiting requests count towards MaxFollows.
func (u *User) FollowCount() int {
	n := u.SentRequestCount
	for _, count := range u.FollowedCounts() {
		n += count
	}
	return n
}

// ErrTooManyFollows returns the error for a follow past MaxFollows, which the argument field asked for.
func ErrTooManyFollows(field string) error {
	return BadInput(field,
		"you follow or have asked to follow %d users, questions, topics and groups, which is the most allowed; unfollow one first", MaxFollows)
}

// Profile is the part of an account that can be edited.
type Profile struct {
	Handle    string
	Name      string // blank when the user gave none
	AvatarURL *string
	Bio       *string
	IsPrivate bool
	Metadata  string `bun:",nullzero"` // a JSON object that only a service writes; empty for none
	// MutedKinds are the kinds of notification that the user does not want, sorted. It is nil for none.
	MutedKinds []ActivityKind `bun:",array,nullzero"`
}

// DisplayName is the name, or the handle of a user without one.
func (p Profile) DisplayName() string { return nameOr(p.Name, p.Handle) }

// Check applies the limits on a profile. A handle that a user chooses must also pass CheckHandle.
func (p Profile) Check() error {
	err := cmp.Or(CheckStoredHandle(p.Handle), CheckText("name", p.Name, MaxName), checkMetadata(p.Metadata))
	if p.AvatarURL != nil {
		err = cmp.Or(err, CheckURL("avatarUrl", *p.AvatarURL))
	}
	if p.Bio != nil {
		err = cmp.Or(err, CheckText("bio", *p.Bio, MaxBio))
	}
	return err
}

// CheckExternalID applies the limits on an id from the application's own system.
func CheckExternalID(id string) error { return CheckRequired("externalId", id, MaxExternalID) }

// Session is a token from signIn or signUp. Only the hash of its secret is kept.
type Session struct {
	ID         ID `bun:",pk,nullzero"`
	UserID     ID
	SecretHash []byte
	ExpiresAt  Millis `bun:"expires_ms"`
}

// Change is an optional edit of one field: the zero value leaves the field as it is.
type Change[T any] struct {
	Set   bool
	Value T
}

// Apply writes the change, if there is one, to field.
func (c Change[T]) Apply(field *T) {
	if c.Set {
		*field = c.Value
	}
}
