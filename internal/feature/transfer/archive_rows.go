package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/social/formula"
)

// archiveRow holds a row's values by the names of the database's columns. NULL is nil.
type archiveRow map[string]any

// valueOf returns a column's value, or the zero value for NULL.
func valueOf[T any](row archiveRow, column string) T {
	value, _ := row[column].(T)
	return value
}

func (r archiveRow) text(column string) string { return valueOf[string](r, column) }

func (r archiveRow) optionalText(column string) *string {
	if r[column] == nil {
		return nil
	}
	return new(r.text(column))
}

func completeUser(row archiveRow) error {
	row["handle_key"] = social.HandleKey(row.text("handle"))
	for _, kind := range valueOf[[]string](row, "muted_kinds") {
		if !slices.Contains(social.ActivityKinds(), social.ActivityKind(kind)) {
			return fmt.Errorf("muted_kinds has %.40q, which is not one of %s", kind, social.ActivityKinds())
		}
	}
	if err := checkMetadata(row.text("metadata")); err != nil {
		return err
	}
	return social.Profile{
		Handle: row.text("handle"), Name: row.text("name"), AvatarURL: row.optionalText("avatar_url"), Bio: row.optionalText("bio"),
	}.Check()
}

func completeDetails(row archiveRow) error {
	return social.Details{
		Name: row.text("name"), Description: row.optionalText("description"), ImageURL: row.optionalText("image_url"), Metadata: row.text("metadata"),
	}.Check()
}

func completePost(row archiveRow) error {
	kind := social.Kind(row.text("kind"))
	if (row["subject_id"] != nil) != (kind == social.KindComment) {
		return errors.New("every comment has a subject_id, and no other post has one")
	}
	if kind != social.KindComment && (row["subject_kind"] != nil || row["subject_author_id"] != nil || row["reply_to_id"] != nil) {
		return errors.New("only a comment has a subject_kind, a subject_author_id or a reply_to_id")
	}
	for _, column := range []string{"audience", "who_can_comment", "expires_ms", "group_id", "pinned_ms"} {
		if kind == social.KindComment && row[column] != nil {
			return errors.New("a comment has no audience, who_can_comment, expires_at, group_id or pinned_at")
		}
	}
	if valueOf[bool](row, "in_private_group") && row["group_id"] == nil {
		return errors.New("a post that is in_private_group has a group_id")
	}
	if err := social.CheckTopicCount("topic_ids", kind, len(valueOf[[]int64](row, "topic_ids"))); err != nil {
		return err
	}
	if err := social.CheckCount("mention_ids", len(valueOf[[]int64](row, "mention_ids")), social.MaxMentions); err != nil {
		return err
	}
	return social.Body{
		Title: row.text("title"), Content: row.text("content"), ImageURLs: valueOf[[]string](row, "image_urls"), Metadata: row.text("metadata"),
		Labels: valueOf[[]string](row, "labels"),
	}.CheckLimits(kind)
}

// completeReaction takes any name, because a name that is off the server's list stays on its posts.
func completeReaction(row archiveRow) error {
	return social.CheckText("reaction", row.text("reaction"), social.MaxReaction)
}

func completeComplaint(row archiveRow) error {
	return social.CheckText("reason", row.text("reason"), social.MaxReason)
}

func checkRanking(row archiveRow) error {
	if err := cmp.Or(social.CheckRankingName("name", row.text("name")), social.CheckText("formula", row.text("formula"), social.MaxFormula)); err != nil {
		return err
	}
	if _, err := formula.Compile(row.text("formula")); err != nil {
		return fmt.Errorf("the formula is refused: %w", err)
	}
	return nil
}
