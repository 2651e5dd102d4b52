package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/test/apptest"
)

func TestOnlyAServiceWritesAUsersMetadata(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	user := s.User("user")
	assert.Equal(t, []string{"true", "false"}, syncAll(s, userChange("user", vars{"metadata": vars{"verified": true}}), userChange("user", vars{"metadata": vars{"verified": true}})))
	for _, value := range []any{vars{"verified": false}, nil} {
		requireRefused(t, user.Do(accountUpdate, vars{"input": vars{"name": "New", "metadata": value}}), "FORBIDDEN", "metadata")
	}
	user.Must(accountUpdate, vars{"input": vars{"bio": "text"}})
	assert.JSONEq(t, `{"verified": true}`, s.Anonymous().Must(`query($id: ID!) { user(id: $id) { metadata } }`, vars{"id": user.ID}).Get("user.metadata").Raw)
	assert.Equal(t, []string{"BAD_USER_INPUT metadata"}, syncAll(s, userChange("user", vars{"metadata": vars{"long": strings.Repeat("a", 9000)}})))
	s.Service().Act("deleteAccount", user.ID)
	assert.Zero(t, s.Count(t, "users WHERE metadata IS NOT NULL"))
}

func TestABlogOrACommentNeedsTextAnImageOrMetadata(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	user := s.User("user")
	const addComment = `mutation($input: AddCommentInput!) { addComment(input: $input) { comment { imageUrls metadata } } }`
	blog := user.Blog("text")
	for _, input := range []vars{{"metadata": vars{"stars": 4}}, {"imageUrls": []string{"https://example.com/a.png"}}} {
		user.Must(apptest.PublishQuery, vars{"input": input})
		comment := user.Must(addComment, vars{"input": merged(vars{"subjectId": blog}, []vars{input})}).Get("addComment.comment")
		assert.Equal(t, input["imageUrls"] != nil, comment.Get("imageUrls.0").String() == "https://example.com/a.png")
	}
	requireRefused(t, user.Do(apptest.PublishQuery, vars{"input": vars{"content": " ", "metadata": vars{}}}), "BAD_USER_INPUT", "content")
	requireRefused(t, user.Do(addComment, vars{"input": vars{"subjectId": blog}}), "BAD_USER_INPUT", "content")
}

func TestUsersAndTopicsCountTheirBlogsAndQuestions(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	author, other := s.User("author"), s.User("other")
	a, b := s.Topic("a"), s.Topic("b")
	counts := func() string {
		return s.Anonymous().Must(`query($ids: [Reference!]!) { lookup(references: $ids) { ... on User { postCount } ... on Topic { postCount } } }`,
			vars{"ids": []vars{{"id": author.ID}, {"id": a}, {"id": b}}}).Get("lookup.#.postCount").Raw
	}
	assert.Equal(t, "[0,0,0]", counts())
	blog := author.Publish(vars{"topicIds": []string{a}})
	author.Comment(author.Question("text"), "text")
	other.Publish(vars{"topicIds": []string{a, b}})
	assert.Equal(t, "[2,2,1]", counts())
	author.Edit(blog, vars{"topicIds": []string{b}})
	assert.Equal(t, "[2,1,2]", counts())
	author.Act("deletePost", blog)
	s.Service().Act("deleteAccount", other.ID)
	s.Work()
	assert.Equal(t, "[1,0,0]", counts())
	requireCheckPasses(t, s.Storage)

	s.Exec(t, `UPDATE post_counts SET posts = 7`)
	status, output := s.Run("check", "--repair")
	assert.Contains(t, output, "the post count index is wrong", status)
	assert.Equal(t, "[1,0,0]", counts())
}
