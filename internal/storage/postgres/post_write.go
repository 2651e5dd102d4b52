package postgres

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
)

// LockAnyPosts locks the posts with some ids, whoever can see them, and returns those that are not deleted.
func (t *Tx) LockAnyPosts(ids []social.ID) (map[social.ID]*social.Post, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := db.Models[postRow](t.ctx, t.tx, `
		FROM posts p WHERE id = ANY (@ids::bigint[]) AND `+rule.Unrestricted.CanSeePost("p")+` ORDER BY id DESC FOR `+forWrite, db.Args{"ids": ids})
	return byID(rows, (*postRow).entry), err
}

// IdempotencyKey is a key that an author has given a post.
type IdempotencyKey struct {
	Author social.ID
	Key    string
}

// PostsByKey returns the posts that were published with some idempotency keys. It frees the keys of those that have ended.
func (t *Tx) PostsByKey(keys []IdempotencyKey) (map[IdempotencyKey]*social.Post, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	type keyedPostRow struct {
		social.Post
		IdempotencyKey string
	}
	rows, err := db.Models[keyedPostRow](t.ctx, t.tx, `
		FROM unnest(@authors::bigint[], @keys::text[]) wanted (author, key),
			LATERAL (SELECT * FROM posts WHERE author_id = author AND idempotency_key = key OFFSET 0) p`,
		db.Args{
			"authors": collect.Map(keys, func(k IdempotencyKey) social.ID { return k.Author }),
			"keys":    collect.Map(keys, func(k IdempotencyKey) string { return k.Key }),
		})
	if len(rows) == 0 || err != nil {
		return nil, err
	}
	freed, err := t.idSet(`UPDATE posts p SET idempotency_key = NULL WHERE id = ANY (@ids::bigint[]) AND `+rule.Ended("p")+` RETURNING id`,
		db.Args{"ids": collect.Map(rows, func(row *keyedPostRow) social.ID { return row.ID })})
	posts := map[IdempotencyKey]*social.Post{}
	for _, row := range rows {
		if !freed[row.ID] {
			posts[IdempotencyKey{Author: row.AuthorID, Key: row.IdempotencyKey}] = &row.Post
		}
	}
	return posts, err
}

// CreatePosts stores posts, in order, and counts them. It returns ErrRaced if an external id has been taken
// or deleted meanwhile. The authors, the subjects and the comments that they answer must be locked, and the groups held.
func (t *Tx) CreatePosts(drafts []social.Draft) ([]*social.Post, error) {
	if len(drafts) == 0 {
		return nil, nil
	}
	posts := collect.Map(drafts, postOf)
	var external []social.Reference
	for _, draft := range drafts {
		if draft.ExternalID != "" {
			external = append(external, social.ExternalReference(draft.Kind, draft.ExternalID))
		}
	}
	if err := t.createExternal(external, false, func() error { return t.insertPosts(drafts, posts) }); err != nil {
		return nil, err
	}
	return posts, t.countComments(1, posts...)
}

func postOf(draft social.Draft) *social.Post {
	post := &social.Post{Kind: draft.Kind, AuthorID: draft.AuthorID, SubjectID: draft.Subject.ID, Body: draft.Body, Access: draft.Access, EditedAt: draft.EditedAt}
	if draft.ReplyTo != nil {
		post.ReplyToID = draft.ReplyTo.ID
	}
	if draft.Group != nil {
		post.GroupID = draft.Group.ID
	}
	if draft.ExternalID != "" {
		post.ImportKey = social.ImportKey(draft.ExternalID)
	}
	return post
}

