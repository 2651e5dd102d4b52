package feed

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/postgres"
	"github.com/feedline/feedline/internal/social"
)

// maxCatchUp is how far behind a reader may be for Redis to give them the entries just newer.
const maxCatchUp = 500

// reading is the work of one page.
type reading struct {
	*Service
	feed   social.Feed
	loader social.Loader

	state  postgres.FeedState // read once, and strictly before Redis
	circle *social.Circle     // set once entries have come from Redis
	// renewInbox runs after the page has been read, so that the two do not compete for the database.
	renewInbox func()
}

func (r *reading) collect(ctx context.Context, span social.Span) ([]social.Item[social.Post], error) {
	items, err := social.Collect(ctx, span, r.windows.Prefer(social.Inbox, r.cached, r.store.Feed(r.feed)), r.hydrate)
	if r.renewInbox != nil {
		r.renewInbox()
	}
	return items, err
}

// Cached gives the newest stretch of a feed as Redis alone would, and the filter that goes with it.
func (s *Service) Cached(ctx context.Context, reader social.ID) (social.Stretch, social.Hydrate[social.Post], error) {
	r := &reading{Service: s, feed: social.WholeFeed(reader), loader: s.store}
	stretch, err := r.cached(ctx, social.Newest(s.windows.Size()+1))
	return stretch, r.hydrate, err
}

// cached gives as much of a span as Redis can vouch for, which may be nothing.
func (r *reading) cached(ctx context.Context, span social.Span) (social.Stretch, error) {
	if !span.OldestFirst {
		return r.merged(ctx, span)
	}
	// The oldest entries of a span are known only if all of it is.
	all, err := r.merged(ctx, social.Span{Newer: span.Newer, Older: span.Older, Limit: maxCatchUp})
	if err != nil || !all.End {
		return social.Stretch{}, err
	}
	slices.Reverse(all.Entries)
	return truncate(all, span.Limit), nil
}

// merged merges the inbox with all that it may lack: the outboxes of pulled sources, the reader's
// own outbox, and the posts that are still on their way.
func (r *reading) merged(ctx context.Context, span social.Span) (social.Stretch, error) {
	stamps, err := r.stamps(ctx)
	if err != nil || stamps == nil {
		return social.Stretch{}, err
	}
	views, err := r.windows.Read(ctx, span, stamps...)
	if err != nil {
		return social.Stretch{}, nil //nolint:nilerr // SQL answers instead.
	}
	inbox := stamps[0]
	// A newer inbox than the state's would not go with the state's circle.
	usable := views[0].Found && views[0].Version == inbox.Version
	if !views[0].Found {
		r.renewInbox = func() { r.rebuildInbox(inbox, r.state.ActiveFor) }
	}
	stretches := make([]social.Stretch, len(views), len(views)+1)
	for i, view := range views {
		stretches[i] = view.Stretch
		if i > 0 && !view.Found {
			usable = false
			r.windows.RebuildList(r.store, stamps[i].List)
		}
	}
	if !usable {
		return social.Stretch{}, nil
	}
	if r.circle, err = r.Service.circle(ctx, inbox); r.circle == nil {
		return social.Stretch{}, err
	}

	pending := social.Stretch{End: true}
	for _, u := range r.state.Undelivered {
		if span.Holds(u.Entry.Position) && r.circle.Follows(u.Source) {
			pending.Entries = append(pending.Entries, u.Entry)
		}
	}
	if len(pending.Entries) > 0 {
		stretches = append(stretches, pending)
	}
	return truncate(merge(stretches), span.Limit), nil
}

// stamps names the windows to read, the inbox first, or none if SQL should answer.
func (r *reading) stamps(ctx context.Context) (_ []social.Stamp, err error) {
	if !r.windows.Up() {
		return nil, nil
	}
	if r.state.Generation == "" {
		if r.state, err = r.store.FeedState(ctx, r.feed.Reader); err != nil {
			return nil, err
		}
	}
	own := func(name social.ListName, version int64) social.Stamp {
		return social.Stamp{List: social.List{Name: name, Owner: r.feed.Reader}, Generation: r.state.Generation, Version: version}
	}
	inbox := own(social.Inbox, r.state.InboxVersion)
	if r.state.ActiveFor < r.opts.ActiveFor || len(r.state.Pulled) > postgres.MaxPulled {
		r.renewInbox = func() { r.activate(inbox) }
		return nil, nil
	}
	if len(r.state.Undelivered) > postgres.MaxUndelivered {
		return nil, nil
	}
	stamps := append([]social.Stamp{inbox}, r.state.Pulled...)
	if r.feed.IncludeOwn {
		stamps = append(stamps, own(social.Outbox, r.state.OutboxVersion))
	}
	return stamps, nil
}

// hydrate loads posts, and drops what a window may hold too much of.
func (r *reading) hydrate(ctx context.Context, entries []social.Entry) ([]*social.Post, error) {
	posts, err := social.HydratePosts(r.loader, r.feed.Kinds)(ctx, entries)
	if err != nil || r.circle == nil {
		return posts, err
	}
	var viaQuestion []int
	var questionIDs []social.ID
	for i, p := range posts {
		switch {
		case p == nil:
		case !r.circle.Admits(p.AuthorID, p.SubjectID, r.feed.IncludeOwn):
			posts[i] = nil
		case p.AuthorID != r.feed.Reader && !r.circle.Follows(p.AuthorID):
			viaQuestion, questionIDs = append(viaQuestion, i), append(questionIDs, p.SubjectID)
		}
	}
	if len(questionIDs) == 0 {
		return posts, nil
	}
	// Deleting a question raises no inbox version, so the circle may still have it.
	questions, err := social.LivePosts(ctx, r.loader, questionIDs)
	for i, question := range questions {
		if question == nil {
			posts[viaQuestion[i]] = nil
		}
	}
	return posts, err
}
