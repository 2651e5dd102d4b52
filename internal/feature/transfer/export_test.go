package transfer_test

import (
	"bytes"
	"encoding/csv"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/transfer"
)

// awkwardCommunity is the demo community and a user 1000 with every sort of row and troublesome text.
func awkwardCommunity(t *testing.T) *database {
	t.Helper()
	d := newDatabase(t)
	_, err := transfer.LoadDemo(t.Context(), d.store, "secret-hash")
	require.NoError(t, err)
	d.exec(`
		INSERT INTO users (id, handle, handle_key, name, bio, tokens_valid_after_ms) VALUES (1000, '-1', '-1', '@sum', '', 5);
		INSERT INTO posts (id, kind, author_id, title, content, image_urls, metadata, edited_ms, idempotency_key, created_ms) VALUES
			(1001, 'blog', 1000, '=1+1', E'''quoted''\r\n"x";=2\ry\n', '{"https://example.com/a?b=1&c=,"}', '{"z": 1e400, "a":"\u0000"}', 7, '+key', -1),
			(1002, 'blog', 1000, ' =A1', E'\tx', '{}', NULL, NULL, NULL, 0), (1003, 'blog', 1000, '''', '\N', '{}', NULL, NULL, NULL, 0);
		INSERT INTO posts (id, kind, author_id, subject_id, content) VALUES (1004, 'comment', 1000, 5000, '');
		UPDATE posts SET subject_kind = 'question', subject_author_id = 1 WHERE id = 1004;
		UPDATE users SET comment_count = 1 WHERE id = 1000;
		INSERT INTO mutes VALUES (1000, 1, 1); INSERT INTO blocks VALUES (2, 1000, 2);
		INSERT INTO former_accounts VALUES (999, hash_identity('id:gone'), true, 2); INSERT INTO former_blocks VALUES (1000, 999, 3);
		INSERT INTO removed_followers VALUES (1000, 2, 4); INSERT INTO ended_pairs VALUES (1000, 2, 'follows', 5, 6); UPDATE mutes SET as_of_ms = 7;
		INSERT INTO deleted_identities VALUES (sha256('gone'), 9);
		INSERT INTO deleted_keys VALUES ('topic', sha256('closed')), ('blog', sha256('id:7'));
		INSERT INTO topics VALUES (1005, '=shop', '', '', 'https://example.com/s.png', '{"b":1,"a":2}', 3, 1), (1006, 'bar', 'Bar', NULL, NULL, NULL, 4, 0);
		INSERT INTO follows VALUES (1000, 1005, 5, 'topic'); UPDATE users SET followed_topic_count = 1 WHERE id = 1000;
		UPDATE posts SET topic_ids = '{1006,1005}', as_of_ms = 8, import_key = 'id:8' WHERE id = 1001;
		INSERT INTO closed_roots VALUES (1007); UPDATE posts SET is_hidden = true WHERE id = 1002;
		INSERT INTO follow_requests VALUES (3, 1000, 6); UPDATE users SET sent_request_count = 1 WHERE id = 3;
		UPDATE users SET is_private = true, is_suspended = true, received_request_count = 1 WHERE id = 1000;
		INSERT INTO reports VALUES (1008, 1002, 'blog', 7, 2), (1009, (SELECT min(id) FROM posts WHERE author_id = 2), 'comment', 8, 1);
		INSERT INTO complaints VALUES (2, 1008, 7, '=spam'), (3, 1008, 8, ''), (3, 1009, 8, 'Rude');
		INSERT INTO former_mentions VALUES (1001, 2), (1001, 3); INSERT INTO dismissals VALUES (1000, 3, 9); INSERT INTO feed_marks VALUES (1000, 9, 1001, 77);
		INSERT INTO dismissed_posts VALUES (2, 1001, 9); INSERT INTO rankings VALUES ('=best', E'-ageHours\n\t+ likes // "why"');
		INSERT INTO arrivals VALUES (77, 1000, 1001, 9, 'blog');
		INSERT INTO undone_reposts VALUES (2, 1001, 1012, 9, 10);
		INSERT INTO sessions VALUES (1010, 1000, sha256('session'), 10);
		INSERT INTO notifications (id, recipient_id, kind, subject_id, subject_kind, read_ms) VALUES (1011, 1000, 'like', 1001, 'blog', 11);
		INSERT INTO notification_acts (notification_id, actor_id, acted_ms) VALUES (1011, 2, 1), (1011, 3, 2);
		INSERT INTO unnumbered_events (by_service, kind, subject, subject_external_id) VALUES (true, 'user.deleted', 'user_9', '=gone');
		INSERT INTO events (number, id, created_ms, by_service, kind, actor, subject) VALUES (8, gen_random_uuid(), 1, false, 'like.added', 'user_2', 'blog_1001');
		UPDATE events SET details = '{"reaction": "love"}'; UPDATE users SET muted_kinds = '{like,reply}' WHERE id = 1000;
		INSERT INTO groups (id, name, metadata, is_private, only_admins_post, as_of_ms) VALUES (1013, '=club', '{"b":1}', true, true, 12);
		INSERT INTO posts (id, kind, author_id, content, audience, audience_as_of_ms, who_can_comment, expires_ms, group_id, in_private_group, pinned_ms, pinned_as_of_ms)
			VALUES (1014, 'blog', 1000, 'x', 'followers', 1, 'nobody', 9e12, 1013, true, 2, 3);
		INSERT INTO group_bans VALUES (2, 1013, 1, 2); INSERT INTO removed_members VALUES (3, 1013, 1); INSERT INTO muted_threads VALUES (1000, 1001, 1, 2);
		INSERT INTO reports VALUES (1015, 1013, 'group', 7, 0); INSERT INTO deleted_keys VALUES ('group', sha256('gone')), ('user', sha256('left out'));
		INSERT INTO notifications (id, recipient_id, kind, subject_id, subject_kind) VALUES (1016, 1000, 'follow_accepted', 1013, 'group');
		UPDATE reports SET author_id = (SELECT author_id FROM posts WHERE id = target_id);
		INSERT INTO reports VALUES (1017, 1005, 'topic', 7, 0, NULL, '', sha256('shop')), (1018, 998, 'blog', 7, 0, 3, '=gone', sha256('gone'));
		INSERT INTO evidence VALUES (1017, sha256('shop'), '', '{}'), (1018, sha256('gone'), E'=a\r\nb', '{https://example.com/a}'), (1009, sha256('x'), 'x', '{}');
		UPDATE complaints SET evidence_hash = sha256('x') WHERE report_id = 1009; INSERT INTO undone_activities VALUES (2, 1001, 'like', 1000, 5);
		UPDATE users SET metadata = '{"z": 1, "verified": true}' WHERE id = 1000;
		UPDATE posts SET labels = '{=run,"a, b"}' WHERE id = 1001; INSERT INTO posts_to_notify_of VALUES (1001, 2);
		INSERT INTO follow_options VALUES (1000, 1005, false, true, false, true);
		UPDATE event_log SET expired_number = 7, queued_number = 8;
		INSERT INTO river_job (kind, queue, args, max_attempts) VALUES ('webhook', 'webhook', '{"id": "1", "body": "{}"}', 9)`)
	return d
}

