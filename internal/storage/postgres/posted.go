package postgres

import (
	"slices"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// This file finds the followers who have asked to be notified of a source's new posts. They may be millions,
// so a job goes through them in steps. The table posts_to_notify_of says how far it has come.

// fewToNotify is how many followers of a source a job may notify in the queue of short jobs.
const fewToNotify = `50`

// startNotifyingSQL ends the statement of StartDelivery, and reads its query named delivery. It notes each blog or
// question that is news and has a follower to notify, and returns it as a postToNotifyOf.
const startNotifyingSQL = `
	wanted AS (
		SELECT post, count(*) FROM delivery, LATERAL (SELECT FROM follow_options WHERE target_id = source AND notify LIMIT ` + fewToNotify + ` + 1) follower
		WHERE is_news AND kind IN ('blog', 'question') GROUP BY 1),
	noted AS (INSERT INTO posts_to_notify_of SELECT post FROM wanted)
	SELECT post, count > ` + fewToNotify + ` FROM wanted ORDER BY 1`

type postToNotifyOf struct {
	Post            social.ID
	HasManyToNotify bool
}

// enqueueNotifying queues a job for each post.
func (t *Tx) enqueueNotifying(posts []postToNotifyOf) error {
	if len(posts) == 0 {
		return nil
	}
	return t.enqueueAll(collect.Map(posts, func(p postToNotifyOf) jobs.Job {
		job := jobs.Job{Kind: NotifyFollowersJob, Queue: jobs.Quick, Args: NotifyFollowersArgs{Post: p.Post, ByService: t.byService()}}
		if p.HasManyToNotify {
			job.Queue = jobs.Bulk
		}
		return job
	})...)
}

// NextFollowersToNotify takes up to limit more of the followers to notify of a post. It returns a locked activity
// for each who is to get one, and reports whether more remain. If the write commits, no later call takes them again.
func (t *Tx) NextFollowersToNotify(id social.ID, limit int) (activities []DoneActivity, more bool, err error) {
	args := db.Args{"post": id, "size": limit}
	doneUpTo, err := db.Query[social.ID](t.ctx, t.tx, `SELECT done_up_to FROM posts_to_notify_of WHERE post_id = @post FOR UPDATE`, args)
	if err != nil || len(doneUpTo) == 0 {
		return nil, false, err
	}
	post, sources, err := t.holdWithSources(id)
	if err != nil {
		return nil, false, err
	}
	args["after"], args["sources"] = doneUpTo[0], collect.Map(sources, func(source social.Ref) social.ID { return source.ID })
	type follower struct {
		ID     social.ID
		Source int // its place among the sources, from 1
		Wanted bool
	}
	// Someone who follows several of the sources is notified once, and not at all if the post's mention of them does that.
	followers, err := db.Query[follower](t.ctx, t.tx, `
		SELECT follower, n, EXISTS (
			SELECT FROM posts p, LATERAL (SELECT coalesce(muted_kinds, '{}') FROM users WHERE id = follower OFFSET 0) muted (kinds)
			WHERE p.id = @post AND p.author_id <> follower AND 'posted' <> ALL (kinds)
				AND ((follower = ANY (p.mention_ids)) IS NOT TRUE OR 'mention' = ANY (kinds))
				AND `+rule.IsInFeedOf("follower", "@sources::bigint[]")+` OFFSET 0)
		FROM (
			SELECT DISTINCT ON (follower) follower, n FROM unnest(@sources::bigint[]) WITH ORDINALITY sources (source, n), LATERAL (
				SELECT follower_id FROM follow_options WHERE target_id = source AND notify AND follower_id > @after
				ORDER BY 1 LIMIT @size::int) next (follower)
			ORDER BY follower, n LIMIT @size::int) followers ORDER BY follower`, args)
	if err != nil {
		return nil, false, err
	}
	progress := `DELETE FROM posts_to_notify_of WHERE post_id = @post`
	if more = len(followers) == limit; more {
		progress, args["after"] = `UPDATE posts_to_notify_of SET done_up_to = @after WHERE post_id = @post`, followers[limit-1].ID
	}
	if err := t.exec(progress, args); err != nil {
		return nil, false, err
	}
	followers = slices.DeleteFunc(followers, func(f follower) bool { return !f.Wanted })
	locked, err := t.lockActorsAndRecipients(collect.Map(followers, func(f follower) social.Activity {
		return social.Activity{Kind: social.ActivityPosted, Actor: post.AuthorID, Subject: sources[f.Source-1], Comment: id, Recipient: f.ID}
	}))
	return collect.Map(locked, func(a social.Activity) DoneActivity { return DoneActivity{Activity: a, At: post.CreatedAt} }), more, err
}

// holdWithSources holds off the deletion of a blog or a question, and of its topics and its group. It returns
// the post and those of its sources that exist, or neither if it is gone.
func (t *Tx) holdWithSources(id social.ID) (*social.Post, []social.Ref, error) {
	rows, err := db.Models[postRow](t.ctx, t.tx, `FROM posts WHERE id = @id FOR KEY SHARE`, db.Args{"id": id})
	if err != nil || len(rows) == 0 {
		return nil, nil, err
	}
	post := &rows[0].Post
	topics, err := t.HoldTopics(post.TopicIDs...)
	if err != nil {
		return nil, nil, err
	}
	groups, err := t.HoldGroups(post.GroupID)
	return post, slices.DeleteFunc(post.Sources(), func(source social.Ref) bool {
		return source.Kind != social.KindUser && !topics[source.ID] && groups[source.ID] == nil
	}), err
}
