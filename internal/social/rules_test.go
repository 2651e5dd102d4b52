package social

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFeedRule(t *testing.T) {
	const reader, friend, stranger, muted, question, otherQuestion = 1, 2, 3, 4, 10, 11
	filter := &FeedFilter{Reader: reader, Followed: []ID{friend, muted, question}, Silenced: []ID{muted}}
	blog := func(author ID) *Post { return &Post{Kind: KindBlog, AuthorID: author} }
	answer := func(author, on ID) *Post {
		return &Post{Kind: KindComment, AuthorID: author, SubjectID: on, SubjectKind: KindQuestion, SubjectAuthorID: stranger}
	}
	underMuted := func(on ID) *Post {
		comment := answer(friend, on)
		comment.SubjectAuthorID = muted
		return comment
	}
	all, own, blogs := WholeFeed(reader), Feed{Kinds: AllPostKinds(), IncludeOwn: true}, Feed{Kinds: SetOf(KindBlog), IncludeOwn: true}
	for name, c := range map[string]struct {
		feed    Feed
		post    *Post
		deleted []ID
		want    bool
	}{
		"a followee's":                     {all, blog(friend), nil, true},
		"a stranger's":                     {all, blog(stranger), nil, false},
		"a muted followee's":               {all, blog(muted), nil, false},
		"one's own":                        {all, blog(reader), nil, false},
		"one's own, on request":            {own, blog(reader), nil, true},
		"one's own on a followed question": {all, answer(reader, question), nil, false},
		"on a followed question":           {all, answer(stranger, question), nil, true},
		"on another question":              {all, answer(stranger, otherQuestion), nil, false},
		"muted on a followed question":     {all, answer(muted, question), nil, false},
		"on a deleted question":            {all, answer(stranger, question), []ID{question}, false},
		"a followee on a deleted question": {all, answer(friend, question), []ID{question}, true},
		"under a muted user's post":        {all, underMuted(otherQuestion), nil, false},
		"under their followed question":    {all, underMuted(question), nil, true},
		"once that is deleted":             {all, underMuted(question), []ID{question}, false},
		"once they are deleted":            {all, underMuted(question), []ID{question, muted}, true},
		"of another kind":                  {blogs, answer(friend, question), nil, false},
		"one's own of another kind":        {blogs, answer(reader, question), nil, false},
	} {
		facts := FeedFacts{Post: c.post, SubjectExists: !slices.Contains(c.deleted, c.post.SubjectID)}
		if !slices.Contains(c.deleted, c.post.SubjectAuthorID) {
			facts.SubjectAuthor = c.post.SubjectAuthorID
		}
		assert.Equal(t, c.want, filter.Admits(c.feed, facts), name)
	}
	assert.False(t, filter.Admits(all, FeedFacts{Post: answer(friend, question), SubjectExists: true, ParentAuthor: muted}), "an answer to a muted user")
}

func TestRepostRule(t *testing.T) {
	const reader, friend, stranger, muted = 1, 2, 3, 4
	filter := &FeedFilter{Reader: reader, Followed: []ID{friend, muted}, Silenced: []ID{muted}}
	all, own, plain := WholeFeed(reader), WholeFeed(reader), WholeFeed(reader)
	own.IncludeOwn, plain.IncludeReposts = true, false
	for name, c := range map[string]struct {
		feed       Feed
		by, author ID
		after      Millis
		want       bool
	}{
		"a stranger's post":               {all, friend, stranger, 0, true},
		"not asked for":                   {plain, friend, stranger, 0, false},
		"by a stranger":                   {all, stranger, stranger, 0, false},
		"by a muted followee":             {all, muted, stranger, 0, false},
		"of a muted user's":               {all, friend, muted, RepeatWindow, false},
		"of a post that has just shown":   {all, friend, friend, RepeatWindow - 1, false},
		"of one that showed a week ago":   {all, friend, friend, RepeatWindow, true},
		"of one's own":                    {all, friend, reader, RepeatWindow, false},
		"of one's own, on request":        {own, friend, reader, RepeatWindow, true},
		"of one's own that has just come": {own, friend, reader, 0, false},
		"by oneself":                      {all, reader, stranger, 0, false},
		"by oneself, on request":          {own, reader, stranger, 0, true},
	} {
		post := &Post{ID: 10, Kind: KindBlog, AuthorID: c.author, CreatedAt: 5}
		assert.Equal(t, c.want, filter.AdmitsRepost(c.feed, &Repost{ID: 11, UserID: c.by, CreatedAt: 5 + c.after}, FeedFacts{Post: post}), name)
	}
}

func TestVisibilityRule(t *testing.T) {
	const author, root, stranger = 1, 2, 3
	private, suspended := Profile{IsPrivate: true}, &User{ID: root, IsSuspended: true}
	blog := func(by *User) PostFacts { return PostFacts{Post: &Post{}, Author: by, RootAuthor: by} }
	comment := func(post Post, under *User) PostFacts {
		return PostFacts{Post: &post, Author: &User{ID: author}, RootAuthor: under}
	}
	// Each letter of want is a viewer who sees the post.
	viewers := []struct {
		letter  string
		caller  Caller
		follows bool
	}{{"n", Caller{}, false}, {"x", Caller{UserID: stranger}, false}, {"f", Caller{UserID: stranger}, true},
		{"r", Caller{UserID: root}, false}, {"a", Caller{UserID: author}, false}, {"s", Caller{Service: true}, false}}
	for name, c := range map[string]struct {
		facts PostFacts
		want  string
	}{
		"public":                            {blog(&User{ID: author}), "nxfras"},
		"deleted":                           {PostFacts{Author: &User{ID: author}}, ""},
		"of a deleted account":              {blog(nil), ""},
		"private":                           {blog(&User{ID: author, Profile: private}), "fas"},
		"suspended":                         {blog(&User{ID: author, IsSuspended: true}), "as"},
		"hidden":                            {comment(Post{IsHidden: true}, &User{ID: root}), "as"},
		"under a hidden post":               {PostFacts{Post: &Post{}, Root: &Post{IsHidden: true}, Author: &User{ID: author}, RootAuthor: &User{ID: root}}, "as"},
		"under a private user's":            {comment(Post{}, &User{ID: root, Profile: private}), "fras"},
		"under a suspended user's":          {comment(Post{}, suspended), "as"},
		"under a deleted account's":         {comment(Post{}, nil), "nxfras"},
		"under a deleted one's hidden post": {PostFacts{Post: &Post{}, Root: &Post{IsHidden: true}, Author: &User{ID: author}}, "as"},
		"to those whom an author blocked":   {PostFacts{Post: &Post{}, Author: &User{ID: author}, RootAuthor: &User{ID: root}, Blocked: true}, "ras"},
		"under a deleted private one's":     {PostFacts{Post: &Post{}, Author: &User{ID: author}, RootClosed: true}, "as"},
		"a private user's, on a public's":   {PostFacts{Post: &Post{}, Author: &User{ID: author, Profile: private}, RootAuthor: &User{ID: root}}, "nxfras"},
	} {
		got := ""
		for _, viewer := range viewers {
			if c.facts.FollowsRootAuthor = viewer.follows; CanSeePost(viewer.caller, c.facts) {
				got += viewer.letter
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}
