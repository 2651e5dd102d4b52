package postgres

import (
	"context"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
)

// SetHidden hides or shows a locked post.
func (t *Tx) SetHidden(post social.ID, hidden bool) error {
	return t.run(t.bun.NewUpdate().Model((*postRow)(nil)).Set("is_hidden = ?", hidden).Where("id = ?", post))
}

// SetSuspended suspends a locked user, or ends that.
func (t *Tx) SetSuspended(user social.ID, suspended bool) error {
	return t.run(t.bun.NewUpdate().Model((*userRow)(nil)).Set("is_suspended = ?", suspended).Where("id = ?", user))
}

// AddComplaint adds a user to the open report on a target, which it opens if need be. It reports false
// if they are on it already. Both must be locked.
func (t *Tx) AddComplaint(reporter social.ID, target social.Ref, reason string) (added bool, err error) {
	report := reportRow{Report: social.Report{TargetID: target.ID, TargetKind: target.Kind}}
	// The update changes nothing, but holds off the report's closing and returns its id.
	if err := t.run(t.bun.NewInsert().Model(&report).On("CONFLICT (target_id) DO UPDATE").Set("target_kind = excluded.target_kind").Returning("id")); err != nil {
		return false, err
	}
	if added, err = t.setRow(&complaintRow{Complaint: social.Complaint{ReporterID: reporter, ReportID: report.ID, Reason: reason}}, true); !added {
		return false, err
	}
	return true, t.run(t.count(reporterCounter, report.ID, 1))
}

// DeleteReport deletes a report with its complaints, and reports whether there was one.
func (t *Tx) DeleteReport(id social.ID) (bool, error) {
	return t.affects(t.bun.NewDelete().Model((*reportRow)(nil)).Where("id = ?", id))
}

func (t *Tx) deleteReportsOn(targets ...social.ID) statement {
	return t.bun.NewDelete().Model((*reportRow)(nil)).Where("target_id IN (?)", bun.List(targets))
}

// Reports returns the open reports with some ids.
func (s *Store) Reports(ctx context.Context, ids []social.ID) (map[social.ID]*social.Report, error) {
	var rows []*reportRow
	_, err := s.db.Scan(ctx, s.db.Select(&rows).Where("id = ANY (?)", pgdialect.Array(db.Int64s(ids))))
	reports := make(map[social.ID]*social.Report, len(rows))
	for _, row := range rows {
		reports[row.ID] = &row.Report
	}
	return reports, err
}

// Complaints returns the latest n complaints of each of some reports, the most recent first.
func (s *Store) Complaints(ctx context.Context, reports []social.ID, n int) (complaints []social.Complaint, err error) {
	if n == 0 { // To bun, that limit would be none.
		return nil, nil
	}
	latest := s.db.Select((*complaintRow)(nil)).Where("report_id = r.id").Where(notDeleted("reporter_id")).
		Order("created_ms DESC", "reporter_id DESC").Limit(int64(n))
	_, err = s.db.Scan(ctx, s.db.Select((*reportRow)(nil)).ColumnExpr("c.*").Join("CROSS JOIN LATERAL (?) c", latest).
		Where("r.id = ANY (?)", pgdialect.Array(db.Int64s(reports))).Order("c.created_ms DESC", "c.reporter_id DESC"), &complaints)
	return complaints, err
}

type closedAuthor struct{}

func (s *Store) fetchClosedAuthors(ctx context.Context, ids []social.ID) (map[social.ID]*closedAuthor, error) {
	var rows []closedAuthorRow
	_, err := s.db.Scan(ctx, s.db.Select(&rows).Where("id IN (?)", bun.List(ids)))
	closed := map[social.ID]*closedAuthor{}
	for _, row := range rows {
		closed[row.ID] = &closedAuthor{}
	}
	return closed, err
}

// ClosedAuthors reports which of some users, known to be deleted, were private then. That never changes.
func (s *Store) ClosedAuthors(ctx context.Context, ids []social.ID) ([]bool, error) {
	rows, err := s.closedAuthors.Load(ctx, ids)
	closed := make([]bool, len(ids))
	for i, row := range rows {
		closed[i] = row != nil
	}
	return closed, err
}
