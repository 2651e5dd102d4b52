package postgres

import (
	"cmp"
	"context"
	"crypto/sha256"
	"strings"

	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/discovery"
	"github.com/feedline/feedline/internal/storage/postgres/jobs"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// SetHidden hides or shows a locked post.
func (t *Tx) SetHidden(post social.ID, hidden bool) error {
	return t.run(t.tx.NewUpdate().Model((*postRow)(nil)).Set("is_hidden = ?", hidden).Where("id = ?", post))
}

// SetSuspended suspends a locked user, or ends that. A job then brings up to date the ranks of the posts
// that they have commented on.
func (t *Tx) SetSuspended(user social.ID, suspended bool) error {
	if err := t.closeEndedPostsOf(user); err != nil {
		return err
	}
	if err := t.run(t.tx.NewUpdate().Model((*userRow)(nil)).Set("is_suspended = ?", suspended).Where("id = ?", user)); err != nil {
		return err
	}
	return t.enqueue(ReviewCommentsJob, jobs.Bulk, ReviewCommentsArgs{User: user, Below: social.Top()})
}

// SetFormerSuspended is SetSuspended for the external id of a deleted user, whose next account inherits it. It
// does nothing if asOf is outdated, and returns ErrRaced if that account exists by now.
func (t *Tx) SetFormerSuspended(user social.Reference, suspended bool, asOf *social.Millis) error {
	if found, err := t.lockAndIdentify([]social.Reference{user}); !found[user].Deleted {
		return cmp.Or(err, ErrRaced)
	}
	const former = `identity_hash = (SELECT hash_identity('id:' || @key::text))`
	return t.exec(`
		WITH added AS (
			INSERT INTO former_accounts SELECT nextval('ids'), hash_identity('id:' || @key::text), @on::boolean, @as_of::bigint
			WHERE NOT EXISTS (SELECT FROM former_accounts WHERE `+former+`))
		UPDATE former_accounts SET was_suspended = @on::boolean, suspended_as_of_ms = coalesce(@as_of::bigint, suspended_as_of_ms)
		WHERE `+former+` AND (suspended_as_of_ms > @as_of::bigint) IS NOT TRUE`, db.Args{"key": user.ExternalID, "on": suspended, "as_of": (*int64)(asOf)})
}

// ReviewComments is one step of that job. It queues the next step, if there is one.
func (t *Tx) ReviewComments(args ReviewCommentsArgs) (err error) {
	if args.Below, err = discovery.ReviewComments(t.ctx, t.tx, args.User, args.Below); err != nil || args.Below == social.Bottom() {
		return err
	}
	return t.enqueue(ReviewCommentsJob, jobs.Bulk, args)
}

// AddComplaint adds a user to the open report on a target, which it opens if need be. A reporter of zero is a
// service. It reports false if they are on the report already. The reporter and the target must be locked.
func (t *Tx) AddComplaint(reporter social.ID, on social.Report, reason string, evidence social.Evidence) (added bool, err error) {
	report := reportRow{Report: on}
	// The update changes nothing, but holds off the report's closing and returns its id.
	if err := t.run(t.tx.NewInsert().Model(&report).On("CONFLICT (target_id) DO UPDATE").Set("target_kind = excluded.target_kind").Returning("id")); err != nil {
		return false, err
	}
	hash := sha256.Sum256([]byte(evidence.Text + "\x00" + strings.Join(evidence.ImageURLs, "\x00"))) // No text has a NUL.
	var add statement = t.tx.NewInsert().On("CONFLICT DO NOTHING").
		Model(&complaintRow{Complaint: social.Complaint{ReporterID: reporter, ReportID: report.ID, Reason: reason, EvidenceHash: hash[:]}})
	if reporter == 0 {
		add = t.tx.NewUpdate().Model(&report).Set("service_reason = ?, service_evidence_hash = ?", reason, hash[:]).WherePK().Where("service_reason IS NULL")
	}
	if added, err = t.affects(add); !added {
		return false, err
	}
	if err := t.exec(`INSERT INTO evidence VALUES (@report, @hash, @text, coalesce(@images::text[], '{}')) ON CONFLICT DO NOTHING`,
		db.Args{"report": report.ID, "hash": hash[:], "text": evidence.Text, "images": evidence.ImageURLs}); err != nil || reporter == 0 {
		return true, err
	}
	return true, t.countPair(tables.Complaints, social.Pair{User: reporter, Object: report.ID}, 1)
}

// DeleteReport deletes a report with its complaints, and reports whether there was one.
func (t *Tx) DeleteReport(id social.ID) (bool, error) { return t.deleteReports("id", id) }

// deleteReports deletes and clears a few of the reports that have an id in a column, and reports whether there were any.
func (t *Tx) deleteReports(column string, id social.ID) (found bool, err error) {
	reports, err := db.Query[struct {
		ID        social.ID
		Reporters int
	}](t.ctx, t.tx, `
		WITH gone AS (DELETE FROM reports WHERE id = ANY (ARRAY(SELECT id FROM reports WHERE `+column+` = @id LIMIT 20)) RETURNING id, reporter_count),
		forgotten AS (DELETE FROM evidence WHERE report_id = ANY (ARRAY(SELECT id FROM gone)))
		SELECT * FROM gone`, db.Args{"id": id})
	for _, report := range reports {
		if err == nil {
			err = t.clear(social.Ref{Kind: social.KindReport, ID: report.ID}, 0, report.Reporters)
		}
	}
	return len(reports) > 0, err
}

// Reports returns the open reports with some ids.
func (s *Store) Reports(ctx context.Context, ids []social.ID) (map[social.ID]*social.Report, error) {
	return fetchRows(s, "reports", (*reportRow).entry)(ctx, ids)
}

// Complaints returns the latest n complaints of each of some reports, the most recent first.
func (s *Store) Complaints(ctx context.Context, reports []social.ID, n int) (complaints []social.Complaint, err error) {
	if n == 0 { // To bun, that limit would be none.
		return nil, nil
	}
	latest := s.db.Select((*complaintRow)(nil)).Where("report_id = r.id").Where(rule.NotDeleted("reporter_id")).
		Order("created_ms DESC", "reporter_id DESC").Limit(int64(n))
	_, err = s.db.Scan(ctx, s.db.Select((*reportRow)(nil)).ColumnExpr("c.*").Join("CROSS JOIN LATERAL (?) c", latest).
		Where("r.id = ANY (?)", pgdialect.Array(reports)).Order("c.created_ms DESC", "c.reporter_id DESC"), &complaints)
	return complaints, err
}

// Evidence returns the evidence under some keys.
func (s *Store) Evidence(ctx context.Context, keys []social.EvidenceKey) (map[social.EvidenceKey]*social.Evidence, error) {
	type row struct {
		Report social.ID
		Hash   []byte
		social.Evidence
	}
	keys = collect.Distinct(keys)
	found := map[social.EvidenceKey]*social.Evidence{}
	return found, db.ForEach(ctx, s.db.Reads(), `
		SELECT e.* FROM unnest((SELECT @reports::bigint[]), (SELECT @hashes::bytea[])) wanted (report, key),
			LATERAL (SELECT report_id, hash, text, image_urls FROM evidence WHERE report_id = report AND hash = key OFFSET 0) e`,
		db.Args{
			"reports": collect.Map(keys, func(k social.EvidenceKey) social.ID { return k.Report }),
			"hashes":  collect.Map(keys, func(k social.EvidenceKey) []byte { return []byte(k.Hash) }),
		}, func(r row) { found[social.EvidenceKey{Report: r.Report, Hash: string(r.Hash)}] = &r.Evidence })
}