// insertPosts also fills in what the database decides of each post.
func (t *Tx) insertPosts(drafts []social.Draft, posts []*social.Post) error {
	args := bodyArgs(posts)
	args["kinds"] = collect.Map(posts, func(p *social.Post) string { return string(p.Kind) })
	args["authors"] = collect.Map(posts, func(p *social.Post) social.ID { return p.AuthorID })
	args["subjects"] = collect.Map(posts, func(p *social.Post) social.ID { return p.SubjectID })
	args["parents"] = collect.Map(posts, func(p *social.Post) social.ID { return p.ReplyToID })
	args["groups"] = collect.Map(posts, func(p *social.Post) social.ID { return p.GroupID })
	args["audience_as_of"] = collect.Map(drafts, func(d social.Draft) *int64 { return (*int64)(d.AudienceAsOf) })
	args["import_keys"] = collect.Map(posts, func(p *social.Post) string { return p.ImportKey })
	args["keys"] = collect.Map(drafts, func(d social.Draft) string { return d.IdempotencyKey })
	args["created"] = collect.Map(drafts, func(d social.Draft) *int64 { return (*int64)(d.CreatedAt) })
	args["as_of"] = collect.Map(drafts, func(d social.Draft) *int64 { return (*int64)(d.AsOf) })
	type storedPost struct {
		ID, SubjectAuthorID social.ID
		CreatedAt           social.Millis
		SubjectKind         social.Kind
		InPrivateGroup      bool
	}
	stored, err := db.Query[storedPost](t.ctx, t.tx, `
		INSERT INTO posts (`+bodyColumnsSQL+`, kind, author_id, subject_id, reply_to_id, import_key, idempotency_key, created_ms, as_of_ms,
			audience_as_of_ms, group_id, in_private_group)
		SELECT `+bodyValuesSQL+`, kind::kind, author, nullif(subject, 0), nullif(parent, 0), nullif(import_key, ''), nullif(key, ''),
			coalesce(created, now_ms()), as_of, audience_as_of, nullif(in_group, 0),
			in_group <> 0 AND EXISTS (SELECT FROM groups WHERE id = in_group AND is_private OFFSET 0)
		FROM (SELECT `+bodyArraysSQL+`, unnest(@kinds::text[]), unnest(@authors::bigint[]), unnest(@subjects::bigint[]),
				unnest(@parents::bigint[]), unnest(@import_keys::text[]), unnest(@keys::text[]), unnest(@created::bigint[]),
				unnest(@as_of::bigint[]), unnest(@audience_as_of::bigint[]), unnest(@groups::bigint[]))
			body (`+bodyColumnsSQL+`, kind, author, subject, parent, import_key, key, created, as_of, audience_as_of, in_group)
		ON CONFLICT (import_key, kind) WHERE import_key IS NOT NULL DO NOTHING
		RETURNING id, coalesce(subject_author_id, 0), created_ms, coalesce(subject_kind::text, ''), in_private_group`, args)
	if err != nil || len(stored) < len(posts) {
		return cmp.Or(err, ErrRaced)
	}
	slices.SortFunc(stored, func(a, b storedPost) int { return cmp.Compare(a.ID, b.ID) }) // The ids were given out in order.
	for i, row := range stored {
		posts[i].ID, posts[i].CreatedAt, posts[i].SubjectKind, posts[i].SubjectAuthorID = row.ID, row.CreatedAt, row.SubjectKind, row.SubjectAuthorID
		posts[i].InPrivateGroup = row.InPrivateGroup
	}
	return nil
}

// UpdatePosts stores the bodies, the access and the times of edit of locked posts.
func (t *Tx) UpdatePosts(posts []*social.Post) error {
	if len(posts) == 0 {
		return nil
	}
	args := bodyArgs(posts)
	args["ids"] = collect.Map(posts, func(p *social.Post) social.ID { return p.ID })
	return t.exec(`
		UPDATE posts p SET (`+bodyColumnsSQL+`) = (`+bodyValuesSQL+`)
		FROM (SELECT `+bodyArraysSQL+`, unnest(@ids::bigint[])) body (`+bodyColumnsSQL+`, id)
		WHERE p.id = body.id AND p.id = ANY (@ids::bigint[])`, args)
}