func (d *database) export(passwordHashes bool) string {
	d.t.Helper()
	dir := filepath.Join(d.t.TempDir(), "out")
	_, err := transfer.Export(d.t.Context(), d.store, dir, transfer.ExportOptions{NoPasswordHashes: !passwordHashes}, transfer.NewConsole(io.Discard))
	require.NoError(d.t, err)
	return dir
}

func (d *database) restore(dir string, dryRun bool) error {
	manifest, err := transfer.ReadManifest(dir)
	if err != nil {
		return err
	}
	return transfer.Restore(d.t.Context(), d.store, dir, manifest, dryRun, transfer.NewConsole(io.Discard))
}

func TestEveryRowComesBackUnchanged(t *testing.T) {
	t.Parallel()
	from, to := awkwardCommunity(t), newDatabase(t)
	dir := from.export(true)
	require.NoError(t, to.restore(dir, true))
	assert.Empty(t, to.texts(`SELECT id FROM users`))
	to.exec(`ALTER TABLE unnumbered_events ALTER position RESTART`) // The dry run has used a position.
	require.NoError(t, to.restore(dir, false))
	for _, table := range append(slices.Collect(maps.Keys(transfer.ExportedColumns())), "topic_posts", "post_tiers", "post_counts") {
		query := `SELECT t::text FROM ` + table + ` t ORDER BY 1`
		if table == "river_job" { // Its other columns say how far the job had come.
			query = `SELECT (kind, queue, args, max_attempts, state) FROM river_job`
		}
		assert.NotEmpty(t, from.texts(query), table)
		assert.Equal(t, from.texts(query), to.texts(query), table)
	}
	assert.Equal(t, []string{"5001"}, to.texts(`SELECT nextval('ids')`), "the id of a deleted subject must not be given out again")
	require.ErrorContains(t, to.restore(dir, false), "already has users")
}

