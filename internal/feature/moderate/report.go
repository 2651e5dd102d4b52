package moderate

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/view/gate"
)

// Report adds the viewer's complaint to the open report on a user, a group or a post that they can see.
func (s *Service) Report(ctx context.Context, viewer social.ID, target social.Ref, reason string) (changed bool, err error) {
	if err := cmp.Or(target.Expect(append(social.PostKinds(), social.KindUser, social.KindGroup)...), social.CheckRequired("reason", reason, social.MaxReason)); err != nil {
		return false, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		caller, other := social.Caller{UserID: viewer}, target.ID
		if target.Kind.IsPost() {
			if _, err := tx.RequirePost(caller, target); err != nil {
				return err
			}
			other = viewer
		}
		if target.Kind == social.KindGroup {
			if groups, err := tx.HoldGroups(target.ID); groups[target.ID] == nil {
				return cmp.Or[error](err, social.NotFound(social.KindGroup))
			}
			other = viewer
		}
		if _, _, err := tx.LockPair(caller, viewer, other); err != nil {
			return err
		}
		if changed, err = tx.AddComplaint(viewer, target, reason); !changed || err != nil {
			return err
		}
		return tx.Record(social.Event{Kind: social.EventReported, Actor: social.UserRef(viewer), Subject: target})
	})
	return changed, err
}

// Close lets a service delete a report. Closing it again changes nothing.
func (s *Service) Close(ctx context.Context, caller social.Caller, report social.Ref) (changed bool, err error) {
	if err := cmp.Or(caller.RequireService(), report.Expect(social.KindReport)); err != nil {
		return false, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		if changed, err = tx.DeleteReport(report.ID); changed || err != nil {
			return err
		}
		if issued, err := tx.WasIssued(report.ID); issued || err != nil {
			return err
		}
		return social.NotFound(social.KindReport)
	})
	return changed, err
}

// OpenReport is a report with its target.
type OpenReport struct {
	*social.Report
	Object gate.Object
}

// Reports returns a page of the open reports to a service, oldest first.
func (s *Service) Reports(ctx context.Context, g *gate.Gate, req social.PageRequest) (none social.Page[*OpenReport], _ error) {
	if err := g.Viewer().RequireService(); err != nil {
		return none, err
	}
	query := social.ListQuery{Name: social.Reports, OldestFirst: true}
	page := social.NewCollector[*OpenReport](req.Span(query))
	for !page.Done() {
		stretch, err := s.store.List(ctx, g.Viewer(), query, 0, page.Rest())
		if err != nil {
			return none, err
		}
		reports, err := s.load(ctx, g, social.EntryIDs(stretch.Entries))
		if err != nil {
			return none, err
		}
		page.Add(stretch, reports)
	}
	return social.NewPage(req, page.Items), nil
}

// load returns nil for a report that has been closed, or whose target is gone.
func (s *Service) load(ctx context.Context, g *gate.Gate, ids []social.ID) ([]*OpenReport, error) {
	rows, err := s.store.Reports(ctx, ids)
	if err != nil {
		return nil, err
	}
	targets := make([]social.Ref, len(ids))
	for i, id := range ids {
		if row := rows[id]; row != nil {
			targets[i] = row.Target()
		}
	}
	objects, err := g.Load(ctx, targets...)
	reports := make([]*OpenReport, len(ids))
	for i, object := range objects {
		if object != nil {
			reports[i] = &OpenReport{Report: rows[ids[i]], Object: object}
		}
	}
	return reports, err
}

// Complaints returns the latest n complaints of each of some reports that Reports has returned.
func (s *Service) Complaints(ctx context.Context, reports []*OpenReport, n int) ([]social.Complaint, error) {
	if err := social.CheckPageSize("first", n); err != nil {
		return nil, err
	}
	return s.store.Complaints(ctx, collect.Map(reports, func(report *OpenReport) social.ID { return report.ID }), n)
}
