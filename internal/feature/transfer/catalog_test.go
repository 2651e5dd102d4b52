package transfer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/feature/transfer"
	"github.com/feedline/feedline/internal/storage/postgres/bulk"
)

// leftOut lists, by reason, the tables and columns that an export does not hold. A column whose name
// ends in _count needs no entry: a restore works it out, which TestEveryRowComesBackUnchanged checks.
func leftOut() map[string]string {
	return map[string]string{
		"triggers rebuild it from what is exported":      `topic_posts post_counts post_tiers unranked_comments search_entries search_keys post_terms unindexed_posts posts.reaction_counts`,
		"deleted accounts are not exported":              `users.deleted`,
		"triggers work it out from the acts":             `notifications.lane notifications.latest_actor_id notifications.latest_comment_id notification_acts.superseded`,
		"it only orders the rows, or keeps them to one":  `unnumbered_events.position event_log.one_row identity_key.one_row`,
		"the state of Redis and of caches":               `generation crash_marker list_versions readers undelivered pulled changes posts.repost_order_version`,
		"deleted posts and topics are not exported":      `uncleared`,
		"likes are exported with their reactions' names": `unnamed_reaction`,
		"the schema's own history":                       `feedline_migrations`,
	}
}

func TestEveryColumnIsExportedOrLeftOutForAReason(t *testing.T) {
	t.Parallel()
	catalog := newDatabase(t).texts(`
		SELECT table_name || '.' || column_name FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
		WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' AND table_name NOT LIKE 'river\_%'`)
	var omitted []string
	for _, names := range leftOut() {
		omitted = append(omitted, strings.Fields(names)...)
	}
	exported, known := transfer.ExportedColumns(), map[string]bool{}
	for _, name := range catalog {
		table, column, _ := strings.Cut(name, ".")
		known[table], known[name] = true, true
		isExported := slices.Contains(exported[table], column) || (exported[table] != nil && strings.HasSuffix(column, "_count"))
		isOmitted := slices.Contains(omitted, table) || slices.Contains(omitted, name)
		assert.NotEqual(t, isExported, isOmitted, "%s must be either in archiveTables or in leftOut", name)
	}
	for _, name := range omitted {
		assert.True(t, known[name], "leftOut has %s, which does not exist", name)
	}
	for table := range exported {
		isOfDeleted := slices.Contains([]string{"deleted_identities", "deleted_keys", "identity_key", "former_accounts", "former_blocks", "ended_pairs", "closed_roots"}, table)
		isOfTheService := slices.Contains(strings.Fields(`rankings sessions notifications notification_acts posts_to_notify_of undone_activities arrivals events unnumbered_events event_log river_job`), table)
		isOfAdmins := slices.Contains([]string{"group_bans", "removed_members", "reports", "evidence"}, table)
		assert.Equal(t, !isOfDeleted && !isOfTheService && !isOfAdmins, bulk.HoldsUserData(table), "whether export --user holds %s", table)
	}
}
