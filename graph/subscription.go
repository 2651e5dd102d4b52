package graph

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/feature/feed"
	"github.com/feedline/feedline/internal/feature/live"
	"github.com/feedline/feedline/internal/social"
)

func (r subscriptionResolver) FeedEntryAdded(
	ctx context.Context, kinds []social.Kind, includeOwn *bool, after *string, includeReposts *bool,
) (<-chan *generated.FeedEvent, error) {
	which, err := viewerFeed(ctx, kinds, includeOwn, includeReposts)
	if err != nil {
		return nil, err
	}
	seen, err := social.ParseCursor("after", orZero(after), social.Top())
	if err != nil {
		return nil, err
	}
	// Listening starts before the missed entries are read, so that none falls between the two.
	// One may be in both, and the cursor's own may not have been announced yet.
	ids := r.Live.Posts(ctx, which.Reader)
	var missed []*generated.FeedEvent
	replayed := []social.ID{seen.ID}
	if orZero(after) != "" {
		page, err := r.readFeed(ctx, feed.Request{Feed: which, Last: new(social.MaxPageSize), Before: *after})
		if err != nil {
			return nil, err
		}
		for _, edge := range slices.Backward(page.Edges()) {
			missed, replayed = append(missed, &generated.FeedEvent{Edge: edge}), append(replayed, edge.At.ID)
		}
	}
	return stream(ctx, r.Services, missed, ids, func(offer live.Offer) (*generated.FeedEvent, error) {
		if slices.Contains(replayed, offer.Entry.ID) {
			return nil, nil
		}
		loaders := r.loaders(ctx)
		post, err := r.Feeds.Announced(ctx, loaders.Gate, which, offer.Filter, offer.Entry)
		if post == nil {
			return nil, err
		}
		node, err := model.One[model.Post](loaders, post)
		return &generated.FeedEvent{Edge: &model.FeedEdge{At: post.Place(), Node: node}}, err
	}), nil
}

func (r subscriptionResolver) NotificationReceived(ctx context.Context) (<-chan *generated.NotificationEvent, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	return stream(ctx, r.Services, nil, r.Live.Notifications(ctx, viewer), func(id social.ID) (*generated.NotificationEvent, error) {
		node, err := r.findNotification(ctx, id)
		if node == nil {
			return nil, err
		}
		user, err := need[*model.User](r.loaders(ctx), social.UserRef(viewer))
		edge := notificationEdge(social.Position{Time: node.UpdatedAt, ID: id}, node)
		return &generated.NotificationEvent{Edge: &edge, Viewer: user}, err
	}), nil
}

// stream sends first, and then the event for each id, if load finds one. An error ends the stream,
// so that the client reconnects and catches up.
func stream[Item comparable, Event any](ctx context.Context, s *Services, first []*Event, ids *live.Queue[Item], load func(Item) (*Event, error)) <-chan *Event {
	events := make(chan *Event)
	send := func(event *Event) {
		select {
		case events <- event:
		case <-ctx.Done():
		}
	}
	take := func(id Item) (more bool) {
		defer func() {
			if value := recover(); value != nil {
				s.Fallback(ctx, "load live events", fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
			}
		}()
		// The transport ends a suspended user's stream, but may take a second to.
		var event *Event
		suspended, err := s.Accounts.IsSuspended(ctx, social.CallerFrom(ctx).UserID)
		if !suspended && err == nil {
			event, err = load(id)
		}
		if s.Fallback(ctx, "load live events", err); err != nil || ctx.Err() != nil {
			return false
		}
		if event != nil {
			send(event)
		}
		return true
	}
	go func() {
		for _, event := range first {
			send(event)
		}
		ids.Consume(take, func() { close(events) })
	}()
	return events
}