// The columns that an edit can change, the arrays of bodyArgs that hold them, and their values in a row
// named body. PostgreSQL has no arrays of lists that differ in length, so each list travels as text.
// The arrays are unnested in a SELECT, because in a FROM each would first be copied into a table of its own.
const (
	bodyColumnsSQL = `title, content, image_urls, metadata, topic_ids, mention_ids, edited_ms, audience, who_can_comment, expires_ms, labels`
	bodyArraysSQL  = `unnest(@titles::text[]), unnest(@contents::text[]), unnest(@images::text[]), unnest(@metadata::text[]),
		unnest(@topics::text[]), unnest(@mentions::text[]), unnest(@edited::bigint[]), unnest(@audiences::text[]),
		unnest(@commenters::text[]), unnest(@expires::bigint[]), unnest(@labels::text[])`
	bodyValuesSQL = `body.title, body.content, ARRAY(SELECT json_array_elements_text(nullif(body.image_urls, 'null')::json)),
		nullif(body.metadata, '')::json, nullif(body.topic_ids::bigint[], '{}'), nullif(body.mention_ids::bigint[], '{}'), body.edited_ms,
		nullif(body.audience, ''), nullif(body.who_can_comment, ''), body.expires_ms,
		nullif(ARRAY(SELECT json_array_elements_text(nullif(body.labels, 'null')::json)), '{}')`
)

func bodyArgs(posts []*social.Post) db.Args {
	return db.Args{
		"titles":     collect.Map(posts, func(p *social.Post) string { return p.Title }),
		"contents":   collect.Map(posts, func(p *social.Post) string { return p.Content }),
		"metadata":   collect.Map(posts, func(p *social.Post) string { return p.Metadata }),
		"topics":     collect.Map(posts, func(p *social.Post) string { return idListText(p.TopicIDs) }),
		"mentions":   collect.Map(posts, func(p *social.Post) string { return idListText(p.MentionIDs) }),
		"edited":     collect.Map(posts, func(p *social.Post) *int64 { return (*int64)(p.EditedAt) }),
		"audiences":  collect.Map(posts, func(p *social.Post) string { return string(p.Audience) }),
		"commenters": collect.Map(posts, func(p *social.Post) string { return string(p.WhoCanComment) }),
		"expires":    collect.Map(posts, func(p *social.Post) *int64 { return (*int64)(p.ExpiresAt) }),
		"images":     collect.Map(posts, func(p *social.Post) string { return jsonList(p.ImageURLs) }),
		"labels":     collect.Map(posts, func(p *social.Post) string { return jsonList(p.Labels) }),
	}
}

func jsonList(texts []string) string {
	list, _ := json.Marshal(texts) // Strings always can be.
	return string(list)
}

// idListText returns ids as PostgreSQL writes an array.
func idListText(ids []social.ID) string {
	return "{" + strings.Join(collect.Map(ids, func(id social.ID) string { return fmt.Sprint(int64(id)) }), ",") + "}"
}

// FormerMentions returns those of some users whom an edit has taken out of a post's mentions.
func (t *Tx) FormerMentions(post social.ID, users []social.ID) (former []social.ID, err error) {
	if len(users) > 0 {
		_, err = t.scan(t.tx.NewSelect().Model((*formerMentionRow)(nil)).Column("user_id").
			Where("post_id = ? AND user_id IN (?)", post, bun.List(users)), &former)
	}
	return former, err
}

// AddFormerMentions remembers that a post has mentioned some users.
func (t *Tx) AddFormerMentions(post social.ID, users []social.ID) error {
	if len(users) == 0 {
		return nil
	}
	rows := collect.Map(users, func(user social.ID) formerMentionRow { return formerMentionRow{PostID: post, UserID: user} })
	return t.run(t.tx.NewInsert().Model(&rows).On("CONFLICT DO NOTHING"))
}
