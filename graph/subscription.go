package graph

import (
	"context"
	"fmt"
	"runtime/debug"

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
	go func() {
		caughtUpTo, ok := r.sendMissed(ctx, which, missed, send)
		if !ok {
			events.end()
			return
		}
		offers.Consume(func(o live.Offer) bool {
			skip := o.Arrival <= caughtUpTo || (o.RepeatsOwn && which.IncludeOwn)
			return skip || send(o.Entry, social.FeedCursor{Position: o.Position, Arrival: o.Arrival}, o.Filter)
		}, events.end)
	}()
	return events.channel, nil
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
	r.Live.Notifications(ctx, viewer).Consume(func(id social.ID) bool {
		return events.send(func() (*generated.NotificationEvent, error) { return r.notificationEvent(ctx, viewer, id) })
	}, events.end)
	return events.channel, nil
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

// stream is the events of one subscription.
type stream[Event any] struct {
	ctx      context.Context
	services *Services
	channel  chan *Event
}

func newStream[Event any](ctx context.Context, s *Services) stream[Event] {
	return stream[Event]{ctx: ctx, services: s, channel: make(chan *Event)}
}

// send sends the event that load finds, if it finds one. It reports whether the stream may go on: an error
// ends it, so that the client reconnects and catches up.
func (s stream[Event]) send(load func() (*Event, error)) (ok bool) {
	defer func() {
		if value := recover(); value != nil {
			s.services.Fallback(s.ctx, "load live events", fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
		}
	}()
	// The transport ends a suspended user's stream, but may take a second to.
	var event *Event
	suspended, err := s.services.Accounts.IsSuspended(s.ctx, social.CallerFrom(s.ctx).UserID)
	if !suspended && err == nil {
		event, err = load()
	}
	if s.services.Fallback(s.ctx, "load live events", err); err == nil && event != nil {
		select {
		case s.channel <- event:
		case <-s.ctx.Done():
		}
	}
	return err == nil && s.ctx.Err() == nil
}

func (s stream[Event]) end() { close(s.channel) }
