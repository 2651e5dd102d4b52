package model

import (
	"sync"

	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/moderate"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

const defaultComplaints = 3

type evidenceByKey = map[social.EvidenceKey]*social.Evidence

// Report is an open report.
type Report struct {
	row    *social.Report
	Target Node
	page   *reportPage
}

// reportPage holds the loads that the reports of one page share.
type reportPage struct {
	complaints      func(first int) ([]social.Complaint, error)
	evidence        func(first int) (evidenceByKey, error) // of those complaints
	serviceEvidence func() (evidenceByKey, error)
	reporters       loader.RowLinks
}

// Deleted stands in for the target of a report, once that has been deleted.
type Deleted struct {
	ref    social.Ref
	Author *User
}

func (d *Deleted) ID() social.Ref { return d.ref }

// Complaint is what one user said when they reported the target.
type Complaint struct {
	social.Complaint
	Reporter *User
	evidence func() (evidenceByKey, error)
}

// NewReports wraps the reports of one page.
func NewReports(loaders *loader.Loaders, rows []*moderate.OpenReport, moderation *moderate.Service) ([]*Report, error) {
	var objects []gate.Object // each target, followed by its author
	for _, row := range rows {
		objects = append(objects, row.Object, row.Author)
	}
	nodes, err := Nodes[Node](objects, loaders.Together(objects...))
	if err != nil {
		return nil, err
	}
	page, reports := newReportPage(loaders, rows, moderation), make([]*Report, len(rows))
	for i, row := range rows {
		if reports[i] = (&Report{row: row.Report, Target: nodes[2*i], page: page}); row.Object == nil {
			author, _ := nodes[2*i+1].(*User)
			reports[i].Target = &Deleted{ref: row.Target(), Author: author}
		}
	}
	return reports, nil
}

func newReportPage(loaders *loader.Loaders, rows []*moderate.OpenReport, moderation *moderate.Service) *reportPage {
	ctx, page := loaders.Context(), &reportPage{}
	page.complaints = loader.ForAllRows(loaders, func(first int) ([]social.Complaint, error) { return moderation.Complaints(ctx, rows, first) })
	page.reporters = loaders.NewRowLinks(func(first int) ([]social.Ref, error) {
		all, err := page.complaints(first)
		return collect.Map(all, func(c social.Complaint) social.Ref { return social.UserRef(c.ReporterID) }), err
	})
	page.evidence = loader.ForAllRows(loaders, func(first int) (evidenceByKey, error) {
		all, err := page.complaints(first)
		if err != nil {
			return nil, err
		}
		return moderation.Evidence(ctx, collect.Map(all, social.Complaint.EvidenceKey))
	})
	page.serviceEvidence = sync.OnceValues(func() (evidenceByKey, error) {
		return moderation.Evidence(ctx, collect.Map(rows, (*moderate.OpenReport).ServiceEvidenceKey))
	})
	return page
}

func (r *Report) ID() social.Ref           { return r.row.Ref() }
func (r *Report) ReporterCount() int       { return r.row.ReporterCount }
func (r *Report) CreatedAt() social.Millis { return r.row.CreatedAt }
func (r *Report) ServiceReason() *string   { return r.row.ServiceReason }

func (r *Report) ServiceText() (*string, error) {
	return textOf(r.page.serviceEvidence, r.row.ServiceEvidenceKey())
}

func (r *Report) ServiceImageUrls() ([]string, error) {
	return imagesOf(r.page.serviceEvidence, r.row.ServiceEvidenceKey())
}

func (r *Report) Complaints(first *int) ([]*Complaint, error) {
	size := sizeOr(first, defaultComplaints)
	evidence := func() (evidenceByKey, error) { return r.page.evidence(size) }
	all, err := r.page.complaints(size)
	var own []*Complaint
	for _, complaint := range all {
		if complaint.ReportID != r.row.ID {
			continue
		}
		reporters, err := rowLinked[*User](r.page.reporters, size, complaint.ReporterID)
		if err != nil {
			return nil, err
		}
		if len(reporters) > 0 {
			own = append(own, &Complaint{Complaint: complaint, Reporter: reporters[0], evidence: evidence})
		}
	}
	return own, err
}

func (c *Complaint) Text() (*string, error)       { return textOf(c.evidence, c.EvidenceKey()) }
func (c *Complaint) ImageUrls() ([]string, error) { return imagesOf(c.evidence, c.EvidenceKey()) }

func textOf(load func() (evidenceByKey, error), key social.EvidenceKey) (*string, error) {
	all, err := load()
	if all[key] == nil {
		return nil, err
	}
	return &all[key].Text, nil
}

func imagesOf(load func() (evidenceByKey, error), key social.EvidenceKey) ([]string, error) {
	all, err := load()
	if all[key] == nil {
		return nil, err
	}
	return all[key].ImageURLs, nil
}
