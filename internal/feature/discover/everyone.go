package discover

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/feedline/feedline/internal/base/allowance"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
	"github.com/feedline/feedline/internal/view/gate"
)

const (
	// A process ranks everyone's posts once in shortlistLifetime, for all viewers. That decides only which
	// posts are looked at: their counts, and who may see them, are current for each request.
	shortlistLifetime = 2 * time.Second
	shortlistLength   = 2 * social.MaxRanked
	shortlistsBytes   = 8 << 20
	// shortlistEntryBytes is about what a post takes in a shortlist once it has been loaded.
	shortlistEntryBytes = 20
	// An author with this many posts in a shortlist dominates it. A viewer who is not shown that author gets a shortlist
	// without them. Posts in private groups are neither counted nor left out, because members see them in any case.
	dominantFrom = shortlistLength / 5
	// maxLeftOut is how many dominant authors a shortlist that viewers share may leave out.
	maxLeftOut = 8
)

// shortlistKey says whose shortlist of which posts it is. The shortlist of a service is the one that viewers share.
type shortlistKey struct {
	topic   social.ID
	until   social.Millis // its posts are older
	user    social.ID
	service bool
	without [maxLeftOut]social.ID // authors, and then zeros
}

// shortlist is the best posts up to settledID. Those with higher ids are looked up for each request.
type shortlist struct {
	// public has the posts, best first, as an anonymous viewer is shown them. That spares every viewer loading those.
	public    atomic.Pointer[gate.Candidates]
	settledID social.ID
	dominant  []social.ID // authors
	whole     bool        // no post was cut off
	madeAt    time.Time
}

// appendBestOfEveryone appends the best social.MaxRanked posts that a viewer is shown, by the built-in rank, in no order.
// With a filter, they are the best among the shortlist and the newest posts that pass.
func (s *Service) appendBestOfEveryone(ctx context.Context, v *view, others []social.Candidate) ([]social.Candidate, error) {
	shared, err := s.sharedKey(ctx, v)
	if err != nil {
		return nil, err
	}
	// The posts are collected in the spare capacity of others, so the append at the end usually allocates nothing.
	room := others[len(others):]
	found, enough, err := s.fromShortlist(ctx, v, room, shared, s.notPublic)
	switch viewer := v.gate.Viewer(); {
	case err != nil || enough:
	case v.postFilter != nil: // Finding the best of all that pass could take reading every post that has a like.
		found, err = s.addNewestThatPass(ctx, v, found)
	default: // Most of the best are not for this viewer, who needs a shortlist of their own.
		own := shortlistKey{topic: v.topic, until: shared.until, user: viewer.UserID, service: viewer.Service}
		found, _, err = s.fromShortlist(ctx, v, room, own, s.ownNotPublic)
	}
	return append(others, s.keepBest(v, found)...), err
}

// addNewestThatPass adds the newest shortlistLength blogs and questions that the request asks for.
func (s *Service) addNewestThatPass(ctx context.Context, v *view, found []social.Candidate) ([]social.Candidate, error) {
	query := social.ListQuery{Name: social.AllPosts, Kinds: social.SetOf(social.SubjectKinds()...), Filter: v.postFilter, WithoutMuted: true}
	if v.topic != 0 {
		query.Name, query.Owner = social.Outbox, social.KindTopic
	}
	stretch, err := s.store.List(ctx, v.gate.Viewer(), query, v.topic, v.postFilter.Narrow(social.Newest(shortlistLength)))
	if err != nil {
		return nil, err
	}
	found, err = v.appendOffered(ctx, found, social.EntryIDs(stretch.Entries))
	return v.work.distinct(found), err
}

// sharedKey chooses the viewer's shortlist. It starts with everyone's, and leaves out one dominant author after another
// whose posts the viewer is not shown. Viewers who leave out the same authors, such as a private one, share a shortlist.
func (s *Service) sharedKey(ctx context.Context, v *view) (shortlistKey, error) {
	key := shortlistKey{topic: v.topic, until: v.postFilter.Narrow(social.Newest(0)).Newer.Time, service: true}
	for i := range key.without {
		r, err := s.recentShortlist(ctx, key)
		if err != nil {
			return key, err
		}
		if key.without[i], err = v.gate.FirstNeverOffered(ctx, v.feedFilter, r.dominant); key.without[i] == 0 || err != nil {
			return key, err
		}
	}
	return key, nil
}

