package bulk

import (
	"context"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/db"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// Members is the kind of import whose rows are an ImportedPair of a user and a group. Each is a follow, and
// can also make its user an admin. No row dismisses an admin.
func Members() ImportKind {
	return memberImport{pairImport{tables.Follows, followRules("user", "group")}}
}

type memberImport struct{ pairImport }

// check also finds the rows that would make a user an admin of too many groups.
func (k memberImport) check(ctx context.Context, run *importRun) error {
	if err := k.pairImport.check(ctx, run); err != nil {
		return err
	}
	_, err := run.conn.Exec(ctx, `
		INSERT INTO faults
		SELECT line, 'user', format('user %s would be an admin of more than %s groups, the most allowed', to_json(actor), @most::int)
		FROM (
			SELECT actor, array_agg(line) AS lines, coalesce(u.admin_group_count, 0) + row_number() OVER (PARTITION BY actor ORDER BY min(line)) AS total
			FROM `+pairEndsSQL+` LEFT JOIN users u ON u.id = a.id
			WHERE s.is_admin AND b.matches = 1 AND NOT `+tables.Admins.Has("a.id", "b.id")+` AND NOT `+tables.Bans.Has("a.id", "b.id")+`
			GROUP BY actor, target, u.admin_group_count
		) pairs, unnest(lines) line
		WHERE total > @most::int
		ON CONFLICT DO NOTHING`, db.Args{"most": social.MaxAdminGroups})
	return err
}

// apply writes the members, and then the admins among them.
func (k memberImport) apply(ctx context.Context, run *importRun) error {
	if err := k.pairImport.apply(ctx, run); err != nil {
		return err
	}
	_, err := run.conn.Exec(ctx, `
		DELETE FROM staged WHERE NOT is_admin;
		DELETE FROM staged WHERE line IN (
			SELECT line FROM `+pairEndsSQL+` WHERE NOT `+tables.Follows.Has("a.id", "b.id")+`
				AND NOT EXISTS (SELECT FROM planned p WHERE p.user_id = a.id AND p.target_id = b.id));
		DROP TABLE planned;
		ANALYZE staged`)
	if err != nil {
		return err
	}
	admins := pairImport{tables.Admins, pairRules{finish: finishAdmins, stale: staleLists{readers: batchUsersSQL}}}
	if !run.DryRun { // A member may leave before their batch locks the group.
		admins.alsoEnded = `NOT ` + tables.Follows.Has("p.user_id", "p.target_id")
	}
	// The rows have been counted as members, so this step has counts of its own.
	step := &importRun{ImportOptions: run.ImportOptions, conn: run.conn}
	err = admins.write(ctx, step)
	run.counts.NewAdmins = step.counts.Added
	return err
}

func finishAdmins(ctx context.Context, b *importBatch) error {
	over, err := b.run(ctx, `SELECT FROM users WHERE id IN (`+batchUsersSQL+`) AND admin_group_count > @most`, db.Args{"most": social.MaxAdminGroups})
	if over > 0 {
		return social.Errorf(social.CodeConflict, "a user reached the limit of %d groups to run while the import ran", social.MaxAdminGroups)
	}
	return err
}
