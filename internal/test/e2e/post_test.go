package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

const (
	postPublish = `mutation($input: PublishBlogInput!) { publishBlog(input: $input) { blog { id } } }`
	postEdit    = `mutation($input: EditPostInput!) { editPost(input: $input) { post { id } } }`
	postRead    = `query($id: ID!) { blog(id: $id) { title content imageUrls metadata createdAt editedAt } }`
)

func TestTextAndMetadataComeBackAsSent(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	me := s.User("me")
	const text = " '; DROP TABLE posts; -- ?0 $1 \\' \"<b>\" \r\n\t\x01 e\u0301 \u2028 👩‍👩‍👧 עברית "
	const metadata = `{"z":12345678901234567890123,"deep":{"":[1.50,null,[]]},"huge":1e100000,"a":"\u0000"}`
	images := []string{`https://example.com/{a},"b"\c'`, "http://example.com/NULL"}
	id := me.Must(postPublish, vars{"input": vars{"title": text, "content": text, "imageUrls": images, "metadata": json.RawMessage(metadata)}}).
		Get("publishBlog.blog.id").String()

	blog := me.Must(postRead, vars{"id": id}).Get("blog")
	require.Equal(t, []string{text, text, metadata}, []string{blog.Get("title").String(), blog.Get("content").String(), blog.Get("metadata").Raw})
	require.Equal(t, images, apptest.Strings(blog.Get("imageUrls")))

	require.Equal(t, `{"z":[0.12345678901234567890123,7],"b":[],"a":"\"<"}`, me.Must(`mutation($seven: JSON) {
		askQuestion(input: {title: "t", metadata: {z: [0.12345678901234567890123, $seven], b: [], a: "\"<"}}) { question { metadata } } }`,
		vars{"seven": 7}).Get("askQuestion.question.metadata").Raw)
}

func TestPostLimits(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	me := s.User("me")
	urls := strings.Fields(strings.Repeat("https://example.com/i.png ", 21))
	me.Must(postPublish, vars{"input": vars{
		"title": strings.Repeat("😀", 300), "content": strings.Repeat("😀", 50_000), "imageUrls": urls[:20],
		"metadata": vars{"k": strings.Repeat("x", 8192-len(`{"k":""}`))},
	}})
	for field, values := range map[string][]any{
		"title":          {"", " \n\u00a0", strings.Repeat("x", 301), "a\x00"},
		"content":        {strings.Repeat("x", 50_001), "\x00"},
		"imageUrls":      {urls, []string{"ftp://example.com/i"}, []string{"/i.png"}, []string{"https://"}},
		"metadata":       {vars{"k": strings.Repeat("x", 8192)}, []int{1}, "text"},
		"idempotencyKey": {strings.Repeat("x", 256), "\x00"},
	} {
		for _, value := range values {
			input := vars{"title": "t", "content": "c"}
			input[field] = value
			requireRefused(t, me.Do(postPublish, vars{"input": input}), "BAD_USER_INPUT", field)
		}
	}
	requireRefused(t, me.Do(`{ posts(first: 101) { nodes { id } } }`), "BAD_USER_INPUT", "first")
	for field, payload := range map[string]string{
		"first": `comments(first: $n) { nodes { id } }`, "length": `... { excerpt(length: $n) }`,
		"after": `author { followers(after: "nonsense") { totalCount } posts(first: 1) { nodes { excerpt(length: $n) } } }`,
	} {
		requireRefused(t, me.Do(`mutation($n: Int) { publishBlog(input: {title: "t", content: "c"}) { blog { `+payload+` } } }`, vars{"n": -1}),
			"BAD_USER_INPUT", field)
	}
	require.Equal(t, 1, s.Count(t, "posts"), "a refused mutation changes nothing")
}

func TestExcerptKeepsCharactersWhole(t *testing.T) {
	t.Parallel()
	me := apptest.Start(t).User("me")
	id := me.Blog("e\u0301👩‍👩‍👧🇫🇷" + strings.Repeat("x", 200))
	blog := me.Must(`query($id: ID!) { blog(id: $id) { none: excerpt(length: 0) two: excerpt(length: 2) excerpt all: excerpt(length: 999) content } }`,
		vars{"id": id}).Get("blog")
	require.Empty(t, blog.Get("none").String())
	require.Equal(t, "e\u0301👩‍👩‍👧", blog.Get("two").String())
	require.Equal(t, "e\u0301👩‍👩‍👧🇫🇷"+strings.Repeat("x", 137), blog.Get("excerpt").String())
	require.Equal(t, blog.Get("content").String(), blog.Get("all").String())
	requireRefused(t, me.Do(`{ posts { nodes { excerpt(length: -1) } } }`), "BAD_USER_INPUT", "length")
}

func TestIdempotencyKeyMakesOnePost(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	me, other := s.User("me"), s.User("other")
	input := vars{"input": vars{"title": "t", "content": "c", "idempotencyKey": "key"}}
	replies := inParallel(t, 20, func(int) (apptest.Reply, error) { return me.Try(postPublish, input) })
	id := replies[0].Get("data.publishBlog.blog.id").String()
	for _, reply := range replies {
		require.Equal(t, id, reply.Get("data.publishBlog.blog.id").String(), reply.Raw)
	}
	require.Equal(t, 1, s.Count(t, "posts"))

	requireRefused(t, me.Do(`mutation { askQuestion(input: {title: "t", idempotencyKey: "key"}) { __typename } }`), "CONFLICT", "idempotencyKey")
	require.NotEqual(t, id, other.Must(postPublish, input).Get("publishBlog.blog.id").String(), "keys are per user")
	me.Act("deletePost", id)
	require.NotEqual(t, id, me.Must(postPublish, input).Get("publishBlog.blog.id").String(), "and end with their post")
}