func TestAnExportHasNoFormulasAndNoHashes(t *testing.T) {
	t.Parallel()
	d := awkwardCommunity(t)
	dir := d.export(false)
	for _, name := range []string{"users.csv", "posts.csv"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.NotContains(t, string(text), "secret-hash")
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		require.NoError(t, err)
		for _, row := range rows {
			for _, field := range row {
				assert.NotRegexp(t, `^ *[-=+@\t\r]`, field)
			}
		}
		assert.True(t, transfer.IsPartOfExport(filepath.Join(dir, name)))
	}
	assert.NoFileExists(t, filepath.Join(dir, "sessions.csv"))
	_, err := transfer.Export(t.Context(), d.store, dir, transfer.ExportOptions{}, transfer.NewConsole(io.Discard))
	require.ErrorContains(t, err, "is not empty")
	require.NoError(t, newDatabase(t).restore(dir, false))
}

func TestAnExportLeavesOutAnAccountThatIsBeingCleared(t *testing.T) {
	t.Parallel()
	from, to := awkwardCommunity(t), newDatabase(t)
	from.exec(`UPDATE users SET deleted = true, external_id = NULL, handle = '', handle_key = NULL WHERE id = 2;
		UPDATE posts SET import_key = 'id:cleared' WHERE id = (SELECT min(id) FROM posts WHERE author_id = 2 AND kind = 'blog');
		DELETE FROM topics WHERE id = 1005`)
	require.NoError(t, to.restore(from.export(false), false))
	const posts = `SELECT id FROM posts WHERE author_id <> 2 ORDER BY id`
	assert.Equal(t, from.texts(posts), to.texts(`SELECT id FROM posts ORDER BY id`))
	assert.Empty(t, to.texts(`SELECT id FROM users WHERE id = 2`))
	assert.Equal(t, []string{"1008", "1015", "1017", "1018"}, to.texts(`SELECT id FROM reports ORDER BY id`), "only the report on their post goes")
	assert.Equal(t, []string{"{1006}"}, to.texts(`SELECT topic_ids FROM posts WHERE id = 1001`), "a deleted topic is left out too")
	assert.EqualValues(t, 1, to.load(transfer.Blogs, "id,author,content\ncleared,other,x\n").Deleted)
	to.requireExactCounts()
}

func TestAnExportAppointsTheHeirOfADeletedLastAdmin(t *testing.T) {
	t.Parallel()
	from, to := awkwardCommunity(t), newDatabase(t)
	from.exec(`UPDATE users SET deleted = true, external_id = NULL, handle = '', handle_key = NULL WHERE handle = 'otter'`)
	require.NoError(t, to.restore(from.export(false), false))
	assert.Equal(t, []string{"panda"}, to.texts(`
		SELECT handle FROM group_admins JOIN users u ON u.id = user_id JOIN groups g ON g.id = group_id WHERE g.external_id = 'demo:recipes'`))
	to.requireExactCounts()
}

// rewriteColumns keeps some columns of a file of an export, in the order given.
func rewriteColumns(t *testing.T, path string, keep ...string) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(text), "\ufeff"))).ReadAll()
	require.NoError(t, err)
	kept := make([][]string, len(rows))
	for i, row := range rows {
		for _, name := range keep {
			kept[i] = append(kept[i], row[slices.Index(rows[0], name)])
		}
	}
	var out bytes.Buffer
	require.NoError(t, csv.NewWriter(&out).WriteAll(kept))
	require.NoError(t, os.WriteFile(path, out.Bytes(), 0o600))
}

func TestAnExportWithFewerColumnsAndFilesGetsDefaults(t *testing.T) {
	t.Parallel()
	from, to := awkwardCommunity(t), newDatabase(t)
	dir := from.export(false)
	rewriteColumns(t, filepath.Join(dir, "users.csv"), "tokens_valid_from", "handle", "created_at", "external_id", "id")
	rewriteColumns(t, filepath.Join(dir, "posts.csv"), "content", "title", "created_at", "subject_id", "author_id", "kind", "id")
	rewriteColumns(t, filepath.Join(dir, "reports.csv"), "id", "target_id", "target_kind", "created_at")
	require.NoError(t, os.Remove(filepath.Join(dir, "mutes.csv")))
	manifest, err := transfer.ReadManifest(dir)
	require.NoError(t, err)
	var notes strings.Builder
	restore := func() error {
		return transfer.Restore(t.Context(), to.store, dir, manifest, false, transfer.NewConsole(&notes))
	}
	require.ErrorContains(t, restore(), "mutes.csv: no such file", "a file that the manifest lists has been lost")

	delete(manifest.Rows, "mutes.csv")
	require.NoError(t, restore())
	assert.Contains(t, notes.String(), "users.csv has no name, avatar_url, bio, is_private, is_suspended, as_of, private_as_of, suspended_as_of, muted_kinds, metadata; using the default")
	for _, query := range []string{
		`SELECT (id, external_id, handle, handle_key, created_ms, tokens_valid_after_ms, follower_count) FROM users ORDER BY id`,
		`SELECT (id, kind, author_id, subject_id, title, created_ms, like_count) FROM posts ORDER BY id`,
		`SELECT (subject_kind, subject_author_id) FROM posts WHERE id <> 1004 ORDER BY id`, // its subject is gone
		`SELECT (id, author_id) FROM reports WHERE id <> 1018 ORDER BY id`,                 // its target is gone
	} {
		assert.Equal(t, from.texts(query), to.texts(query))
	}
	assert.Equal(t, []string{`("",,)`}, to.texts(`SELECT DISTINCT (name, avatar_url, bio) FROM users`))
	assert.Equal(t, []string{`({},,,,)`}, to.texts(`SELECT DISTINCT (image_urls, metadata::text, edited_ms, idempotency_key, import_key) FROM posts`))
	assert.Empty(t, to.texts(`SELECT user_id FROM mutes`))
}

