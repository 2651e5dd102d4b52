package graph

import (
	"context"

	"github.com/feedline/feedline/graph/generated"
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/graph/model"
	"github.com/feedline/feedline/internal/social"
)

// findNotifications returns nil for each id that is zero, or not one of the viewer's notifications.
func (s *Services) findNotifications(ctx context.Context, ids ...social.ID) ([]*model.Notification, error) {
	rows, err := s.Notices.Find(ctx, social.CallerFrom(ctx), ids...)
	return model.NewNotifications(s.loaders(ctx), rows...), err
}

func (s *Services) findNotification(ctx context.Context, id social.ID) (*model.Notification, error) {
	found, err := s.findNotifications(ctx, id)
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

func (r queryResolver) Notifications(ctx context.Context, unreadOnly *bool, first *int, after *string) (*generated.NotificationConnection, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	req, err := social.ParsePageRequest(first, after)
	if err != nil {
		return nil, err
	}
	page, err := r.Notices.List(ctx, viewer, orZero(unreadOnly), req)
	nodes := model.NewNotifications(r.loaders(ctx), page.Values()...)
	return &generated.NotificationConnection{Edges: model.Edges(page, nodes, notificationEdge), Nodes: nodes, PageInfo: model.NewPageInfo(page)}, err
}

func notificationEdge(at social.Position, node *model.Notification) generated.NotificationEdge {
	return generated.NotificationEdge{Cursor: at.Cursor(), Node: node}
}

func (r userResolver) UnreadNotificationCount(ctx context.Context, u *model.User) (*int, error) {
	if !u.IsViewer() {
		return nil, nil
	}
	count, err := loader.Once(u.Siblings().Loaders, "unread count", func() (int, error) { return r.Notices.UnreadCount(ctx, u.ID().ID) })
	return &count, err
}

func (r mutationResolver) MarkNotificationsRead(ctx context.Context, ids []*social.Ref, upTo *social.Millis) (*generated.MarkNotificationsReadPayload, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := r.Notices.MarkRead(ctx, viewer, ids, upTo)
	if err != nil {
		return nil, err
	}
	loaders := r.loaders(ctx)
	user, err := need[*model.User](loaders, social.UserRef(viewer))
	return &generated.MarkNotificationsReadPayload{Notifications: model.NewNotifications(loaders, rows...), Viewer: user}, err
}

func (r mutationResolver) SetThreadMuted(ctx context.Context, id social.Ref, on bool) (*model.PostPayload, error) {
	return r.switchOnPost(ctx, r.Posting.SetThreadMuted, id, on)
}

func (r mutationResolver) SetNotificationKindMuted(ctx context.Context, kind social.ActivityKind, on bool) (*generated.UserPayload, error) {
	viewer, err := requireViewer(ctx)
	if err != nil {
		return nil, err
	}
	row, err := r.Accounts.SetKindMuted(ctx, viewer, kind, on)
	return r.userPayload(ctx, row, err)
}
