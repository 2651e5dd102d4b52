package model

import (
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// The three kinds of post.
type (
	Blog     struct{ post }
	Question struct{ post }
	Comment  struct{ post }
)

type post struct {
	*gate.Post
	siblings *loader.Siblings
}

func newPost(passed *gate.Post, siblings *loader.Siblings) (Node, error) {
	p := post{Post: passed, siblings: siblings}
	switch p.Kind {
	case social.KindBlog:
		return &Blog{p}, nil
	case social.KindQuestion:
		return &Question{p}, nil
	case social.KindComment:
		return &Comment{p}, nil
	case social.KindUser, social.KindTopic, social.KindGroup, social.KindNotification, social.KindReport, social.KindRepost:
	}
	return nil, social.UnknownKind(p.Kind)
}

func (p *post) ID() social.Ref             { return p.Ref() }
func (p *post) Siblings() *loader.Siblings { return p.siblings }
func (p *post) Author() *User              { return &User{User: p.Post.Author(), siblings: p.siblings} }
func (p *post) Metadata() *string          { return unlessEmpty(p.Post.Metadata) }
func (p *post) ExternalID() *string        { return unlessEmpty(p.Post.ExternalID()) }
func (p *post) Topics() ([]*Topic, error)  { return linked[*Topic](p, loader.Topics) }

func (p *post) Mentions() ([]*User, error) { return linked[*User](p, loader.Mentions) }

func (p *post) IsPinned() bool { return p.PinnedAt != nil }

// Labels is never nil, which would be null.
func (p *post) Labels() []string { return append([]string{}, p.Post.Labels...) }

func (p *post) Group() (*Group, error) {
	if p.GroupID == 0 {
		return nil, nil
	}
	return first(linked[*Group](p, loader.Group))
}

func (p *post) Reactions() []social.ReactionCount { return p.siblings.Gate.Reactions().Counts(p.Row()) }

func (p *post) ViewerHasLiked() (bool, error) {
	marks, err := p.siblings.Marks(p.Post.ID)
	return marks.Reaction != "", err
}

func (p *post) ViewerReaction() (*string, error) {
	marks, err := p.siblings.Marks(p.Post.ID)
	return unlessEmpty(marks.Reaction), err
}

func (p *post) ViewerHasBookmarked() (bool, error) {
	marks, err := p.siblings.Marks(p.Post.ID)
	return marks.Bookmarked, err
}

func (p *post) ViewerHasMutedThread() (bool, error) {
	marks, err := p.siblings.Marks(p.Post.ID)
	return marks.MutedThread, err
}

func (p *post) ViewerHasReposted() (bool, error) {
	marks, err := p.siblings.Marks(p.Post.ID)
	return marks.Reposted, err
}

// Repost is a user's passing on of a post.
type Repost struct {
	By        *User
	CreatedAt social.Millis
}

// Repost returns the repost as which the post stands in its list, or nil.
func (p *post) Repost() *Repost {
	repost := p.Post.Repost()
	if repost == nil {
		return nil
	}
	return &Repost{By: &User{User: repost.By(), siblings: p.siblings}, CreatedAt: repost.CreatedAt}
}

func (b *Blog) Title() string  { return b.DisplayTitle() }
func (b *Blog) HasTitle() bool { return b.Post.Title != "" }

func (p *post) Excerpt(length *int) (string, error) {
	size := sizeOr(length, social.DefaultExcerpt)
	if err := social.CheckExcerptLength(size); err != nil {
		return "", err
	}
	return social.Excerpt(p.Content, size), nil
}

func (q *Question) ViewerIsFollowing() (bool, error) {
	return q.siblings.Flag(social.Follows, q.Post.ID)
}

func (q *Question) ViewerFollowOptions() (*social.FollowOptions, error) {
	return q.siblings.FollowOptions(q.Post.ID)
}

func (c *Comment) Subject() (Commentable, error) {
	return first(linked[Commentable](&c.post, loader.Subject))
}

func (c *Comment) ReplyTo() (*Comment, error) {
	return first(linked[*Comment](&c.post, loader.ReplyTo))
}

// linked returns the objects that a post names, as far as the viewer can see them.
func linked[T any](p *post, link loader.Link) ([]T, error) {
	objects, siblings, err := p.siblings.Linked(link, p.Post)
	if err != nil {
		return nil, err
	}
	return Nodes[T](objects, siblings)
}

// first returns the first of some nodes, or nil.
func first[T any](nodes []T, err error) (node T, _ error) {
	if len(nodes) > 0 {
		node = nodes[0]
	}
	return node, err
}
