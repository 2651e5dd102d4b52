package post

import (
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// This file says whom a post addresses: the author of the comment that it answers, those whom it
// mentions, and the author of its subject.

// MentionIDs checks the argument mentionIds.
func MentionIDs(refs []social.Ref) ([]social.ID, error) {
	if err := social.CheckCount("mentionIds", len(refs), social.MaxMentions); err != nil {
		return nil, err
	}
	return idsOf(refs, social.KindUser)
}

// lockParent locks the comment that a draft answers, and returns it, or nil for a draft that answers
// none. A comment is locked before its subject.
func lockParent(tx *postgres.Tx, caller social.Caller, field string, draft social.Draft) (*social.Post, error) {
	if draft.ReplyTo == nil {
		return nil, nil
	}
	if err := draft.ReplyTo.Expect(social.KindComment); err != nil {
		return nil, err
	}
	parent, err := tx.RequirePost(caller, *draft.ReplyTo)
	if err == nil && parent.SubjectID != draft.Subject.ID {
		return nil, social.BadInput(field, "%s must be a comment on the same subject", field)
	}
	return parent, err
}

// checkAudience refuses a user's post that addresses someone with a block between, or newly mentions
// someone whom they cannot see. The author must be locked.
func checkAudience(tx *postgres.Tx, author social.ID, newlyMentioned []social.ID, answered ...social.ID) error {
	visible, err := tx.VisibleUsers(social.Caller{UserID: author}, newlyMentioned)
	if err != nil {
		return err
	}
	if len(visible) < len(newlyMentioned) {
		return social.NotFound(social.KindUser)
	}
	return tx.RefuseIfBlocked(author, slices.Concat(newlyMentioned, answered)...)
}

// authorOf returns zero for nil.
func authorOf(post *social.Post) social.ID {
	if post == nil {
		return 0
	}
	return post.AuthorID
}

// notifyAudience notifies each user whom a new post addresses once: of a reply before a mention
// before a comment.
func notifyAudience(tx *postgres.Tx, post, parent *social.Post) error {
	var activities []social.Activity
	if parent != nil {
		activities = append(activities, social.Activity{Kind: social.ActivityReply, Subject: parent.Ref(), Recipient: parent.AuthorID})
	}
	activities = append(activities, mentionsOf(post, post.MentionIDs)...)
	if post.Kind == social.KindComment {
		activities = append(activities, social.Activity{Kind: social.ActivityComment, Subject: post.Subject(), Recipient: post.SubjectAuthorID})
	}
	return notifyOnce(tx, post, activities)
}

// notifyNewMentions notifies those whom an edited post mentions for the first time, unless it has
// notified them in another way. It also withdraws the mentions that the edit has removed.
func notifyNewMentions(tx *postgres.Tx, post *social.Post, before []social.ID, quiet bool) error {
	if err := withdrawMentions(tx, post, without(before, post.MentionIDs), quiet); err != nil {
		return err
	}
	added := without(post.MentionIDs, before)
	if quiet || len(added) == 0 {
		return nil
	}
	former, err := tx.FormerMentions(post.ID, added)
	if err != nil {
		return err
	}
	answered, err := tx.AuthorOf(post.ReplyToID)
	if err != nil {
		return err
	}
	return notifyOnce(tx, post, mentionsOf(post, without(added, append(former, answered, post.SubjectAuthorID))))
}

// withdrawMentions takes a post out of the unread notifications of users whom it no longer mentions. If
// it is a comment on a post of theirs, they are told of the comment instead.
func withdrawMentions(tx *postgres.Tx, post *social.Post, users []social.ID, quiet bool) error {
	if err := tx.AddFormerMentions(post.ID, users); err != nil {
		return err
	}
	activities := mentionsOf(post, users)
	if !quiet && slices.Contains(users, post.SubjectAuthorID) {
		activities = append(activities, social.Activity{Kind: social.ActivityComment, Subject: post.Subject(), Recipient: post.SubjectAuthorID})
	}
	for i := range activities {
		activities[i].Actor, activities[i].Comment = post.AuthorID, post.ID
	}
	return tx.Notify(activities...)
}

func mentionsOf(post *social.Post, users []social.ID) (activities []social.Activity) {
	for _, user := range users {
		activities = append(activities, social.Activity{Kind: social.ActivityMention, Subject: post.Ref(), Recipient: user})
	}
	return activities
}

// notifyOnce queues the first of a post's activities for each recipient.
func notifyOnce(tx *postgres.Tx, post *social.Post, activities []social.Activity) error {
	told := map[social.ID]bool{}
	for _, activity := range activities {
		if told[activity.Recipient] {
			continue
		}
		told[activity.Recipient], activity.Actor, activity.Comment = true, post.AuthorID, post.ID
		if err := tx.Notify(activity); err != nil {
			return err
		}
	}
	return nil
}
