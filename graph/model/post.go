package model

import (
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/social"
)

// The three kinds of post.
type (
	Blog     struct{ post }
	Question struct{ post }
	Comment  struct{ post }
)

type post struct {
	*social.Post
	*level
	author *User
}

// NewPosts makes one level of posts and their authors. It gives nil for nil, and for a post whose
// author is gone.
func (s *Scope) NewPosts(rows []*social.Post) ([]Post, error) {
	l := &level{scope: s, posts: make([]*social.Post, 0, len(rows))}
	authorIDs := make([]social.ID, 0, len(rows))
	for _, row := range rows {
		if row != nil {
			l.posts, authorIDs = append(l.posts, row), append(authorIDs, row.AuthorID)
		}
	}
	authorRows, err := s.Users(s.ctx, authorIDs)
	if err != nil {
		return nil, err
	}
	authors, posts := l.addUsers(authorRows), make([]Post, len(rows))
	for i, row := range rows {
		if row != nil {
			posts[i], authors = newPost(post{row, l, authors[0]}), authors[1:]
		}
	}
	return posts, nil
}

func newPost(p post) Post {
	switch {
	case p.author == nil:
		return nil
	case p.Kind == social.KindBlog:
		return &Blog{p}
	case p.Kind == social.KindQuestion:
		return &Question{p}
	default:
		return &Comment{p}
	}
}

// NewPost makes one post, or gives nil as NewPosts does.
func (s *Scope) NewPost(row *social.Post) (Post, error) {
	posts, err := s.NewPosts([]*social.Post{row})
	if err != nil {
		return nil, err
	}
	return posts[0], nil
}

// LoadPosts makes one level of the posts with these ids that are still there.
func (s *Scope) LoadPosts(ids []social.ID) (map[social.ID]Post, error) {
	rows, err := s.Posts(s.ctx, ids)
	if err != nil {
		return nil, err
	}
	posts, err := s.NewPosts(rows)
	byID := make(map[social.ID]Post, len(posts))
	for i, p := range posts {
		byID[ids[i]] = p
	}
	return byID, err
}

func (p *post) ID() social.Ref                { return p.Ref() }
func (p *post) Author() *User                 { return p.author }
func (p *post) ViewerHasLiked() (bool, error) { return p.flag(loader.Liked, p.Post.ID) }

func (p *post) Metadata() *string {
	if p.Post.Metadata == "" {
		return nil
	}
	return &p.Post.Metadata
}

func (p *post) Excerpt(length *int) (string, error) {
	if length == nil {
		length = new(social.DefaultExcerpt)
	}
	if err := social.CheckExcerptLength(*length); err != nil {
		return "", err
	}
	return social.Excerpt(p.Content, *length), nil
}

func (q *Question) ViewerIsFollowing() (bool, error) { return q.flag(loader.Following, q.Post.ID) }

func (c *Comment) Subject() (Commentable, error) {
	subjects, err := c.subjects.get(func() (map[social.ID]Post, error) {
		var ids []social.ID
		for _, p := range c.posts {
			if p.Kind == social.KindComment {
				ids = append(ids, p.SubjectID)
			}
		}
		return c.scope.LoadPosts(ids)
	})
	subject, _ := subjects[c.SubjectID].(Commentable)
	return subject, err
}
