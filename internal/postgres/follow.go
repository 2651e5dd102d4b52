package postgres

import "github.com/feedline/feedline/internal/social"

// FollowedAt gives the time of a follow, or nil if there is none.
func (t *Tx) FollowedAt(follower, target social.ID) (*social.Millis, error) {
	var at social.Millis
	found, err := t.scan(`SELECT created_ms FROM follows WHERE follower_id = ? AND target_id = ?`, []any{follower, target}, &at)
	return onlyIf(found, &at), err
}

// Follow adds a follow that does not exist, and gives its time. Both ends must be locked.
func (t *Tx) Follow(follower social.ID, target social.Ref) (at social.Millis, err error) {
	if _, err := t.scan(`INSERT INTO follows (follower_id, target_id, target_kind) VALUES (?, ?, ?) RETURNING created_ms`,
		[]any{follower, target.ID, target.Kind}, &at); err != nil {
		return 0, err
	}
	return at, t.followChanged(follower, target, at, true)
}

// Unfollow removes a follow, and reports whether there was one. Both ends must be locked.
func (t *Tx) Unfollow(follower social.ID, target social.Ref) (changed bool, err error) {
	var at social.Millis
	if changed, err = t.scan(`DELETE FROM follows WHERE follower_id = ? AND target_id = ? RETURNING created_ms`,
		[]any{follower, target.ID}, &at); !changed {
		return false, err
	}
	return true, t.followChanged(follower, target, at, false)
}

// followChanged brings into step all that depends on a follow: two counts, two lists, the
// follower's inbox and the owner's notifications.
func (t *Tx) followChanged(follower social.ID, target social.Ref, at social.Millis, on bool) error {
	targetTable, followedCounter := "users", "followed_user_count"
	if target.Kind == social.KindQuestion {
		targetTable, followedCounter = "posts", "followed_question_count"
	}
	if err := t.count(targetTable, "follower_count", target.ID, step(on)); err != nil {
		return err
	}
	if err := t.count("users", followedCounter, follower, step(on)); err != nil {
		return err
	}
	if _, err := t.changeList(social.List{Name: social.Followers, Owner: target.ID},
		social.Entry{Position: social.Position{Time: at, ID: follower}, Kind: social.KindUser}, !on); err != nil {
		return err
	}
	if _, err := t.changeList(social.List{Name: social.Followed(target.Kind), Owner: follower},
		social.Entry{Position: social.Position{Time: at, ID: target.ID}, Kind: target.Kind}, !on); err != nil {
		return err
	}
	if err := t.raiseInboxVersion(follower); err != nil {
		return err
	}
	return t.RecordAct(social.Act{Kind: social.ActFollow, Actor: follower, Subject: target})
}
