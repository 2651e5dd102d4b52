package moderate

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres"
	"github.com/feedline/feedline/internal/view/gate"
)

// Report adds the caller's complaint to the open report on something that they can see, with its words as they are now.
func (s *Service) Report(ctx context.Context, caller social.Caller, target social.Ref, reason string) (changed bool, err error) {
	if err := cmp.Or(caller.RequireUserOrService(), target.Expect(social.ReportableKinds()...), social.CheckRequired("reason", reason, social.MaxReason)); err != nil {
		return false, err
	}
	err = s.store.Write(ctx, func(tx *postgres.Tx) error {
		author, evidence, err := lockTarget(tx, caller, target)
		if err != nil {
			return err
		}
		// The lock on the author keeps the report from outliving their erasure.
		users, err := tx.LockUsers(caller.UserID, author)
		switch {
		case err != nil:
			return err
		case !caller.Service && users[caller.UserID] == nil:
			return postgres.ErrActorDeleted()
		case author != 0 && !social.CanSeeUser(caller, users[author]):
			return social.NotFound(target.Kind)
		case target.Kind == social.KindUser:
			evidence = users[author].Evidence()
		}
		report := social.Report{TargetID: target.ID, TargetKind: target.Kind, AuthorID: author}
		if changed, err = tx.AddComplaint(caller.UserID, report, reason, evidence); !changed || err != nil {
			return err
		}
		return tx.Record(social.Event{Kind: social.EventReported, Actor: social.UserRef(caller.UserID), Subject: target})
	})
	return changed, err
}

// lockTarget locks a post, a topic or a group, and returns its author and its evidence. A user is their own
// author, and is left to the caller to lock.
func lockTarget(tx *postgres.Tx, caller social.Caller, target social.Ref) (author social.ID, _ social.Evidence, err error) {
	switch {
	case target.Kind == social.KindUser:
		return target.ID, social.Evidence{}, nil
	case target.Kind.IsPost():
		post, err := tx.RequirePost(caller, target)
		if err != nil {
			return 0, social.Evidence{}, err
		}
		return post.AuthorID, post.Evidence(), nil
	case target.Kind == social.KindTopic:
		var topics map[social.ID]*social.Topic
		if topics, err = tx.LockTopics(target.ID); topics[target.ID] != nil {
			return 0, topics[target.ID].Evidence(), nil
		}
	default:
		var groups map[social.ID]*social.Group
		if groups, err = tx.HoldGroups(target.ID); groups[target.ID] != nil {
			return 0, groups[target.ID].Evidence(), nil
		}
	}
	return 0, social.Evidence{}, cmp.Or[error](err, social.NotFound(target.Kind))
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
	Object gate.Object // nil once it is deleted
	Author gate.Object // nil for a topic or a group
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

// load returns nil for a report that has been closed, or whose target's author is being erased.
func (s *Service) load(ctx context.Context, g *gate.Gate, ids []social.ID) ([]*OpenReport, error) {
	rows, err := s.store.Reports(ctx, ids)
	if err != nil {
		return nil, err
	}
	n := len(ids)
	named := make([]social.Ref, 2*n) // the targets, and then their authors
	for i, id := range ids {
		if row := rows[id]; row != nil {
			named[i], named[n+i] = row.Target(), social.UserRef(row.AuthorID)
		}
	}
	objects, err := g.Load(ctx, named...)
	if err != nil {
		return nil, err
	}
	reports := make([]*OpenReport, n)
	for i, id := range ids {
		if row := rows[id]; row != nil && (row.AuthorID == 0 || objects[n+i] != nil) {
			reports[i] = &OpenReport{Report: row, Object: objects[i], Author: objects[n+i]}
		}
	}
	return reports, nil
}

// Complaints returns the latest n complaints of each of some reports that Reports has returned.
func (s *Service) Complaints(ctx context.Context, reports []*OpenReport, n int) ([]social.Complaint, error) {
	if err := social.CheckPageSize("first", n); err != nil {
		return nil, err
	}
	return s.store.Complaints(ctx, collect.Map(reports, func(report *OpenReport) social.ID { return report.ID }), n)
}

// Evidence returns the evidence of some complaints that Complaints has returned.
func (s *Service) Evidence(ctx context.Context, keys []social.EvidenceKey) (map[social.EvidenceKey]*social.Evidence, error) {
	return s.store.Evidence(ctx, keys)
}