// fromShortlist puts what the viewer is shown of a shortlist's best posts, and of the posts since it, in found, which is empty.
// It reports whether those are a whole scroll, or all there is. It keeps those that are not public in notPublic.
func (s *Service) fromShortlist(
	ctx context.Context, v *view, found []social.Candidate, key shortlistKey, notPublic personalLists,
) (_ []social.Candidate, enough bool, err error) {
	best, added, err := s.shortlistAndNewPosts(ctx, key)
	if err != nil {
		return nil, false, err
	}
	public, err := s.renewPublic(ctx, best, key.topic)
	if err != nil {
		return nil, false, err
	}
	// It takes a few more than a scroll has, because the order may have changed since the shortlist was made.
	const wanted = social.MaxRanked + social.DefaultPageSize
	// A post must be loaded to tell whether it passes a post filter, or whether this viewer sees it although it is not public.
	var toLoad []social.ID
	for i := 0; i < public.Len() && len(found) < wanted; i++ {
		if candidate, isPublic := public.At(i); !isPublic || v.postFilter != nil {
			toLoad = append(toLoad, candidate.ID)
		} else if !v.feedFilter.Silences(candidate.AuthorID) {
			found = append(found, candidate)
		}
	}
	if found, err = v.appendOfferedAgain(ctx, found, notPublic, toLoad); err != nil {
		return nil, false, err
	}
	enough = len(found) >= social.MaxRanked || best.whole
	found, err = v.appendOffered(ctx, found, added)
	return found, enough, err
}

// renewPublic returns a shortlist's posts as an anonymous viewer is shown them now, and keeps that for the next
// request. If two requests do so at once, either result may stay.
func (s *Service) renewPublic(ctx context.Context, list *shortlist, topic social.ID) (*gate.Candidates, error) {
	renewed, err := gate.New(s.store, social.Policy{}, social.Caller{}).Renew(ctx, list.public.Load(), func(posts []*gate.Post) ([]social.FeedFacts, error) {
		keepSelected(posts, topic, nil)
		return nil, nil
	})
	if err == nil {
		list.public.Store(renewed)
	}
	return renewed, err
}

// shortlistAndNewPosts returns a recent shortlist, and the ids of the posts since it. If those are many, it makes another.
func (s *Service) shortlistAndNewPosts(ctx context.Context, key shortlistKey) (r *shortlist, added []social.ID, err error) {
	for _, get := range []func(context.Context, shortlistKey) (*shortlist, error){s.recentShortlist, s.newShortlist} {
		if r, err = get(ctx, key); err != nil {
			return r, nil, err
		}
		if added, err = s.store.Discovery.SubjectsSince(ctx, r.settledID); err != nil || len(added) < discovery.MaxSubjectsSince {
			break
		}
	}
	return r, added, err
}

func (s *Service) recentShortlist(ctx context.Context, key shortlistKey) (*shortlist, error) {
	if r, ok := s.shortlists.Get(key); ok && time.Since(r.madeAt) < shortlistLifetime {
		return r, nil
	}
	return s.newShortlist(ctx, key)
}

// newShortlist makes a shortlist once for all the requests that ask at the same time, so it outlasts its caller.
func (s *Service) newShortlist(ctx context.Context, key shortlistKey) (*shortlist, error) {
	made, err, _ := s.making.Do(fmt.Sprint(key), func() (any, error) { return s.makeShortlist(allowance.Shared(ctx), key) })
	r, _ := made.(*shortlist)
	return r, err
}

func (s *Service) makeShortlist(ctx context.Context, key shortlistKey) (*shortlist, error) {
	r := &shortlist{madeAt: time.Now()}
	best, err := s.store.Discovery.BestPosts(ctx, discovery.ShortlistQuery{
		Viewer: social.Caller{UserID: key.user, Service: key.service}, Topic: key.topic, Until: key.until, Without: key.without[:],
		HalfLife: s.opts.HalfLife, Limit: shortlistLength,
	})
	if err != nil {
		return r, err
	}
	r.settledID, r.whole = best.SettledID, len(best.IDs) < shortlistLength
	r.public.Store(gate.NewCandidates(slices.DeleteFunc(best.IDs, func(id social.ID) bool { return id > best.SettledID })))
	postsBy := map[social.ID]int{}
	for _, author := range best.AuthorIDs {
		if postsBy[author]++; author != 0 && postsBy[author] == dominantFrom && !r.whole {
			r.dominant = append(r.dominant, author)
		}
	}
	s.shortlists.Set(key, r, shortlistEntryBytes*len(best.AuthorIDs))
	return r, nil
}
