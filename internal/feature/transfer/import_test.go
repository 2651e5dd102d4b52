package transfer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/feature/transfer"
	"github.com/feedline/feedline/internal/social"
)

func summaryLine(s transfer.Summary) string {
	s.Took = 0
	return s.String()
}

func TestFollowsAreCountedSkippedAndNotAddedTwice(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	const file = "007 7\n7 007\n7 7\n007 7\nb 7\n"
	dry, _, err := d.try(transfer.Options{Kind: transfer.Follows, DryRun: true}, file)
	require.NoError(t, err)
	assert.Equal(t, "Dry run: would import 3 follows from 5 rows of standard input in 0.0 s; create 3 users; skip 1 duplicate, 1 self-follow.", summaryLine(dry))
	assert.Empty(t, d.texts(`SELECT id FROM users`))

	assert.Equal(t, "Imported 3 follows from 5 rows of standard input in 0.0 s; created 3 users; skipped 1 duplicate, 1 self-follow.",
		summaryLine(d.load(transfer.Follows, file)))
	assert.Len(t, d.texts(`SELECT user_id FROM readers`), 3, "each follower's inbox is discarded")
	assert.Equal(t, []string{"007>7", "7>007", "b>7"}, d.follows())
	assert.Len(t, d.texts(`SELECT DISTINCT created_ms FROM follows WHERE created_ms <= now_ms()`), 3)

	again, _, err := d.try(transfer.Options{Kind: transfer.Follows, Undirected: true}, file)
	require.NoError(t, err)
	assert.Equal(t, "Imported 1 follow from 5 rows of standard input in 0.0 s; skipped 7 duplicates, 1 self-follow.", summaryLine(again))
	d.requireExactCounts()
}

func TestUsualNamesGiveTheDirection(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	for _, file := range []string{
		"id,user_id,follow_user_id,create_time\n9,a,b,2024-01-02 10:00:00", "user_id,follower_id\nb,a", "Target;Source\nb;a",
		"followed_user_id,following_user_id\nb,a", "following_id,follower_id\nb,a", "source,user_id,follow_user_id\nweb,a,b",
	} {
		d.load(transfer.Follows, file)
		assert.Equal(t, []string{"a>b"}, d.follows(), file)
	}
	assert.Equal(t, []string{"1704189600000"}, d.texts(`SELECT created_ms FROM follows`))
	_, _, err := d.try(transfer.Options{Kind: transfer.Follows}, "user_id,friend_id\na,b")
	require.ErrorContains(t, err, "--columns")
}

func TestOneBadRowStopsAllUnlessSkipped(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	const file = "source,followee,created_at\na,b,\n,b,\na,c,soon\na,d,2999-01-01\na,1.23457E+11,\n#REF!,b,\na,e,NULL\n"
	_, notes, err := d.try(transfer.Options{Kind: transfer.Follows}, file)
	require.ErrorContains(t, err, "5 bad rows among 7, so nothing was imported")
	for _, want := range []string{
		"standard input, line 3, column source (follower): follower must not be blank", `line 4, column created_at: "soon" is not a time`,
		"line 5, column created_at: 2999-01-01T00:00:00Z is in the future", "line 6, column followee: 1.23457E+11", "line 7, column source",
	} {
		assert.Contains(t, notes, want)
	}
	assert.Empty(t, d.texts(`SELECT id FROM users`))

	summary, skipped, err := d.try(transfer.Options{Kind: transfer.Follows, SkipBad: true}, file)
	require.NoError(t, err)
	assert.Equal(t, notes, skipped)
	assert.EqualValues(t, 5, summary.Bad)
	assert.Equal(t, []string{"a>b", "a>e"}, d.follows())
}

func TestALaterRowSettlesDayAndMonth(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	const file = "follower,followee,date\na,b,01/02/2024\nshort\na,c,\na,d,03/02/2024\n"
	options := transfer.Options{Kind: transfer.Follows, SkipBad: true}
	_, _, err := d.try(options, file)
	require.ErrorContains(t, err, `line 2, column date (created_at): in "01/02/2024" day and month could be swapped`)
	require.ErrorContains(t, err, "--date-order")

	_, notes, err := d.try(options, file+"a,e,13/02/2024\na,f,04/02/2024\n")
	require.NoError(t, err)
	assert.Contains(t, notes, "line 3, column followee")
	assert.Equal(t, []string{"a>b", "a>d", "a>f", "a>e", "a>c"}, d.follows())
	assert.Equal(t, []string{"1706745600000"}, d.texts(`SELECT min(created_ms) FROM follows`))
}

func TestFollowsRespectBlocksAndTheLimit(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.load(transfer.Follows, "a c\nb c\n")
	d.exec(`INSERT INTO blocks SELECT a.id, b.id FROM users a, users b WHERE a.external_id = 'a' AND b.external_id = 'b'`)
	var file strings.Builder
	file.WriteString("a b\nb a\na c\n")
	for i := range social.MaxFollows {
		fmt.Fprintf(&file, "a u%d\n", i)
	}
	summary, notes, err := d.try(transfer.Options{Kind: transfer.Follows, SkipBad: true}, file.String())
	require.NoError(t, err)
	assert.Contains(t, notes, `line 20003, column 1 (follower): user "a" would follow more than 20000`)
	assert.Contains(t, summary.String(), "Imported 19,999 follows")
	assert.Contains(t, summary.String(), "skipped 1 duplicate, 2 blocked follows, 1 bad row")
	assert.Equal(t, []string{"a 20000", "b 1"}, d.texts(`SELECT external_id || ' ' || followed_user_count FROM users WHERE followed_user_count > 0 ORDER BY 1`))
	d.requireExactCounts()
}

