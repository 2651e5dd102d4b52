package apptest

import (
	"fmt"
	"maps"
	"time"
)

// Act runs a mutation that takes one id, such as follow, mute, like or deletePost.
func (c *Client) Act(mutation, id string) {
	c.t.Helper()
	c.Must(ActQuery(mutation), Vars{"id": id})
}

// ActQuery is the document of Act, with the variable $id.
func ActQuery(mutation string) string {
	argument := map[string]string{
		"follow": "targetId", "unfollow": "targetId", "like": "postId", "dismissPost": "postId", "unlike": "postId", "deletePost": "id",
		"mute": "userId", "unmute": "userId", "block": "userId", "unblock": "userId", "deleteAccount": "userId",
		"acceptFollowRequest": "userId", "rejectFollowRequest": "userId", "removeFollower": "userId", "removeComment": "id",
		"repost": "postId", "unrepost": "postId", "deleteGroup": "id",
	}[mutation]
	return fmt.Sprintf(`mutation($id: ID!) { %s(%s: $id) { __typename } }`, mutation, argument)
}

// Documents that publish $text, and give the new id as "it.post.id". A comment is on $on.
const (
	BlogQuery     = `mutation($text: String!) { it: publishBlog(input: {title: $text, content: $text}) { post: blog { id } } }`
	QuestionQuery = `mutation($text: String!) { it: askQuestion(input: {title: $text}) { post: question { id } } }`
	CommentQuery  = `mutation($text: String!, $on: ID!) { it: addComment(input: {subjectId: $on, content: $text}) { post: comment { id } } }`
)

// Blog publishes a blog, and gives its id.
func (c *Client) Blog(text string) string {
	c.t.Helper()
	return c.Must(BlogQuery, Vars{"text": text}).Get("it.post.id").String()
}

// Question asks a question, and gives its id.
func (c *Client) Question(text string) string {
	c.t.Helper()
	return c.Must(QuestionQuery, Vars{"text": text}).Get("it.post.id").String()
}

// Comment comments on a blog or a question, and gives the comment's id.
func (c *Client) Comment(on, text string) string {
	c.t.Helper()
	return c.Must(CommentQuery, Vars{"text": text, "on": on}).Get("it.post.id").String()
}

// Topic has a service make a topic, and returns its id.
func (e Endpoint) Topic(externalID string) string {
	e.t.Helper()
	return e.Service().Must(`mutation($id: String!) { upsertTopic(externalId: $id, input: {}) { topic { id } } }`,
		Vars{"id": externalID}).Get("upsertTopic.topic.id").String()
}

// Documents of a service's sync, which return "it.changed" and "it.node.id".
const (
	UpsertPostQuery = `mutation($post: UpsertPostInput!) { it: upsertPost(input: $post) { changed node { id } } }`
	RemoveQuery     = `mutation($target: Reference!) { it: remove(target: $target) { changed node { id } } }`
	SetFollowQuery  = `mutation($user: String!, $target: Reference!, $on: Boolean! = true, $at: DateTime, $quiet: Boolean) {
		it: setFollow(userExternalId: $user, target: $target, on: $on, createdAt: $at, quiet: $quiet) { changed node { id } } }`
	SetLikeQuery = `mutation($user: String!, $target: Reference!, $on: Boolean! = true, $at: DateTime, $quiet: Boolean) {
		it: setLike(userExternalId: $user, post: $target, on: $on, createdAt: $at, quiet: $quiet) { changed node { id } } }`
)

// DateTime returns milliseconds since 1970 as a variable.
func DateTime(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano) }

// SetPrivate makes the client's account private, or public.
func (c *Client) SetPrivate(on bool) {
	c.t.Helper()
	c.Must(SetPrivateQuery, Vars{"on": on})
}

// SetPrivateQuery is the document of SetPrivate, with the variable $on.
const SetPrivateQuery = `mutation($on: Boolean) { updateProfile(input: {isPrivate: $on}) { user { id } } }`

// Hide has a service hide a post, or show it again.
func (e Endpoint) Hide(post string, on bool) {
	e.t.Helper()
	e.Service().Must(`mutation($id: ID!, $on: Boolean!) { setPostHidden(id: $id, hidden: $on) { changed } }`, Vars{"id": post, "on": on})
}

// Suspend has a service suspend a user, or end that.
func (e Endpoint) Suspend(user string, on bool) {
	e.t.Helper()
	e.Service().Must(`mutation($id: ID!, $on: Boolean!) { setUserSuspended(id: $id, suspended: $on) { user { id } } }`, Vars{"id": user, "on": on})
}

// ReplyQuery comments on $on, and returns the new id as "it.post.id". $to and $mentions may be left out.
const ReplyQuery = `mutation($on: ID!, $to: ID, $mentions: [ID!]) {
	it: addComment(input: {subjectId: $on, replyToId: $to, mentionIds: $mentions, content: "text"}) { post: comment { id } } }`

// Reply answers a comment on a blog or a question, and returns the reply's id.
func (c *Client) Reply(on, to string, mentions ...string) string {
	c.t.Helper()
	return c.Must(ReplyQuery, Vars{"on": on, "to": to, "mentions": mentions}).Get("it.post.id").String()
}

// PublishQuery publishes a blog with the fields of $input, and returns the new id as "it.post.id".
const PublishQuery = `mutation($input: PublishBlogInput!) { it: publishBlog(input: $input) { post: blog { id } } }`

// Publish publishes a blog with some fields, and returns its id. Its content is "text" unless they give one.
func (c *Client) Publish(fields Vars) string {
	c.t.Helper()
	input := Vars{"content": "text"}
	maps.Copy(input, fields)
	return c.Must(PublishQuery, Vars{"input": input}).Get("it.post.id").String()
}

// EditQuery edits a post with the fields of $input.
const EditQuery = `mutation($input: EditPostInput!) { it: editPost(input: $input) { changed } }`

// Edit changes some fields of the client's post.
func (c *Client) Edit(post string, fields Vars) {
	c.t.Helper()
	input := Vars{"id": post}
	maps.Copy(input, fields)
	c.Must(EditQuery, Vars{"input": input})
}

// SwitchQuery is the document of setBookmark, setThreadMuted or setPinned, with the variables $id and $on. It returns "it.changed".
func SwitchQuery(mutation string) string {
	return `mutation($id: ID!, $on: Boolean!) { it: ` + mutation + `(postId: $id, on: $on) { changed } }`
}

// Switch runs a SwitchQuery, and reports whether it changed anything.
func (c *Client) Switch(mutation, post string, on bool) bool {
	c.t.Helper()
	return c.Must(SwitchQuery(mutation), Vars{"id": post, "on": on}).Get("it.changed").Bool()
}

// Sees reports whether node finds an id for the client.
func (c *Client) Sees(id string) bool {
	c.t.Helper()
	return c.Must(`query($id: ID!) { node(id: $id) { id } }`, Vars{"id": id}).Get("node.id").Exists()
}

// FollowOptionsQuery sets the options $input of the follow of $id, and returns "it.changed".
const FollowOptionsQuery = `mutation($id: ID!, $input: FollowOptionsInput!) { it: setFollowOptions(targetId: $id, input: $input) { changed } }`

// SetFollowOptions changes some options of one of the client's follows, and reports whether that changed anything.
func (c *Client) SetFollowOptions(target string, options Vars) bool {
	c.t.Helper()
	return c.Must(FollowOptionsQuery, Vars{"id": target, "input": options}).Get("it.changed").Bool()
}
