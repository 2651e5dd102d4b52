package discover

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/social/formula"
	"github.com/feedline/feedline/internal/view/gate"
)

// inputs is what the variables of some candidates are made from. It has only what a formula needs.
type inputs struct {
	view       *view
	needs      formula.Needs
	candidates []social.Candidate

	// Each of these has an element for each candidate. A row that has been deleted a moment ago is nil.
	posts   []*social.Post
	authors []*social.User

	topics   map[social.ID]*social.Topic
	affinity map[social.ID]int // by author
	tally    *tally

	current formula.Variables
}

// gather loads what a formula needs to score some candidates.
func (s *Service) gather(ctx context.Context, v *view, candidates []social.Candidate, needs formula.Needs) (in *inputs, err error) {
	in = &inputs{view: v, needs: needs, candidates: candidates, current: formula.Variables{Params: formula.WholeValue().Decode(v.params)}}
	if needs.Post {
		in.posts, err = s.store.PostOutlines(ctx, collect.Map(candidates, func(c social.Candidate) social.ID { return c.ID }))
	}
	if err == nil && (needs.Topics || needs.Following) {
		in.topics, err = s.topicsOf(ctx, in.posts)
	}
	if err == nil && needs.Author {
		in.authors, err = s.store.Users(ctx, collect.Map(candidates, func(c social.Candidate) social.ID { return c.AuthorID }))
	}
	if err == nil && needs.Affinity {
		in.affinity, err = s.affinity(ctx, v)
	}
	if err == nil && needs.Endorsements {
		in.tally, err = s.tallyOf(ctx, v)
	}
	return in, err
}

// topicsOf returns those of the posts' topics that still exist.
func (s *Service) topicsOf(ctx context.Context, posts []*social.Post) (map[social.ID]*social.Topic, error) {
	var ids []social.ID
	for _, post := range posts {
		if post != nil {
			ids = append(ids, post.TopicIDs...)
		}
	}
	slices.Sort(ids)
	topics, err := s.store.Topics(ctx, slices.Compact(ids))
	topics = slices.DeleteFunc(topics, func(topic *social.Topic) bool { return topic == nil })
	return collect.ByKey(topics, func(topic *social.Topic) social.ID { return topic.ID }), err
}

// affinity returns, for each author, how many of the viewer's newest likes and comments went to posts of
// theirs that the viewer can still see.
func (s *Service) affinity(ctx context.Context, v *view) (map[social.ID]int, error) {
	ids, err := s.store.Discovery.Engaged(ctx, v.user())
	if err != nil {
		return nil, err
	}
	posts, err := v.personalPosts(ctx, s.engaged, ids, func([]*gate.Post) ([]social.FeedFacts, error) { return nil, nil })
	if err != nil {
		return nil, err
	}
	counts := make(map[social.ID]int, posts.Len())
	for i := range posts.Len() {
		if post, shown := posts.At(i); shown {
			counts[post.AuthorID]++
		}
	}
	return counts, nil
}

// variables returns those of one candidate. They hold until the next call, so that the metadata of only one
// post is decoded at a time.
func (in *inputs) variables(i int) *formula.Variables {
	c, vars := &in.candidates[i], &in.current
	vars.Likes, vars.Comments, vars.Reposts = int(c.Likes), int(c.Comments), int(c.Reposts)
	vars.AgeHours = float64(max(in.view.now-c.CreatedAt, 0)) / float64(time.Hour.Milliseconds())
	if in.needs.Affinity {
		vars.Affinity = in.affinity[c.AuthorID]
	}
	if in.needs.Endorsements {
		vars.Endorsements = in.tally.count(c.ID)
	}
	if in.needs.Post {
		in.setPost(orEmpty(in.posts[i]))
	}
	if in.needs.Author {
		vars.AuthorFollowers = orEmpty(in.authors[i]).FollowerCount
	}
	if in.needs.AuthorMetadata {
		vars.AuthorMetadata = in.needs.MetadataParts.Decode(orEmpty(in.authors[i]).Metadata)
	}
	return vars
}

func (in *inputs) setPost(post *social.Post) {
	vars, follows := &in.current, in.view.feedFilter.Follows
	vars.Kind, vars.HasImages = strings.ToUpper(string(post.Kind)), len(post.ImageURLs) > 0
	if vars.Labels = post.Labels; vars.Labels == nil {
		vars.Labels = []string{} // explainRanking would show nil as null.
	}
	if in.needs.Metadata {
		vars.Metadata = in.needs.MetadataParts.Decode(post.Metadata)
	}
	if in.needs.Following { // A comment is a candidate only by being in the viewer's feed.
		vars.Following = post.Kind == social.KindComment || follows(post.AuthorID) || follows(post.GroupID) ||
			slices.ContainsFunc(post.TopicIDs, func(id social.ID) bool { return follows(id) && in.topics[id] != nil })
	}
	if in.needs.Topics {
		vars.Topics = make([]formula.Topic, 0, len(post.TopicIDs))
		for _, id := range post.TopicIDs {
			if topic := in.topics[id]; topic != nil {
				vars.Topics = append(vars.Topics, formula.Topic{ExternalID: topic.ExternalID, Metadata: in.needs.MetadataParts.Decode(topic.Metadata)})
			}
		}
	}
}

// orEmpty stands in for a row that has just been deleted. Its post's score does not matter, because no page will show it.
func orEmpty[Row any](row *Row) *Row {
	if row == nil {
		return new(Row)
	}
	return row
}
