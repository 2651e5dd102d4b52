package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/feedline/feedline/internal/social"
)

// ImportedFollow is a row of a follows file. Its two external ids must differ.
type ImportedFollow struct {
	Line               int
	Follower, Followee string
	CreatedAt          *social.Millis
}

func (f ImportedFollow) staged() []any {
	return []any{f.Line, f.Follower, f.Followee, (*int64)(f.CreatedAt)}
}

// ImportFollows begins an import of ImportedFollow rows. With undirected, each is a follow each way.
func (s *Store) ImportFollows(ctx context.Context, undirected bool) (*Import, error) {
	return s.beginImport(ctx, followImport{undirected})
}

type followImport struct{ undirected bool }

func (followImport) staging() string {
	return `line bigint, follower text, followee text, created_ms bigint`
}

// edges is a table expression for the follows that the staged rows stand for.
func (k followImport) edges() string {
	if k.undirected {
		return `(TABLE staged UNION ALL SELECT line, followee, follower, created_ms FROM staged)`
	}
	return `staged`
}

// check finds the rows that would take a user past the limit on follows.
func (k followImport) check(ctx context.Context, conn *pgx.Conn) error {
	eager, err := conn.Exec(ctx, `
		CREATE TEMP TABLE eager AS
		SELECT follower, u.id, coalesce(u.followed_user_count + u.followed_question_count, 0) AS had
		FROM (SELECT follower, count(*) FROM `+k.edges()+` e GROUP BY 1) e LEFT JOIN users u ON u.external_id = follower
		WHERE count + coalesce(u.followed_user_count + u.followed_question_count, 0) > $1`, social.MaxFollows)
	if err != nil || eager.RowsAffected() == 0 {
		return err
	}
	_, err = conn.Exec(ctx, `
		INSERT INTO faults
		SELECT line, 'follower', format('user %s would follow more than %s, the most allowed', to_json(follower), $1::int)
		FROM (
			SELECT follower, array_agg(line) AS lines, had + row_number() OVER (PARTITION BY follower ORDER BY min(line)) AS total
			FROM `+k.edges()+` e JOIN eager USING (follower) LEFT JOIN users t ON t.external_id = followee
			WHERE NOT EXISTS (SELECT FROM follows f WHERE f.follower_id = eager.id AND f.target_id = t.id)
				AND NOT `+blockedSQL("eager.id", "t.id")+`
			GROUP BY follower, followee, had
		) pairs, unnest(lines) line
		WHERE total > $1::int
		ON CONFLICT DO NOTHING`, social.MaxFollows)
	return err
}

func blockedSQL(a, b string) string {
	return `EXISTS (SELECT FROM (SELECT user_id, target_id FROM blocks UNION ALL SELECT target_id, user_id FROM blocks) b
		WHERE b.user_id = ` + a + ` AND b.target_id = ` + b + `)`
}

func (k followImport) apply(ctx context.Context, run *importRun) error {
	err := run.resolveUsers(ctx, `SELECT follower, 2 * line FROM staged UNION ALL SELECT followee, 2 * line + 1 FROM staged`)
	if err != nil {
		return err
	}
	// In the order of the primary key, two of the table's three indexes fill from left to right.
	total, err := run.plan(ctx, "planned", `
		SELECT row_number() OVER () AS n, * FROM (
			SELECT DISTINCT ON (a.id, b.id) a.id AS follower_id, b.id AS target_id,
				coalesce(created_ms, (SELECT now_ms() - max(line) FROM staged) + line) AS created_ms
			FROM `+k.edges()+` e JOIN known a ON a.external_id = follower JOIN known b ON b.external_id = followee
			WHERE NOT EXISTS (SELECT FROM follows f WHERE f.follower_id = a.id AND f.target_id = b.id)
			ORDER BY a.id, b.id, line
		) pairs`)
	if err != nil {
		return err
	}
	err = run.conn.QueryRow(ctx, `SELECT count(*) FROM planned p WHERE `+blockedSQL("p.follower_id", "p.target_id")).Scan(&run.counts.Blocked)
	if err != nil {
		return err
	}
	if run.dryRun {
		run.counts.Added = total - run.counts.Blocked
		return nil
	}
	return run.inBatches(ctx, "follows", total, &run.counts.Added, func(tx pgx.Tx, first, last int64) (int64, error) {
		return k.insert(ctx, tx, first, last)
	})
}

func (followImport) insert(ctx context.Context, tx pgx.Tx, first, last int64) (added int64, err error) {
	gone, err := lockPlannedUsers(ctx, tx, `
		SELECT follower_id FROM planned WHERE n BETWEEN $1 AND $2
		UNION SELECT target_id FROM planned WHERE n BETWEEN $1 AND $2`, first, last)
	if err != nil {
		return 0, err
	}
	var overLimit bool
	err = tx.QueryRow(ctx, `
		WITH added AS (
			INSERT INTO follows (follower_id, target_id, created_ms, target_kind)
			SELECT follower_id, target_id, created_ms, 'user' FROM planned p
			WHERE n BETWEEN $1 AND $2 AND follower_id <> ALL ($3::bigint[]) AND target_id <> ALL ($3::bigint[])
				AND NOT `+blockedSQL("p.follower_id", "p.target_id")+`
			ON CONFLICT DO NOTHING
			RETURNING follower_id, target_id
		), deltas AS (
			SELECT id, sum(followed) AS followed, sum(followers) AS followers
			FROM (SELECT follower_id, 1, 0 FROM added UNION ALL SELECT target_id, 0, 1 FROM added) ends (id, followed, followers)
			GROUP BY id ORDER BY id
		), counted AS (
			UPDATE users u SET followed_user_count = followed_user_count + d.followed, follower_count = follower_count + d.followers
			FROM deltas d WHERE u.id = d.id
			RETURNING d.followed, u.followed_user_count + u.followed_question_count AS total
		)
		SELECT coalesce(sum(followed), 0)::bigint, coalesce(bool_or(followed > 0 AND total > $4), false) FROM counted`,
		first, last, gone, social.MaxFollows).Scan(&added, &overLimit)
	if err != nil {
		return 0, err
	}
	if overLimit {
		return 0, social.Errorf(social.CodeConflict, "a user reached the limit of %d follows while the import ran", social.MaxFollows)
	}
	_, err = tx.Exec(ctx, newGenerationSQL)
	return added, err
}