func TestARestoreKeepsToTheLimitOnRankings(t *testing.T) {
	t.Parallel()
	from, to := newDatabase(t), newDatabase(t)
	from.exec(`INSERT INTO users (id, handle, handle_key) VALUES (1, 'ada', 'ada'); INSERT INTO rankings SELECT n, 'likes' FROM generate_series(1, 60) n`)
	to.exec(`INSERT INTO rankings SELECT n, 'reposts' FROM generate_series(51, 101) n`)
	dir := from.export(false)
	const formulas = `SELECT formula || ' ' || count(*) FROM rankings GROUP BY formula ORDER BY formula`
	for _, dryRun := range []bool{true, false} {
		require.ErrorContains(t, to.restore(dir, dryRun), "have 101 rankings between them, more than the 100 allowed; delete some with setRanking first; nothing was imported")
	}
	assert.Equal(t, []string{"reposts 51"}, to.texts(formulas))
	assert.Empty(t, to.texts(`SELECT id FROM users`))

	require.NoError(t, to.store.Discovery.DeleteRanking(t.Context(), "101"))
	require.NoError(t, to.restore(dir, false))
	assert.Equal(t, []string{"likes 60", "reposts 40"}, to.texts(formulas))
}

func TestTheDemoAddsNoRankingToThoseThatAreStored(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.exec(`INSERT INTO rankings SELECT n, 'likes' FROM generate_series(1, 100) n`)
	_, err := transfer.LoadDemo(t.Context(), d.store, "secret-hash")
	require.NoError(t, err)
	assert.Len(t, d.texts(`SELECT name FROM rankings`), 100)
}

func TestADamagedExportLoadsNothing(t *testing.T) {
	t.Parallel()
	dir, to := awkwardCommunity(t).export(false), newDatabase(t)
	for _, damage := range []struct{ file, from, to, want string }{
		{"mutes.csv", "1000,1,1970-01-01T00:00:00.001Z,1970-01-01T00:00:00.007Z\n", "", "mutes.csv has 0 rows, but feedline-export.json says 1"},
		{"mutes.csv", "1000,1,", "1000,x,", `mutes.csv, line 2, column target_id: "x" is not one of Feedline's ids`},
		{"mutes.csv", "1000,1,", "1000,999,", "target_id 999, which names nothing"},
		{"posts.csv", "[1006,1005]", "[1006,999]", "topic_ids 999, which names nothing"},
		{"posts.csv", ",1013,true,", ",1013,false,", "group_id 1013, which names nothing"},
		{"posts.csv", ",followers,", ",friends,", `column audience: "friends" is not one of`},
		{"rankings.csv", "+ likes", "+ likse", `the formula is refused: line 2, column 4: there is no variable "likse"`},
		{"rankings.csv", "+ likes", "+ sum(1..9)", "the formula is refused: line 2, column 9: a formula cannot make a range"},
		{"users.csv", `"owl"`, `"OTTER"`, "(handle_key)=(otter) already exists"},
		{"users.csv", "external_id", "other", `users.csv, line 1: the column "other" is unknown; if a later release`},
		{"users.csv", ",bio,", ",name,", "users.csv, line 1: the column name is there twice"},
		{"users.csv", "external_id,", "", "users.csv, line 1: the column external_id is missing, and has no default"},
		{"feedline-export.json", `"likes.csv"`, `"polls.csv"`, `lists the unknown file "polls.csv"`},
		{"feedline-export.json", `"mutes.csv": 1,`, "", "mutes.csv has 1 row, but feedline-export.json says 0"},
		{"feedline-export.json", `"version": 3`, `"version": 4`, "upgrade"},
	} {
		path := filepath.Join(dir, damage.file)
		whole, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(whole), damage.from, damage.to, 1)), 0o600))
		require.ErrorContains(t, to.restore(dir, false), damage.want)
		assert.Empty(t, to.texts(`SELECT id FROM users`))
		require.NoError(t, os.WriteFile(path, whole, 0o600))
	}
}
