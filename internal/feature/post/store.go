package post

import (
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// This file has the last steps of every write of a post, whether a user's or a backend's.

// newPost is a draft that has passed its checks, and whose rows are locked.
type newPost struct {
	social.Draft
	parentAuthor social.ID // of the comment that it answers, or zero
}

// create stores, delivers, notifies and records new posts.
func create(tx *postgres.Tx, drafts []newPost) ([]*social.Post, error) {
	posts, err := tx.CreatePosts(collect.Map(drafts, func(d newPost) social.Draft { return d.Draft }))
	if err != nil {
		return nil, err
	}
	var deliveries []social.Delivery
	var activities []social.Activity
	var events []social.Event
	for i, post := range posts {
		for _, source := range post.Sources() {
			deliveries = append(deliveries, social.DeliveryOf(post, source.ID, drafts[i].Quiet))
		}
		if !drafts[i].Quiet {
			activities = append(activities, activitiesOf(post, drafts[i].parentAuthor)...)
		}
		events = append(events, social.Event{Kind: social.EventPostCreated, Actor: social.UserRef(post.AuthorID), Subject: post.Ref()})
	}
	// The fan-out is a job, feed.Service.Deliver. Until it has run, reads find the posts among the undelivered.
	if err := tx.StartDelivery(deliveries...); err != nil {
		return nil, err
	}
	if err := tx.Notify(activities...); err != nil {
		return nil, err
	}
	return posts, tx.Record(events...)
}

// revision is a new body and access for a locked post.
type revision struct {
	post     *social.Post
	body     social.Body
	access   social.Access
	editedAt *social.Millis
	quiet    bool
}

// revise stores, delivers, notifies and records edits. It changes the posts that it is given.
func revise(tx *postgres.Tx, revisions ...revision) error {
	var posts []*social.Post
	var deliveries []social.Delivery
	var events []social.Event
	for _, r := range revisions {
		post, before := r.post, *r.post
		post.Body, post.Access, post.EditedAt = r.body, r.access, r.editedAt
		for _, source := range sourcesToReach(post, &before) {
			deliveries = append(deliveries, social.DeliveryOf(post, source, true))
		}
		// The post leaves the lists of the topics that it has lost. Inboxes keep it, and the feed rule leaves it out.
		if err := tx.RemoveFromOutbox(post.Entry(), without(before.TopicIDs, post.TopicIDs)...); err != nil {
			return err
		}
		if err := notifyNewMentions(tx, post, before.MentionIDs, r.quiet); err != nil {
			return err
		}
		if post.Audience.IsWiderThan(before.Audience) && !r.quiet {
			if err := notifyWiderAudience(tx, post); err != nil {
				return err
			}
		}
		posts = append(posts, post)
		events = append(events, social.Event{Kind: social.EventPostEdited, Actor: social.UserRef(post.AuthorID), Subject: post.Ref()})
	}
	if err := tx.UpdatePosts(posts); err != nil {
		return err
	}
	if err := tx.StartDelivery(deliveries...); err != nil {
		return err
	}
	return tx.Record(events...)
}

// sourcesToReach returns the sources whose windows may lack an edited post. Those are the topics that it has
// gained, or all if it was a draft or may have expired during the edit, because a rebuild leaves such posts out.
func sourcesToReach(post, before *social.Post) []social.ID {
	wasDraft := before.Audience == social.AudienceAuthor && post.Audience != social.AudienceAuthor
	if wasDraft || post.Outlasts(before.Access) {
		return collect.Map(post.Sources(), func(source social.Ref) social.ID { return source.ID })
	}
	return without(post.TopicIDs, before.TopicIDs)
}
