package model

import (
	"github.com/feedline/feedline/graph/loader"
	"github.com/feedline/feedline/internal/feature/moderate"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/view/gate"
)

const defaultComplaints = 3

// Report is an open report.
type Report struct {
	row        *social.Report
	Target     Node
	complaints func(first int) (map[social.ID][]*Complaint, error) // of its whole page
}

// Complaint is one user's part in a report.
type Complaint struct {
	social.Complaint
	Reporter *User
}

// NewReports makes the replies for a page of reports. read returns the latest complaints of each.
func NewReports(loaders *loader.Loaders, rows []*moderate.OpenReport, read func(first int) ([]social.Complaint, error)) ([]*Report, error) {
	objects := make([]gate.Object, len(rows))
	for i, row := range rows {
		objects[i] = row.Object
	}
	targets, err := Nodes[Node](objects, loaders.Together(objects...))
	complaints := perSize(func(first int) (map[social.ID][]*Complaint, error) {
		rows, err := read(first)
		if err != nil {
			return nil, err
		}
		return newComplaints(loaders, rows)
	})
	reports := make([]*Report, len(targets))
	for i, target := range targets {
		reports[i] = &Report{row: rows[i].Report, Target: target, complaints: complaints}
	}
	return reports, err
}

func newComplaints(loaders *loader.Loaders, rows []social.Complaint) (map[social.ID][]*Complaint, error) {
	refs := make([]social.Ref, len(rows))
	for i, row := range rows {
		refs[i] = social.UserRef(row.ReporterID)
	}
	users, err := LoadByID(loaders, refs)
	byReport := map[social.ID][]*Complaint{}
	for _, row := range rows {
		if reporter, ok := users[row.ReporterID].(*User); ok {
			byReport[row.ReportID] = append(byReport[row.ReportID], &Complaint{Complaint: row, Reporter: reporter})
		}
	}
	return byReport, err
}

func (r *Report) ID() social.Ref           { return r.row.Ref() }
func (r *Report) ReporterCount() int       { return r.row.ReporterCount }
func (r *Report) CreatedAt() social.Millis { return r.row.CreatedAt }

func (r *Report) Complaints(first *int) ([]*Complaint, error) {
	byReport, err := r.complaints(sizeOr(first, defaultComplaints))
	return byReport[r.row.ID], err
}
