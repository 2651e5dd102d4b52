// Package list reads pages of every list of users or posts except the feed. It takes ids from the list's window in
// Redis or from SQL, and loads their objects through the gate, which drops those that the viewer cannot see. It
// repeats that until each page is full.
package list

import (
	"context"
	"time"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/base/fallback"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/storage/window"
	"github.com/feedline/feedline/internal/view/gate"
)

// windowLifetime is how long a window other than an inbox stays after it was built.
const windowLifetime = 24 * time.Hour

// Reader reads lists.
type Reader struct {
	store    *postgres.Store
	windows  *window.Cache
	fallback fallback.Report
}

// NewReader returns a Reader.
func NewReader(store *postgres.Store, windows *window.Cache, report fallback.Report) *Reader {
	return &Reader{store: store, windows: windows, fallback: report}
}

type collector = social.Collector[gate.Object]

// Pages returns the same page of each owner's list. Many owners cost as many statements as one.
func (r *Reader) Pages(
	ctx context.Context, g *gate.Gate, query social.ListQuery, req social.PageRequest, owners ...social.ID,
) ([]social.Page[gate.Object], error) {
	collectors := make([]*collector, len(owners))
	for i := range owners {
		collectors[i] = social.NewCollector[gate.Object](req.Span(query))
	}
	// A window is used only for a single list. With many, one missing window would need the SQL statement anyway,
	// and a page of strangers would have all their windows built. A read that must leave out muted users needs SQL
	// too, so it gains nothing from a window, and nor does one with a filter.
	asksMuted := g.Viewer().UserID != 0 && (query.WithoutMuted || (query.Name == social.Outbox && query.IncludeReposts))
	if len(owners) == 1 && query.Name.HasWindow() && !asksMuted && query.Filter == nil {
		if err := r.fromWindow(ctx, g, query, owners[0], collectors[0]); err != nil {
			return nil, err
		}
		if !collectors[0].Done() {
			r.windows.CountFallback(query.Name)
		}
	}
	if err := r.fromSQL(ctx, g, query, owners, collectors); err != nil {
		return nil, err
	}
	return collect.Map(collectors, func(c *collector) social.Page[gate.Object] { return social.NewPage(req, c.Items) }), nil
}

// fromWindow collects as much of the page as the window holds, which may be nothing.
func (r *Reader) fromWindow(ctx context.Context, g *gate.Gate, query social.ListQuery, owner social.ID, page *collector) error {
	if !r.windows.Up() {
		return nil
	}
	list, err := r.store.ListVersion(ctx, social.List{Name: query.Name, Owner: owner})
	if err != nil {
		return err
	}
	for range window.MaxRounds {
		span := page.Rest()
		views, err := r.windows.Read(ctx, span, list)
		if err != nil {
			r.fallback(ctx, "read windows", err)
			return nil
		}
		if !views[0].Found {
			if !g.Viewer().StandIn {
				r.ScheduleRebuild(list.List)
			}
			return nil
		}
		objects, err := g.Load(ctx, wanted(query, views[0].Entries)...)
		if err != nil {
			return err
		}
		for i, object := range objects {
			if object != nil && !query.Wants(object.Ref().Kind) { // a repost's post
				objects[i] = nil
			}
		}
		// A stretch with nothing to show is likely to be the start of a flood, which SQL skips.
		found := len(page.Items)
		if page.Add(views[0].Stretch, objects); page.Done() || len(objects) < span.Limit || len(page.Items) == found {
			break
		}
	}
	return nil
}

// fromSQL finishes every page.
func (r *Reader) fromSQL(ctx context.Context, g *gate.Gate, query social.ListQuery, owners []social.ID, pages []*collector) error {
	// Whoever can see a post can see nearly all its comments, and without the visibility rule their ids come from
	// an index alone. So the first round leaves the rule to the gate, and only later rounds apply it in SQL.
	viewer := g.Viewer()
	if query.Name == social.Comments && !query.WithoutMuted {
		viewer = social.Unrestricted()
	}
	for ; ; viewer = g.Viewer() {
		var open []*collector
		var spans []postgres.OwnerSpan
		for i, page := range pages {
			if !page.Done() {
				open, spans = append(open, page), append(spans, postgres.OwnerSpan{Owner: owners[i], Span: page.Rest()})
			}
		}
		if len(open) == 0 {
			return nil
		}
		stretches, err := r.store.Lists(ctx, viewer, query, spans...)
		if err != nil {
			return err
		}
		var refs []social.Ref
		for _, stretch := range stretches {
			refs = append(refs, wanted(query, stretch.Entries)...)
		}
		objects, err := g.Load(ctx, refs...)
		if err != nil {
			return err
		}
		for i, stretch := range stretches {
			open[i].Add(stretch, objects[:len(stretch.Entries)])
			objects = objects[len(stretch.Entries):]
		}
	}
}

// wanted returns a Ref for each entry. It is the zero Ref if the query leaves out that kind of entry.
func wanted(query social.ListQuery, entries []social.Entry) []social.Ref {
	refs := make([]social.Ref, len(entries))
	for i, entry := range entries {
		if query.Wants(entry.Kind) {
			refs[i] = entry.Ref()
		}
	}
	return refs
}

// ScheduleRebuild has a list's window built in the background. It is not for inboxes. The window is built at the
// list's latest version, and not at the version that a read asked for, because the next change applies only to a
// window at the latest.
func (r *Reader) ScheduleRebuild(list social.List) {
	r.windows.ScheduleRebuild(list, func(ctx context.Context) error {
		version, err := r.store.ListVersion(ctx, list)
		if err != nil {
			return err
		}
		return r.windows.Build(ctx, version, windowLifetime, func(span social.Span) (social.Stretch, error) {
			return r.store.List(ctx, social.Unrestricted(), social.WholeList(list.Name), list.Owner, span)
		})
	})
}
