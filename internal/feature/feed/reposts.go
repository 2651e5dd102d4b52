package feed

import (
	"context"
	"slices"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

// An inbox holds no reposts. It holds one marker for each reposted post, so that repeats cannot crowd it,
// and a read asks which of that post's reposts the feed shows. See social.RepostMarker.

// cachedStretch is a stretch of a feed as the windows have it, before its reposts are worked out.
type cachedStretch struct {
	social.Stretch
	markers []social.Entry // all in the inbox that may stand for a repost in the span, also those above it
}

// takeMarkers turns the stretch of an inbox that was read from its top into that of a span.
func takeMarkers(inbox social.Stretch, span social.Span) (inSpan social.Stretch, markers []social.Entry) {
	inSpan.End = inbox.End
	for _, entry := range inbox.Entries {
		if entry.Kind == social.RepostMarker {
			markers = append(markers, entry)
		}
		if span.Holds(entry.Position) {
			inSpan.Entries = append(inSpan.Entries, entry)
		}
	}
	return inSpan, markers
}

// withShownReposts returns a stretch whose reposts are exactly those that repeat no other. It keeps the
// markers, which load nothing but tell how far the stretch reaches.
func (s *Service) withShownReposts(ctx context.Context, g *gate.Gate, feed social.Feed, cached cachedStretch, span social.Span) (social.Stretch, error) {
	stretch := cached.Stretch
	if !feed.IncludeReposts || (len(stretch.Entries) == 0 && !stretch.End) {
		return stretch, nil
	}
	if !stretch.End {
		span = span.Through(stretch.Entries[len(stretch.Entries)-1].Position)
	}
	upTo := map[social.ID]social.Millis{}
	for _, marker := range cached.markers {
		if span.Older.OlderThan(marker.Position) {
			upTo[marker.ID] = marker.Time
		}
	}
	// Outboxes and undelivered entries have the reposts themselves.
	var ids []social.ID
	for i, entry := range stretch.Entries {
		if entry.Kind == social.KindRepost {
			ids, stretch.Entries[i].Kind = append(ids, entry.ID), social.RepostMarker
		}
	}
	reposts, err := s.store.Reposts(ctx, ids)
	if err != nil {
		return stretch, err
	}
	shown, err := s.store.Repeats.Shown(ctx, g.Viewer(), feed, addReposts(upTo, reposts))
	for _, places := range shown {
		for _, place := range places {
			if span.Holds(place) {
				stretch.Entries = append(stretch.Entries, social.Entry{Position: place, Kind: social.KindRepost})
			}
		}
	}
	slices.SortFunc(stretch.Entries, span.Compare)
	return stretch, err
}

// addReposts raises each post's time in upTo to that of its newest among some reposts, which may be nil.
func addReposts(upTo map[social.ID]social.Millis, reposts []*social.Repost) map[social.ID]social.Millis {
	for _, repost := range reposts {
		if repost == nil {
			continue
		}
		if time, found := upTo[repost.PostID]; !found || time < repost.CreatedAt {
			upTo[repost.PostID] = repost.CreatedAt
		}
	}
	return upTo
}

// dropRepeats puts nil in the place of each repost that repeats another.
func (s *Service) dropRepeats(ctx context.Context, g *gate.Gate, feed social.Feed, posts []*gate.Post) error {
	reposts := make([]*social.Repost, len(posts))
	for i, post := range posts {
		if post != nil && post.Repost() != nil {
			reposts[i] = post.Repost().Row()
		}
	}
	shown, err := s.store.Repeats.Shown(ctx, g.Viewer(), feed, addReposts(map[social.ID]social.Millis{}, reposts))
	for i, repost := range reposts {
		if repost != nil && !slices.Contains(shown[repost.PostID], repost.Entry().Position) {
			posts[i] = nil
		}
	}
	return err
}
