package transfer

import (
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// The columns that hold times. createdAt is the last of every kind.
const (
	createdAt = "created_at"
	editedAt  = "edited_at"
	expiresAt = "expires_at"
)

func createdColumn(moreAliases string) tabular.Column {
	return tabular.Column{Name: createdAt, Aliases: moreAliases + ` create_time created_time created created_on created_date create_date
		creation_time creation_date date_created created_utc created_ms gmt_create inserted_at published_at posted_at published
		pub_date publish_date published_date publication_date date_published post_date posted_on published_on
		followed_at joined_at date_joined registered_at timestamp datetime date time ts since`}
}

func metadataColumn() tabular.Column { return tabular.Column{Name: "metadata", AnyJSON: true} }

func userFormat() tabular.Format {
	return tabular.Format{Columns: []tabular.Column{
		{Name: "id", Required: true, Key: true, Aliases: "external_id user_id account_id uid"},
		{Name: "handle", Word: true, Aliases: "username screen_name login"},
		{Name: "name", Text: true, Aliases: "display_name full_name nickname"},
		{Name: "avatar_url", Aliases: "avatar profile_image_url photo_url picture"},
		{Name: "bio", Text: true, Aliases: "biography about about_me description"},
		{Name: "private", AnyJSON: true, Aliases: "is_private protected is_protected"},
		metadataColumn(),
		createdColumn(""),
	}}
}

func topicFormat() tabular.Format {
	return tabular.Format{Columns: []tabular.Column{
		{Name: "id", Required: true, Key: true, Aliases: "external_id topic_id"},
		{Name: "name", Text: true, Aliases: "display_name title"},
		{Name: "description", Text: true, Aliases: "about summary"},
		{Name: "image_url", Aliases: "image photo_url picture logo_url"},
		metadataColumn(),
		createdColumn(""),
	}}
}

func groupFormat() tabular.Format {
	return tabular.Format{Columns: []tabular.Column{
		{Name: "id", Required: true, Key: true, Aliases: "external_id group_id"},
		{Name: "private", Required: true, AnyJSON: true, Aliases: "is_private"},
		{Name: "name", Text: true, Aliases: "display_name title group_name"},
		{Name: "description", Text: true, Aliases: "about summary"},
		{Name: "image_url", Aliases: "image photo_url picture logo_url"},
		{Name: "only_admins_post", AnyJSON: true},
		metadataColumn(),
		createdColumn(""),
	}}
}

// memberFormat has both role and admin, because a role of 1 is a code that may not mean an admin.
func memberFormat() tabular.Format {
	return tabular.Format{Edges: true, Columns: []tabular.Column{
		{Name: "user", Required: true, Aliases: "user_id user_external_id account_id uid " + spellings("member")},
		{Name: "group", Required: true, Aliases: "group_id group_external_id"},
		{Name: "role", Aliases: "member_role"},
		{Name: "admin", AnyJSON: true, Aliases: "is_admin"},
		createdColumn(""),
	}}
}

func postFormat(kind social.Kind) tabular.Format {
	id := tabular.Column{Name: "id", Key: true, Aliases: string(kind) + "_id external_id"}
	author := tabular.Column{Name: "author", Required: true, Aliases: `author_id author_external_id user_id owner_id owner_user_id
		creator_id created_by user uid`}
	content := tabular.Column{Name: "content", Required: true, Text: true, Aliases: "body text message comment description"}
	var columns []tabular.Column
	if kind == social.KindComment {
		columns = []tabular.Column{
			id, author,
			{Name: "subject", Required: true, Aliases: "subject_id post_id blog_id question_id commentable_id"},
			content,
			{Name: "subject_kind", Aliases: "subject_type commentable_type"},
			{Name: "reply_to", Aliases: "reply_to_id in_reply_to in_reply_to_id parent_comment_id parent_id"},
		}
	} else {
		id.Aliases += " post_id"
		columns = []tabular.Column{
			id, author,
			{Name: "title", Required: kind == social.KindQuestion, Text: true, Aliases: "headline"},
			content,
			{Name: "topics", AnyJSON: true, Aliases: "topic_external_ids topic_ids topic_id topic"},
			{Name: "group", Aliases: "group_id group_external_id"},
			// A column such as visibility is no alias, because each application gives its words another meaning.
			{Name: "audience"},
			{Name: "who_can_comment"},
			{Name: expiresAt, Aliases: "expire_time"},
		}
	}
	if kind != social.KindQuestion {
		columns[slices.Index(columns, content)].MayBeAbsent = true // An image or metadata will do.
		columns = append(columns, tabular.Column{Name: "image_urls", AnyJSON: true, Aliases: "images image_url photo_urls photos"})
	}
	edited := tabular.Column{Name: editedAt, Aliases: "edit_time edited_time edited_on last_edited_at"}
	mentions := tabular.Column{Name: "mentions", AnyJSON: true, Aliases: "mention_external_ids mention_ids mentioned_user_ids"}
	hidden := tabular.Column{Name: "hidden", AnyJSON: true, Aliases: "is_hidden"}
	labels := tabular.Column{Name: "labels", AnyJSON: true}
	return tabular.Format{Columns: append(columns, mentions, labels, hidden, metadataColumn(), edited, createdColumn(""))}
}

// pairFormat returns the format of a table of pairs. The two ends come first, and then any column for the kind of the second.
func pairFormat(table tables.Pairs) tabular.Format {
	switch {
	case table.Relation == social.Follows:
		return followFormat()
	case table.HasObjects(social.KindUser):
		return userPairFormat(table.Doer, table.Done)
	default:
		return postPairFormat(table)
	}
}

func followFormat() tabular.Format {
	// user_id is whichever end the other column is not.
	return tabular.Format{Edges: true, Columns: []tabular.Column{
		{Name: "follower", Required: true, Aliases: `follower_id follower_user_id follower_uid subscriber_id subscriber fan_id
			from_user_id source_user_id user_id account_id source source_id src src_id from from_id from_user from_node_id
			user uid following_user_id`},
		{Name: "followee", Required: true, Aliases: `followee_id followee_user_id followee_uid followed followed_id followed_user_id
			followed_user follow_user_id following following_id following_user_id follows follows_id target target_id target_user_id
			target_account_id dst dst_id dest destination to to_id to_user to_user_id to_node_id account_address user_id user uid
			followable_id topic_id topic question_id question`},
		{Name: "followee_kind", Aliases: "followee_type target_kind target_type followable_type"},
		{Name: "show_posts", AnyJSON: true},
		{Name: "show_comments", AnyJSON: true},
		{Name: "show_reposts", AnyJSON: true, Aliases: "show_reblogs show_boosts"},
		{Name: "notify", AnyJSON: true, Aliases: "notify_on_new_posts"},
		createdColumn(""),
	}}
}

// postPairFormat is for what a user does to a post, such as a like.
func postPairFormat(table tables.Pairs) tabular.Format {
	doer, done, object := table.Doer, table.Done, Kind(table.Table).noun()+"able"
	columns := []tabular.Column{
		{Name: "user", Required: true, Aliases: spellings(doer) + done + "_by user_id user_external_id account_id uid"},
		{Name: "post", Required: true, Aliases: "post_id " + object + "_id target target_id status_id blog_id question_id comment_id blog question comment"},
		{Name: "post_kind", Aliases: "post_type " + object + "_type target_kind target_type"},
	}
	if table.HasReaction {
		columns = append(columns, tabular.Column{Name: "reaction", Aliases: "reaction_name reaction_type"})
	}
	return tabular.Format{Edges: true, Columns: append(columns, createdColumn(done+"_at"))}
}

// userPairFormat is for what one user does to another, such as a mute. As in follows, user_id is whichever end the other column is not.
func userPairFormat(doer, done string) tabular.Format {
	return tabular.Format{Edges: true, Columns: []tabular.Column{
		{Name: doer, Required: true, Aliases: spellings(doer) + done + "_by from_user_id source_user_id user_id account_id source source_id from from_id user uid"},
		{Name: done, Required: true, Aliases: spellings(done) + `target target_id target_user_id target_account_id
			to to_id to_user_id account_address user_id user uid`},
		createdColumn(done + "_at"),
	}}
}

// spellings returns the usual headers for a user in some role.
func spellings(role string) string { return strings.ReplaceAll("* *_id *_user_id *_user ", "*", role) }