func TestUsersAreCreatedOrFilledIn(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.exec(`INSERT INTO users (handle, handle_key) VALUES ('Taken', 'taken');
		INSERT INTO deleted_identities VALUES (sha256('2'), 22), (sha256('3'), 33)`)
	_, _, err := d.try(transfer.Options{Kind: transfer.Follows, RestoreDeleted: true}, "1 2\n")
	require.NoError(t, err)
	const file = "id,username,name,avatar_url,bio\n1,Zoë,Zoë Z,https://example.com/z.png,hi\n3,,Three,,\n1,again,,,\n" +
		"4,ZOË,,,\n5,TAKEN,,,\n6,a b,,,\n7,,,ftp://example.com,\n"
	options := transfer.Options{Kind: transfer.Users, SkipBad: true, RestoreDeleted: true}
	summary, notes, err := d.try(options, file)
	require.NoError(t, err)
	assert.Equal(t, "Imported 1 user from 7 rows of standard input in 0.0 s; updated 1 user; skipped 1 duplicate, 4 bad rows.", summaryLine(summary))
	for _, want := range []string{
		"line 5, column username (handle): line 2 has the handle ZOË too", "line 6, column username (handle): the handle TAKEN belongs to another user",
		"line 7, column username (handle)", "line 8, column avatar_url",
	} {
		assert.Contains(t, notes, want)
	}
	assert.Equal(t, []string{"1 Zoë Zoë Z hi 0", "2 generated  22", "3 generated Three 33"}, d.texts(`
		SELECT concat_ws(' ', external_id, regexp_replace(handle, '^user-[0-9a-z]{12}$', 'generated'), name, bio, tokens_valid_after_ms)
		FROM users WHERE external_id IS NOT NULL ORDER BY id`))

	summary, _, err = d.try(options, file)
	require.NoError(t, err)
	assert.Zero(t, summary.ImportCounts)
}

func TestPostsWithOrWithoutIDsAreAddedOnce(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	const withoutIDs = "author,title,content\na,First,\"x\ny\"\na,Second,\nb,First,\"x\ny\"\na,Second,\n"
	assert.EqualValues(t, 3, d.load(transfer.Blogs, withoutIDs).Added)
	assert.Zero(t, d.load(transfer.Blogs, strings.ReplaceAll(withoutIDs, "\n", "\r\n")).Added)
	assert.Equal(t, []string{"First", "Second", "First"}, d.texts(`
		SELECT title FROM (SELECT DISTINCT ON (created_ms) * FROM posts WHERE created_ms <= now_ms() ORDER BY created_ms) p`))
	assert.EqualValues(t, 3, d.load(transfer.Questions, withoutIDs).Added)

	assert.EqualValues(t, 2, d.load(transfer.Blogs, "id,author,title,content\n7,a,T,\n007,a,T,\n7,a,T,\n").Added)
	assert.Zero(t, d.load(transfer.Blogs, "id,author,title,content\n7,a,Edited,\n").Added)
	_, notes, err := d.try(transfer.Options{Kind: transfer.Blogs}, "id,author,title,content\n7,b,T,\n8,a,T,\n8,b,T,\n9,a, ,\n")
	require.ErrorContains(t, err, "3 bad rows")
	assert.Contains(t, notes, `line 2, column id: the id "7" belongs to another blog`)
	assert.Contains(t, notes, "line 4, column id")
	assert.Contains(t, notes, "line 5, column content: a blog needs text, an image or metadata")
	_, notes, err = d.try(transfer.Options{Kind: transfer.Questions}, "id,author,title,content\n9,a, ,Text\n")
	require.Error(t, err)
	assert.Contains(t, notes, "line 2, column title: title must not be blank")
}

func TestCommentsFindTheirSubject(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.load(transfer.Blogs, "id,author,title,content\n1,a,Blog 1,\n2,a,Blog 2,\n")
	d.load(transfer.Questions, "id,author,title,content\n1,a,Question 1,\n")
	_, notes, err := d.try(transfer.Options{Kind: transfer.Comments}, "author,subject,content\nb,1,x\nb,2,x\nb,3,x\n")
	require.ErrorContains(t, err, "2 bad rows")
	assert.Contains(t, notes, `line 2, column subject: a blog and a question both have the id "1"; say which with --subject-kind`)
	assert.Contains(t, notes, `line 4, column subject: no blog or question was imported with the id "3"`)

	files := []string{"author,question_id,content\nb,1,same\n", "author,subject,subject_kind,content\nb,1,Blog,same\n", "id,author,subject,content\n5,b,2,other\n"}
	for _, file := range files {
		assert.EqualValues(t, 1, d.load(transfer.Comments, file).Added, file)
	}
	assert.Equal(t, []string{"Question 1", "Blog 1", "Blog 2"}, d.texts(`SELECT s.title FROM posts c JOIN posts s ON s.id = c.subject_id ORDER BY c.id`))
	d.requireExactCounts()

	d.exec(`DELETE FROM posts WHERE kind = 'blog'`)
	for _, file := range files {
		assert.EqualValues(t, 1, d.load(transfer.Comments, file).Duplicates, file)
	}
}

func TestAnUnknownKindOfFileIsAnError(t *testing.T) {
	t.Parallel()
	_, err := transfer.NewImport(nil, transfer.Options{Kind: "polls"}, nil)
	require.ErrorContains(t, err, `"polls" is not a kind of file`)
}
