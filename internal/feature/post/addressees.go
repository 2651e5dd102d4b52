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

// pairsOf pairs an author with each of some users. An id of zero is nobody.
func pairsOf(author social.ID, users ...social.ID) (pairs []social.Pair) {
	for _, user := range users {
		if user != 0 {
			pairs = append(pairs, social.Pair{User: author, Object: user})
		}
	}
	return pairs
}

// checkAddressees refuses a user's post that newly mentions someone whom they cannot see, or that addresses
// someone with a block between them.
func checkAddressees(mentioned []social.Pair, seen map[social.Pair]bool, addressed []social.Pair, blocked map[social.Pair]bool) error {
	if slices.ContainsFunc(mentioned, func(pair social.Pair) bool { return !seen[pair] }) {
		return social.NotFound(social.KindUser)
	}
	if slices.ContainsFunc(addressed, func(pair social.Pair) bool { return blocked[pair] }) {
		return postgres.ErrBlocked()
	}
	return nil
}

// checkEditedAddressees is checkAddressees for one edit. The author must be locked.
func checkEditedAddressees(tx *postgres.Tx, author social.ID, newlyMentioned []social.ID, answered ...social.ID) error {
	mentioned, addressed := pairsOf(author, newlyMentioned...), pairsOf(author, slices.Concat(newlyMentioned, answered)...)
	seen, err := tx.SeeUsers(mentioned)
	if err != nil {
		return err
	}
	blocked, err := tx.Blocked(addressed)
	if err != nil {
		return err
	}
	return checkAddressees(mentioned, seen, addressed, blocked)
}

// activitiesOf returns one activity for each user whom a new post addresses. A reply counts before a
// mention, and that before a comment.
func activitiesOf(post *social.Post, parentAuthor social.ID) []social.Activity {
	var activities []social.Activity
	if post.ReplyToID != 0 {
		activities = append(activities, social.Activity{Kind: social.ActivityReply, Subject: post.ReplyTo(), Recipient: parentAuthor})
	}
	activities = append(activities, mentionsOf(post, post.MentionIDs)...)
	if post.Kind == social.KindComment {
		activities = append(activities, social.Activity{Kind: social.ActivityComment, Subject: post.Subject(), Recipient: post.SubjectAuthorID})
	}
	return oneForEach(post, activities)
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
	return tx.Notify(oneForEach(post, mentionsOf(post, without(added, append(former, answered, post.SubjectAuthorID))))...)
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

// oneForEach returns the first of a post's activities for each recipient, with the post and its author filled in.
func oneForEach(post *social.Post, activities []social.Activity) (first []social.Activity) {
	told := map[social.ID]bool{}
	for _, activity := range activities {
		if !told[activity.Recipient] {
			told[activity.Recipient], activity.Actor, activity.Comment = true, post.AuthorID, post.ID
			first = append(first, activity)
		}
	}
	return first
}

// notifyWiderAudience notifies the mentioned users who cannot see a post as it is still stored. The job leaves
// out those who cannot see it afterwards either, and those who were told before.
func notifyWiderAudience(tx *postgres.Tx, post *social.Post) error {
	users, err := tx.WhoCannotSee(post.ID, post.MentionIDs)
	if err != nil {
		return err
	}
	return tx.Notify(oneForEach(post, mentionsOf(post, users))...)
}
