package transfer

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/bulk"
)

func (i *Import) postRow(row datedRow) (_ bulk.ImportRow, err error) {
	kind := social.Kind(i.options.Kind.noun())
	p := bulk.ImportedPost{Line: row.Line, CreatedAt: row.createdAt, EditedAt: row.editedAt}
	if id := i.value(row, "id"); id != "" {
		err = readID("id", id, &p.ID)
	}
	if err := cmp.Or(err, readID("author", i.value(row, "author"), &p.Author)); err != nil {
		return nil, err
	}
	if kind == social.KindComment {
		p.SubjectKind, err = readKind("subject_kind", i.value(row, "subject_kind"), social.SubjectKinds(), i.targetKind)
		if err := cmp.Or(err, readID("subject", i.value(row, "subject"), &p.Subject)); err != nil {
			return nil, err
		}
	}
	if parent := withoutNull(i.value(row, "reply_to")); parent != "" {
		if err := readID("reply_to", parent, &p.ReplyTo); err != nil {
			return nil, err
		}
	}
	if group := withoutNull(i.value(row, "group")); group != "" {
		if err := readID("group", group, &p.Group); err != nil {
			return nil, err
		}
	}
	p.Access, err = i.readAccess(row)
	if err := cmp.Or(err, i.readSwitch(row, "hidden", &p.IsHidden)); err != nil {
		return nil, err
	}
	if p.Mentions, err = i.readIDs(row, "mentions"); err != nil {
		return nil, err
	}
	if p.Topics, err = i.readIDs(row, "topics"); err != nil {
		return nil, err
	}
	if p.Body, err = i.readBody(row); err != nil {
		return nil, err
	}
	if p.ID == "" {
		p.Identity = identity(p, row.givenAt)
	}
	return p, cmp.Or(p.Check(kind), social.CheckTopicCount("topics", kind, len(p.Topics)), social.CheckCount("mentions", len(p.Mentions), social.MaxMentions))
}

func (i *Import) readBody(row datedRow) (body social.Body, err error) {
	body = social.Body{Title: unlessBlank(i.value(row, "title")), Content: i.value(row, "content")}
	if body.ImageURLs, err = readURLs("image_urls", i.value(row, "image_urls")); err != nil {
		return body, err
	}
	labels, err := readList("labels", i.value(row, "labels"), splitAtSeparators)
	if body.Labels = collect.Distinct(labels); err != nil {
		return body, err
	}
	body.Metadata, err = readMetadata(i.value(row, "metadata"))
	return body, err
}

// readAccess refuses any word that it does not know, so that no post reaches more people than was meant.
func (i *Import) readAccess(row datedRow) (social.Access, error) {
	access := social.Access{ExpiresAt: row.expiresAt}
	switch text := i.value(row, "audience"); strings.ToLower(text) {
	case "", "null", "everyone", "public":
	case "followers":
		access.Audience = social.AudienceFollowers
	case "author":
		access.Audience = social.AudienceAuthor
	default:
		return access, social.BadInput("audience", "audience must be everyone, followers or author, not %.40q", text)
	}
	switch text := i.value(row, "who_can_comment"); strings.ToLower(text) {
	case "", "null", "everyone":
	case "followers":
		access.WhoCanComment = social.CommentersFollowers
	case "nobody":
		access.WhoCanComment = social.CommentersNobody
	default:
		return access, social.BadInput("who_can_comment", "who_can_comment must be everyone, followers or nobody, not %.40q", text)
	}
	return access, nil
}

// identity returns what a post without an id is known by. It must never change, or a file that is
// imported again would add its posts twice.
func identity(p bulk.ImportedPost, givenAt *social.Millis) []string {
	parts := []string{p.Author, p.Subject, tabular.PlainLineBreaks(p.Title), tabular.PlainLineBreaks(p.Content)}
	if givenAt != nil {
		parts = append(parts, fmt.Sprint(int64(*givenAt)))
	}
	// Text alone does not tell apart two photos, or the same few words about two topics.
	if p.Title == "" && (p.Subject == "" || social.IsBlank(p.Content)) {
		parts = append(parts, p.Metadata, fmt.Sprintf("%x", p.ImageURLs), fmt.Sprintf("%x", p.Topics))
	}
	if p.Group != "" { // The same words in two groups are two posts.
		parts = append(parts, "group:"+p.Group)
	}
	return parts
}
