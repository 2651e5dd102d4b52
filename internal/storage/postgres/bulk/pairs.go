package bulk

import (
	"cmp"
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// ImportedPair is a row that relates a user to a target, such as a follow or a like. The two must differ.
type ImportedPair struct {
	Line         int
	User, Target string
	TargetKind   social.Kind // or AnyPost
	CreatedAt    *social.Millis
	Reaction     string // of a like, as social.Reactions.Stored returns it
	IsAdmin      bool   // of a member
	// Options are those of a follow, or nil for those of a new one. A follow that is stored already keeps its own.
	Options *social.FollowOptions
}

func (p ImportedPair) staged() []any {
	var options []bool
	if o := p.Options; o != nil {
		options = []bool{o.Posts, o.Comments, o.Reposts, o.Notify}
	}
	return []any{p.Line, p.User, p.Target, string(p.TargetKind), (*int64)(p.CreatedAt), p.Reaction, p.IsAdmin, options}
}

// pairImport writes ImportedPair rows to a table of pairs.
type pairImport struct {
	tables.Pairs
	pairRules
}

// pairRules is what an import does for one table beyond storing and counting its rows.
type pairRules struct {
	// targetColumn is what a file calls the target, if that is not "post".
	targetColumn string
	// barred, if set, is a query for pairs of ids. A row is left out if one of them is its user and its target, or
	// its user and the target's author.
	barred string
	// alsoEnded, if set, is a further condition for endedSinceSQL.
	alsoEnded string
	stale     staleLists
	// checkMore adds to the table faults, and finish ends a batch whose rows have been counted. Either may be nil.
	checkMore func(context.Context, *importRun) error
	finish    func(context.Context, *importBatch) error
}

// Pairs returns the kind of import whose rows are an ImportedPair.
func Pairs(table tables.Pairs) ImportKind {
	rules := map[social.Relation]pairRules{
		social.Follows: followRules("follower", "followee"),
		social.Reposts: repostRules(),
		social.Blocks:  blockRules(),
		social.Mutes:   {stale: staleLists{readers: batchUsersSQL}},
	}
	return pairImport{table, rules[table.Relation]}
}

// endedSinceSQL is true for a planned row p whose pair has been ended, unless the row's own time is later.
func (k pairImport) endedSinceSQL() string {
	return cmp.Or(k.alsoEnded, `false`) + ` OR EXISTS (
		SELECT FROM ended_pairs e WHERE (e.user_id, e.object_id, e.pair_table) = (p.user_id, p.target_id, '` + k.Table + `')
			AND (p.as_of_ms > e.as_of_ms) IS NOT TRUE)`
}

func (pairImport) staging() string {
	return `line bigint, actor text, target text, asked text, created_ms bigint, reaction text, is_admin boolean, options boolean[]`
}

const (
	pairNamesSQL = `SELECT 'user', actor, 2 * line FROM staged UNION ALL SELECT asked, target, 2 * line + 1 FROM staged`
	// pairEndsSQL joins each staged row s to its user a and its target b.
	pairEndsSQL = `staged s JOIN known a ON (a.asked, a.external_id) = ('user', s.actor) JOIN known b ON (b.asked, b.external_id) = (s.asked, s.target)`
	// inBatchSQL chooses the planned rows of a batch.
	inBatchSQL = `planned WHERE n BETWEEN @first AND @last`
	// batchUsersSQL returns the user who acts in each of them.
	batchUsersSQL = `SELECT user_id FROM ` + inBatchSQL
)

func (k pairImport) check(ctx context.Context, run *importRun) error {
	if run.Undirected {
		if _, err := run.conn.Exec(ctx, `
			INSERT INTO staged SELECT line, target, actor, asked, created_ms, reaction, is_admin, options FROM staged; ANALYZE staged`); err != nil {
			return err
		}
	}
	if err := run.lookUp(ctx, pairNamesSQL); err != nil {
		return err
	}
	if err := run.skipIfDeleted(ctx, `'user'`, "actor"); err != nil {
		return err
	}
	if err := run.skipIfDeleted(ctx, `s.asked`, "target"); err != nil {
		return err
	}
	label := cmp.Or(k.targetColumn, "post")
	err := run.requireKnown(ctx, `s.asked`, "target", label, "say which with --target-kind or a "+label+"_kind column")
	if err != nil || k.checkMore == nil {
		return err
	}
	return k.checkMore(ctx, run)
}

func (k pairImport) apply(ctx context.Context, run *importRun) error {
	if err := run.createUnknown(ctx, pairNamesSQL); err != nil {
		return err
	}
	return k.write(ctx, run)
}

// write stores the staged pairs, whose ends must be in known. Afterwards the table planned has those that it
// has added, or in a dry run would add.
func (k pairImport) write(ctx context.Context, run *importRun) error {
	// In the order of the primary key, the indexes that start with the user fill from left to right.
	total, err := run.plan(ctx, "planned", `
		SELECT row_number() OVER () AS n, * FROM (
			SELECT DISTINCT ON (a.id, b.id) a.id AS user_id, b.id AS target_id, b.author_id, b.kind AS target_kind, reaction, options,
				coalesce(created_ms, (SELECT now_ms() - max(line) FROM staged) + line) AS created_ms, created_ms AS as_of_ms
			FROM `+pairEndsSQL+`
			WHERE NOT EXISTS (SELECT FROM `+k.Row("a.id", "b.id")+`)
			ORDER BY a.id, b.id, line
		) pairs`)
	if err != nil {
		return err
	}
	if run.DryRun {
		return k.countPlanned(ctx, run, total)
	}
	var ends int64
	if err := run.conn.QueryRow(ctx, `SELECT count(*) FROM known`).Scan(&ends); err != nil {
		return err
	}
	return run.inBatches(ctx, k.Table, total, &run.counts.Added, func(b *importBatch) error {
		undisturbed, err := k.insert(ctx, run, b)
		// Locking and counting cost the same for a user with one row in a batch as for one with many, so
		// batches grow while nobody waits for them. Those two steps cannot stop half-way, so a batch
		// may touch only so many users and targets.
		const mostEnds = 200_000
		if undisturbed {
			if b.nextSize = 8 * (b.last - b.first + 1); ends > mostEnds {
				b.nextSize = min(b.nextSize, mostEnds)
			}
		}
		return err
	})
}

// countPlanned does for a dry run what the batches would do to the table planned, and to the counts.
func (k pairImport) countPlanned(ctx context.Context, run *importRun, total int64) error {
	if k.barred != "" {
		err := run.skip(ctx, &run.counts.Blocked, `DELETE FROM planned p WHERE `+hasPairSQL(k.barred, "p.user_id", "coalesce(p.author_id, p.target_id)"))
		if err != nil {
			return err
		}
	}
	err := run.skip(ctx, &run.counts.Ended, `DELETE FROM planned p WHERE `+k.endedSinceSQL())
	run.counts.Added = total - run.counts.Blocked - run.counts.Ended
	return err
}

// hasPairSQL is true when a query for pairs of ids has a given pair.
func hasPairSQL(pairs, a, b string) string {
	return `EXISTS (SELECT FROM (` + pairs + `) pair (one, other) WHERE pair.one = ` + a + ` AND pair.other = ` + b + `)`
}
