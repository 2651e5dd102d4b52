package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/feature/feed"
	"github.com/feedline/feedline/internal/feature/live"
	"github.com/feedline/feedline/internal/social"
)

func (r subscriptionResolver) FeedEntryAdded(
	ctx context.Context, kinds []social.Kind, includeOwn *bool, after *string, includeReposts *bool, postFilter *generated.PostFilter,
) (<-chan *generated.FeedEvent, error) {
	which, err := r.viewerFeed(ctx, kinds, includeOwn, includeReposts, postFilter)
	if err != nil {
		return nil, err
	}
	from, err := social.ParseFeedCursor("after", orZero(after))
	if err != nil {
		return nil, err
	}
	// Listening starts before the missed entries are read, so that none falls between the two.
	offers, err := r.Live.Posts(ctx, which.Reader)
	if err != nil {
		return nil, err
	}
	missed, err := r.Feeds.Missed(ctx, r.gate(ctx), which, from)
	if err != nil {
		return nil, err
	}
	events := newStream[generated.FeedEvent](ctx, r.Services)
	send := func(entry social.Entry, at social.FeedCursor, filter *social.FeedFilter) bool {
		return events.send(func() (_ *generated.FeedEvent, err error) {
			loaders := r.loaders(ctx)
			// A source that was unknown or out of sight, such as a topic that its first post makes, may be there now.
			if postFilter != nil && len(which.Filter.From) < len(postFilter.From) {
				if which.Filter, err = filterOf(loaders, postFilter); err != nil {
					return nil, err
				}
			}
			post, err := r.Feeds.Announced(ctx, loaders.Gate, which, filter, entry)
			if post == nil {
				return nil, err
			}
			node, err := model.One[model.Post](loaders, post)
			return &generated.FeedEvent{Edge: &model.FeedEdge{At: at, Node: node}}, err
		})
	}
	return events.open(func() {
		caughtUpTo, ok := r.sendMissed(ctx, which, missed, send)
		if !ok {
			events.end()
			return
		}
		offers.Consume(func(o live.Offer) bool {
			skip := o.Arrival <= caughtUpTo || (o.RepeatsOwn && which.IncludeOwn)
			return skip || send(o.Entry, social.FeedCursor{Position: o.Position, Arrival: o.Arrival}, o.Filter)
		}, events.end)
	}), nil
}

// sendMissed sends some missed entries and all that follow them. It returns the arrival up to which the
// subscriber then has everything, and reports whether the stream may go on.
func (s *Services) sendMissed(
	ctx context.Context, which social.Feed, missed feed.Missed, send func(social.Entry, social.FeedCursor, *social.FeedFilter) bool,
) (_ social.Arrival, ok bool) {
	for err := error(nil); ; missed, err = s.Feeds.Missed(ctx, s.gate(ctx), which, missed.Next) {
		if s.Fallback(ctx, "load live events", err); err != nil {
			return 0, false
		}
		for i, entry := range missed.Entries {
			if !send(entry, missed.Cursors[i], missed.Filter) {
				return 0, false
			}
		}
		if !missed.More {
			return missed.Next.Arrival, true
		}
	}
}

func (r subscriptionResolver) NotificationReceived(ctx context.Context) (<-chan *generated.NotificationEvent, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	events := newStream[generated.NotificationEvent](ctx, r.Services)
	changed := r.Live.Notifications(ctx, viewer)
	return events.open(func() {
		changed.Consume(func(id social.ID) bool {
			return events.send(func() (*generated.NotificationEvent, error) { return r.notificationEvent(ctx, viewer, id) })
		}, events.end)
	}), nil
}

func (s *Services) notificationEvent(ctx context.Context, viewer, id social.ID) (*generated.NotificationEvent, error) {
	node, err := s.findNotification(ctx, id)
	if node == nil {
		return nil, err
	}
	user, err := need[*model.User](s.loaders(ctx), social.UserRef(viewer))
	edge := notificationEdge(social.Position{Time: node.UpdatedAt, ID: id}, node)
	return &generated.NotificationEvent{Edge: &edge, Viewer: user}, err
}