func TestEditPost(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, author := readerAndAuthor(s)
	ids := blogsAt(t, s, author, 1000, 2000)
	edit := func(c *apptest.Client, input vars) apptest.Reply {
		input["id"] = ids[0]
		return c.Do(postEdit, vars{"input": input})
	}
	require.Empty(t, edit(author, vars{"title": "text"}).Code())
	require.Equal(t, "null", reader.Must(postRead, vars{"id": ids[0]}).Get("blog.editedAt").Raw, "nothing changed")

	require.Empty(t, edit(author, vars{"content": "new", "metadata": vars{"a": 1}, "imageUrls": []string{"https://example.com/i"}}).Code())
	require.Empty(t, edit(author, vars{"imageUrls": nil}).Code())
	requireRefused(t, edit(reader, vars{"title": "mine now"}), "FORBIDDEN", "")
	requireRefused(t, edit(author, vars{"title": nil}), "BAD_USER_INPUT", "title")
	requireRefused(t, edit(author, vars{"content": nil}), "BAD_USER_INPUT", "content")
	require.JSONEq(t, `{"title": "text", "content": "new", "imageUrls": [], "metadata": {"a": 1},
		"createdAt": "1970-01-01T00:00:01.000Z", "editedAt": "1970-01-01T00:00:02.000Z"}`, reader.Must(postRead, vars{"id": ids[0]}).Get("blog").Raw)
	require.Equal(t, newestFirst(ids), reader.Feed(nil).IDs)

	requireRefused(t, author.Do(postEdit, vars{"input": vars{"id": author.Comment(ids[0], "c"), "title": "t"}}), "BAD_USER_INPUT", "title")
}

func TestCommentsAndLikes(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	reader, author := readerAndAuthor(s)
	blog := author.Blog("text")
	comments := []string{reader.Comment(blog, "one"), reader.Comment(blog, "two")}
	requireRefused(t, author.Do(apptest.CommentQuery, vars{"on": comments[0], "text": "a reply"}), "NOT_FOUND", "")
	for _, reply := range inParallel(t, 10, func(int) (apptest.Reply, error) { return reader.Try(apptest.ActQuery("like"), vars{"id": blog}) }) {
		require.Empty(t, reply.Code(), reply.Raw)
	}
	author.Act("like", blog)
	author.Act("unlike", blog)
	author.Act("unlike", blog)
	data := reader.Must(`query($id: ID!) { blog(id: $id) { likeCount viewerHasLiked commentCount comments { nodes { id } } } viewer { commentCount } }`, vars{"id": blog})
	require.Equal(t, `[1,true,2,2]`, data.Get(`[blog.likeCount,blog.viewerHasLiked,blog.commentCount,viewer.commentCount]`).Raw)
	require.Equal(t, newestFirst(comments), apptest.Strings(data.Get("blog.comments.nodes.#.id")))

	const remove = `mutation($id: ID!) { deletePost(id: $id) { deletedId deletedType subject { commentCount } } }`
	requireRefused(t, s.User("stranger").Do(remove, vars{"id": comments[0]}), "FORBIDDEN", "")
	require.JSONEq(t, `{"deletedId": "`+comments[0]+`", "deletedType": "Comment", "subject": {"commentCount": 1}}`,
		reader.Must(remove, vars{"id": comments[0]}).Get("deletePost").Raw)
	requireRefused(t, reader.Do(remove, vars{"id": comments[0]}), "NOT_FOUND", "")

	author.Act("deletePost", blog)
	require.JSONEq(t, `{"commentCount": 1, "posts": {"nodes": [{"content": "two", "subject": null}]}}`,
		reader.Must(`{ viewer { commentCount posts { nodes { content ... on Comment { subject { id } } } } } }`).Get("viewer").Raw)
	requireRefused(t, reader.Do(apptest.ActQuery("like"), vars{"id": blog}), "NOT_FOUND", "")
	require.Zero(t, s.Count(t, "likes"))
	requireCheckPasses(t, s.Storage)
}

func TestTimelines(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--window=2")
	a, b := s.User("a"), s.User("b")
	s.AwaitWindow(t, "outbox", a.ID, func() { a.Must(`{ viewer { posts { nodes { id } } } }`) })
	blog, question := a.Blog("1"), b.Question("2")
	comment, last := a.Comment(question, "3"), a.Question("4")
	data := a.Must(`{ all: posts { nodes { id } } some: posts(kinds: [BLOG, QUESTION, BLOG]) { nodes { id } } none: posts(kinds: []) { nodes { id } }
		viewer { all: posts { nodes { id } } some: posts(kinds: [BLOG]) { nodes { id } } } }`)
	for path, want := range map[string][]string{
		"all": {last, comment, question, blog}, "some": {last, question, blog}, "none": {}, "viewer.all": {last, comment, blog}, "viewer.some": {blog},
	} {
		require.Equal(t, want, apptest.Strings(data.Get(path+".nodes.#.id")), path)
	}
}

func TestAnotherProcessSeesEditsCountsAndDeletions(t *testing.T) {
	t.Parallel()
	here := apptest.Start(t)
	there := here.Start(t)
	author := here.User("author")
	id := author.Blog("old")
	seen := func(want string) {
		t.Helper()
		apptest.Eventually(t, "the other process shows "+want, func() bool {
			return author.On(there.Endpoint).Must(`query($id: ID!) { blog(id: $id) { content likeCount } }`, vars{"id": id}).Get("blog.[content,likeCount]").Raw == want
		})
	}
	seen(`["old",0]`)
	author.Must(postEdit, vars{"input": vars{"id": id, "content": "new"}})
	seen(`["new",0]`)
	author.Act("like", id)
	seen(`["new",1]`)
	author.Act("deletePost", id)
	seen(`[]`)
}
