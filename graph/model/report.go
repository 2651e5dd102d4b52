package model

import (
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/feature/moderate"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

const defaultComplaints = 3

// Report is an open report.
type Report struct {
	row    *social.Report
	Target Node
	// All the reports of a page share these.
	complaints func(first int) ([]social.Complaint, error)
	reporters  loader.RowLinks
}

// Complaint is what one user said when they reported the target.
type Complaint struct {
	social.Complaint
	Reporter *User
}

// NewReports wraps the reports of one page. read returns the latest complaints of all of them.
func NewReports(loaders *loader.Loaders, rows []*moderate.OpenReport, read func(first int) ([]social.Complaint, error)) ([]*Report, error) {
	objects := collect.Map(rows, func(row *moderate.OpenReport) gate.Object { return row.Object })
	targets, err := Nodes[Node](objects, loaders.Together(objects...))
	complaints := loader.ForAllRows(loaders, read)
	reporters := loaders.NewRowLinks(func(first int) (refs []social.Ref, err error) {
		all, err := complaints(first)
		for _, complaint := range all {
			refs = append(refs, social.UserRef(complaint.ReporterID))
		}
		return refs, err
	})
	reports := make([]*Report, len(targets))
	for i, target := range targets {
		reports[i] = &Report{row: rows[i].Report, Target: target, complaints: complaints, reporters: reporters}
	}
	return reports, err
}

func (r *Report) ID() social.Ref           { return r.row.Ref() }
func (r *Report) ReporterCount() int       { return r.row.ReporterCount }
func (r *Report) CreatedAt() social.Millis { return r.row.CreatedAt }

func (r *Report) Complaints(first *int) ([]*Complaint, error) {
	size := sizeOr(first, defaultComplaints)
	all, err := r.complaints(size)
	var own []*Complaint
	for _, complaint := range all {
		if complaint.ReportID != r.row.ID {
			continue
		}
		reporters, err := rowLinked[*User](r.reporters, size, complaint.ReporterID)
		if err != nil {
			return nil, err
		}
		if len(reporters) > 0 {
			own = append(own, &Complaint{Complaint: complaint, Reporter: reporters[0]})
		}
	}
	return own, err
}
