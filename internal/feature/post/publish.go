package post

import (
	"cmp"
	"context"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

func newPublishBatcher(store *postgres.Store) *postgres.Batcher[*social.Draft, *social.Post] {
	return postgres.NewBatcher(store, postgres.BatchedWrite[*social.Draft, *social.Post]{
		Apply:  publishAll,
		Target: func(d *social.Draft) social.ID { return cmp.Or(d.Subject.ID, d.AuthorID) },
		Key: func(d *social.Draft) any {
			if d.IdempotencyKey == "" {
				return d // It depends on no other.
			}
			return keyOf(d)
		},
	})
}

func keyOf(d *social.Draft) postgres.IdempotencyKey {
	return postgres.IdempotencyKey{Author: d.AuthorID, Key: d.IdempotencyKey}
}

// Publish stores a user's post, which is in every follower's feed from then on. With an idempotency
// key that the author has used before, it returns that post instead.
func (s *Service) Publish(ctx context.Context, draft social.Draft) (*social.Post, error) {
	if err := cmp.Or(draft.Check(draft.Kind), draft.CheckNotExpired(),
		social.CheckText("idempotencyKey", draft.IdempotencyKey, social.MaxIdempotencyKey)); err != nil {
		return nil, err
	}
	return s.publishes.Do(ctx, &draft)
}

// publishAll locks and checks the drafts of any users, and creates the posts of those that pass.
func publishAll(tx *postgres.Tx, drafts []*social.Draft) ([]postgres.Outcome[*social.Post], error) {
	rows, err := lockDraftRows(tx, drafts)
	if err != nil {
		return nil, err
	}
	outcomes := make([]postgres.Outcome[*social.Post], len(drafts))
	var accepted []newPost
	var places []int
	for i, draft := range drafts {
		switch first := rows.repeated[keyOf(draft)]; {
		case !rows.authors[draft.AuthorID]:
			outcomes[i].Err = postgres.ErrActorDeleted()
		case first != nil && first.Kind != draft.Kind:
			outcomes[i].Err = social.Conflict("idempotencyKey", "you have used this idempotencyKey for a %s; send a new key", first.Kind)
		case first != nil:
			outcomes[i].Value = first
		default:
			if outcomes[i].Err = rows.check(draft); outcomes[i].Err == nil {
				accepted, places = append(accepted, newPost{Draft: *draft, parentAuthor: rows.parentOf(draft).Author}), append(places, i)
			}
		}
	}
	posts, err := create(tx, accepted)
	for n, post := range posts {
		outcomes[places[n]].Value = post
	}
	return outcomes, err
}

// draftRows is all that decides whether some drafts may be published.
type draftRows struct {
	posts    map[social.UserTarget]postgres.LockedPost // the subjects and the answered comments that each author can see
	topics   map[social.ID]bool
	groups   map[social.ID]*social.Group
	authors  map[social.ID]bool
	repeated map[postgres.IdempotencyKey]*social.Post
	seen     map[social.Pair]bool // which of the users that they mention each author can see
	blocked  map[social.Pair]bool // between each author and those whom they address

	memberships map[social.Pair]postgres.Membership // of each author, in the group of the post or of its subject
	follows     map[social.Pair]bool                // whether each author follows that of the subject, if it matters
}

func lockDraftRows(tx *postgres.Tx, drafts []*social.Draft) (rows draftRows, err error) {
	var posts []postgres.PostTarget
	var topics, groups, authors []social.ID
	var keys []postgres.IdempotencyKey
	var mentions []social.Pair
	for _, d := range drafts {
		for _, ref := range []*social.Ref{&d.Subject, d.ReplyTo} {
			if ref != nil && ref.Kind.IsPost() {
				posts = append(posts, postgres.PostTarget{UserTarget: social.UserTarget{User: d.AuthorID, Target: *ref}})
			}
		}
		if d.Group != nil {
			groups = append(groups, d.Group.ID)
		}
		if d.IdempotencyKey != "" {
			keys = append(keys, keyOf(d))
		}
		topics, authors, mentions = append(topics, d.TopicIDs...), append(authors, d.AuthorID), append(mentions, pairsOf(d.AuthorID, d.MentionIDs...)...)
	}
	if rows.posts, err = tx.LockPosts(posts); err != nil {
		return rows, err
	}
	if rows.topics, err = tx.HoldTopics(topics...); err != nil {
		return rows, err
	}
	if rows.groups, err = tx.HoldGroups(groups...); err != nil {
		return rows, err
	}
	// This also makes parallel requests with one idempotency key take turns, and holds off a ban.
	if rows.authors, err = tx.LockUserIDs(authors...); err != nil {
		return rows, err
	}
	if rows.repeated, err = tx.PostsByKey(keys); err != nil {
		return rows, err
	}
	if rows.seen, err = tx.SeeUsers(mentions); err != nil {
		return rows, err
	}
	err = rows.readStandings(tx, drafts)
	return rows, err
}

// readStandings reads how the locked authors stand to the users and the groups that their drafts address.
func (r *draftRows) readStandings(tx *postgres.Tx, drafts []*social.Draft) (err error) {
	var addressed, inGroups, mustFollow []social.Pair
	for _, d := range drafts {
		subject := r.subjectOf(d)
		addressed, inGroups = append(addressed, r.addressedBy(d)...), append(inGroups, pairsOf(d.AuthorID, subject.Group)...)
		if d.Group != nil {
			inGroups = append(inGroups, pairsOf(d.AuthorID, d.Group.ID)...)
		}
		if subject.WhoCanComment == social.CommentersFollowers {
			mustFollow = append(mustFollow, pairsOf(d.AuthorID, subject.Author)...)
		}
	}
	if r.blocked, err = tx.Blocked(addressed); err != nil {
		return err
	}
	if r.memberships, err = tx.Memberships(0, inGroups...); err != nil {
		return err
	}
	r.follows, err = tx.Holds(tables.Follows, mustFollow...)
	return err
}

// subjectOf returns the zero value unless the draft is a comment on a post that its author can see.
func (r *draftRows) subjectOf(d *social.Draft) postgres.LockedPost {
	return r.posts[social.UserTarget{User: d.AuthorID, Target: d.Subject}]
}

// parentOf returns the zero value unless the draft answers a comment that its author can see.
func (r *draftRows) parentOf(d *social.Draft) postgres.LockedPost {
	if d.ReplyTo == nil {
		return postgres.LockedPost{}
	}
	return r.posts[social.UserTarget{User: d.AuthorID, Target: *d.ReplyTo}]
}

func (r *draftRows) addressedBy(d *social.Draft) []social.Pair {
	return pairsOf(d.AuthorID, append([]social.ID{r.subjectOf(d).Author, r.parentOf(d).Author}, d.MentionIDs...)...)
}

func (r *draftRows) check(d *social.Draft) error {
	if slices.ContainsFunc(d.TopicIDs, func(topic social.ID) bool { return !r.topics[topic] }) {
		return social.NotFound(social.KindTopic)
	}
	var err error
	if d.Group != nil {
		err = r.checkGroup(d)
	}
	if d.Kind == social.KindComment {
		err = cmp.Or(r.checkThread(d), r.checkCommenter(d))
	}
	return cmp.Or(err, checkAddressees(pairsOf(d.AuthorID, d.MentionIDs...), r.seen, r.addressedBy(d), r.blocked))
}

func (r *draftRows) checkGroup(d *social.Draft) error {
	group := r.groups[d.Group.ID]
	if group == nil || d.Group.Kind != social.KindGroup {
		return &social.Error{Code: social.CodeNotFound, Field: "groupId", Message: "groupId names no group; it may have been deleted"}
	}
	return social.CheckPostIn(group, r.memberships[social.Pair{User: d.AuthorID, Object: group.ID}].Standing)
}

func (r *draftRows) checkCommenter(comment *social.Draft) error {
	subject := r.subjectOf(comment)
	return social.CheckComment(social.CommenterFacts{
		WhoCanComment: subject.WhoCanComment, IsAuthor: subject.Author == comment.AuthorID,
		FollowsAuthor: r.follows[social.Pair{User: comment.AuthorID, Object: subject.Author}],
		IsBanned:      r.memberships[social.Pair{User: comment.AuthorID, Object: subject.Group}].IsBanned,
	})
}

func (r *draftRows) checkThread(comment *social.Draft) error {
	if err := comment.Subject.Expect(social.SubjectKinds()...); err != nil || r.subjectOf(comment).Author == 0 {
		return cmp.Or[error](err, social.NotFound(social.SubjectKinds()...))
	}
	if comment.ReplyTo == nil {
		return nil
	}
	if err := comment.ReplyTo.Expect(social.KindComment); err != nil || r.parentOf(comment).Author == 0 {
		return cmp.Or[error](err, social.NotFound(social.PostKinds()...))
	}
	return checkSameSubject("replyToId", r.parentOf(comment).Subject, comment.Subject.ID)
}

func checkSameSubject(field string, parentsSubject, subject social.ID) error {
	if parentsSubject != subject {
		return social.BadInput(field, "%s must be a comment on the same subject", field)
	}
	return nil
}
