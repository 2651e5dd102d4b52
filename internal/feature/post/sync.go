package post

import (
	"errors"
	"reflect"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/external"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
)

// SyncPosts creates or updates different posts by their external ids.
func SyncPosts(batch *external.Batch, upserts []Upsert) ([]external.Result, error) {
	b, err := lockNamedPosts(batch, upserts)
	if err != nil {
		return nil, err
	}
	results := make([]external.Result, len(upserts))
	accepted, err := b.accept(upserts, results)
	if err != nil {
		return nil, err
	}
	audiences, err := b.currentAudiences(upserts, results)
	if err != nil {
		return nil, err
	}
	topics, mentioned, err := b.lockOthers(collect.Map(accepted, func(i int) Upsert { return upserts[i] }))
	if err != nil {
		return nil, err
	}
	var drafts []newPost
	var revisions []revision
	for _, i := range accepted {
		u, body := upserts[i], upserts[i].Body
		body.TopicIDs, body.MentionIDs = among(b.IDs(u.Topics), topics), b.IDs(u.Mentions)
		post := b.find(&u.Post)
		if post == nil {
			results[i].Value, drafts = true, append(drafts, b.draftOf(u, body))
			continue
		}
		// The new body has no deleted topics or users, and taking those out is no change.
		post.TopicIDs, post.MentionIDs = among(post.TopicIDs, topics), among(post.MentionIDs, mentioned)
		access := u.Access
		access.Audience = audiences[i]
		if !body.Equal(post.Body) || !access.Equal(post.Access) || !reflect.DeepEqual(u.EditedAt, post.EditedAt) {
			results[i].Value, revisions = true, append(revisions, revision{post: post, body: body, access: access, editedAt: u.EditedAt, quiet: u.Quiet})
		}
	}
	for i, audience := range audiences { // An outdated change may still have given the newest audience.
		if post := b.find(&upserts[i].Post); !results[i].Value && post != nil && audience != post.Audience {
			r := revision{post: post, body: post.Body, access: post.Access, editedAt: post.EditedAt, quiet: upserts[i].Quiet}
			r.access.Audience = audience
			results[i].Value, revisions = true, append(revisions, r)
		}
	}
	if _, err := create(b.Tx, drafts); err != nil {
		return nil, err
	}
	return results, revise(b.Tx, revisions...)
}

func lockNamedPosts(batch *external.Batch, upserts []Upsert) (postBatch, error) {
	var ids []social.ID
	for _, u := range upserts {
		ids = append(ids, batch.IDs(append(u.thread(), u.Post))...)
	}
	posts, err := batch.LockAnyPosts(ids)
	return postBatch{Batch: batch, posts: posts}, err
}

// accept returns the places of the changes that are neither refused nor outdated, and puts the refusals in results.
func (b postBatch) accept(upserts []Upsert, results []external.Result) (accepted []int, err error) {
	var passedOver []social.Reference
	times := map[social.ID]*social.Millis{}
	for i, u := range upserts {
		switch err := b.check(u); {
		case errors.Is(err, errPassedOver): // It counts as deleted, so that its likes and comments are not sent again for ever.
			passedOver, results[i].Err = append(passedOver, u.Post), external.ErrDeleted
		case err != nil:
			results[i].Err = err
		case b.ID(u.Post) != 0:
			times[b.ID(u.Post)] = u.AsOf
		}
	}
	if err := b.RememberDeleted(passedOver...); err != nil {
		return nil, err
	}
	outdated, err := b.AdvanceAsOf(postgres.PostAsOf, times)
	for i, u := range upserts {
		if results[i].Err == nil && !outdated[b.ID(u.Post)] {
			accepted = append(accepted, i)
		}
	}
	return accepted, err
}

// currentAudiences returns the audience that each change leaves its stored post with. That is its own if it
// is not refused and no newer change has given one.
func (b postBatch) currentAudiences(upserts []Upsert, results []external.Result) ([]social.Audience, error) {
	times := map[social.ID]*social.Millis{}
	for i, u := range upserts {
		if post := b.find(&u.Post); post != nil && u.HasAudience && results[i].Err == nil {
			times[post.ID] = u.AsOf
		}
	}
	outdated, err := b.AdvanceAsOf(postgres.AudienceAsOf, times)
	audiences := make([]social.Audience, len(upserts))
	for i, u := range upserts {
		if post := b.find(&u.Post); post != nil {
			audiences[i] = post.Audience
			if _, given := times[post.ID]; given && !outdated[post.ID] {
				audiences[i] = u.Access.Audience
			}
		}
	}
	return audiences, err
}

// lockOthers creates what some changes name, and locks their topics and the groups and authors of new posts. It returns
// which of the topics exist, and which of the users whom the stored posts mention.
func (b postBatch) lockOthers(upserts []Upsert) (topics, mentioned map[social.ID]bool, err error) {
	var named []social.Reference
	for _, u := range upserts {
		named = append(named, u.Others()...)
	}
	if err := b.Create(named); err != nil {
		return nil, nil, err
	}
	var topicIDs, groupIDs, authorIDs, mentionIDs []social.ID
	for _, u := range upserts {
		topicIDs = append(topicIDs, b.IDs(u.Topics)...)
		if post := b.find(&u.Post); post != nil {
			topicIDs, mentionIDs = append(topicIDs, post.TopicIDs...), append(mentionIDs, post.MentionIDs...)
		} else if authorIDs = append(authorIDs, b.ID(u.Author)); u.Group != nil {
			groupIDs = append(groupIDs, b.ID(*u.Group))
		}
	}
	if topics, err = b.HoldTopics(topicIDs...); err != nil {
		return nil, nil, err
	}
	groups, err := b.HoldGroups(groupIDs...)
	if err != nil {
		return nil, nil, err
	}
	authors, err := b.LockUserIDs(authorIDs...)
	if err != nil {
		return nil, nil, err
	}
	if len(authors) < len(collect.Set(authorIDs)) || len(groups) < len(collect.Set(groupIDs)) {
		return nil, nil, postgres.ErrRaced
	}
	existing, err := b.ExistingUsers(mentionIDs)
	return topics, existing, err
}

func (b postBatch) draftOf(u Upsert, body social.Body) newPost {
	draft := newPost{Draft: social.Draft{
		Kind: u.Post.Kind, AuthorID: b.ID(u.Author), Body: body, Access: u.Access, ExternalID: u.Post.ExternalID,
		CreatedAt: b.NotAfterNow(u.CreatedAt), EditedAt: u.EditedAt, AsOf: u.AsOf, Quiet: u.Quiet,
	}}
	if u.HasAudience {
		draft.AudienceAsOf = u.AsOf
	}
	if u.Group != nil {
		draft.Group = new(social.GroupRef(b.ID(*u.Group)))
	}
	if subject := b.find(u.Subject); subject != nil {
		draft.Subject = subject.Ref()
	}
	if parent := b.find(u.ReplyTo); parent != nil {
		draft.ReplyTo, draft.parentAuthor = new(parent.Ref()), parent.AuthorID
	}
	return draft
}
