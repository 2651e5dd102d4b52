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

// refuse imports a file that has bad rows, and returns what was said of them.
func (d *database) refuse(options transfer.Options, text string) string {
	d.t.Helper()
	_, notes, err := d.try(options, text)
	require.Error(d.t, err)
	return notes + err.Error()
}

// loadAsPromised checks that a dry run foretells what the import does, and returns the end of its summary.
func (d *database) loadAsPromised(options transfer.Options, text string) string {
	d.t.Helper()
	options.DryRun = true
	dry, notes, err := d.try(options, text)
	require.NoError(d.t, err, notes)
	options.DryRun = false
	summary, notes, err := d.try(options, text)
	require.NoError(d.t, err, notes)
	assert.Equal(d.t, dry.ImportCounts, summary.ImportCounts)
	d.requireExactCounts()
	return strings.Replace(summaryLine(summary), " of standard input in 0.0 s", "", 1)
}

const topicsOfPosts = `SELECT array_to_string(ARRAY(SELECT (SELECT external_id FROM topics WHERE id = t) FROM unnest(topic_ids) t), '+') FROM posts ORDER BY id`

func TestTopicsAreCreatedOrFilledIn(t *testing.T) {
	t.Parallel()
	d, topics := newDatabase(t), transfer.Options{Kind: transfer.Topics}
	d.load(transfer.Follows, "user_id,topic_id\na,1\n")
	const file = `{"id": 1, "name": "Café", "metadata": {"z": 1e400, "a": [1]}}` + "\n" + `{"id": 2, "image": "https://example.com/2.png"}` + "\n" + `{"id": 2}`
	assert.Equal(t, "Imported 1 topic from 3 rows; updated 1 topic; skipped 1 duplicate.", d.loadAsPromised(topics, file))
	assert.Equal(t, "Imported 0 topics from 3 rows; skipped 3 duplicates.", d.loadAsPromised(topics, file))
	d.load(transfer.Topics, "id,name,description\n1,,Open late\n")
	assert.Equal(t, []string{`1|Café|Open late|{"z":1e400,"a":[1]}|1`, "2||https://example.com/2.png|0"},
		d.texts(`SELECT concat_ws('|', external_id, name, description, image_url, metadata, follower_count) FROM topics ORDER BY id`))
	notes := d.refuse(topics, "id,image,metadata\n3,ftp://x,\n4,,[1]\n")
	assert.Contains(t, notes, "line 2, column image (image_url)")
	assert.Contains(t, notes, "line 3, column metadata: metadata must be a JSON object")
}

func TestFollowsOfTopicsAndQuestions(t *testing.T) {
	t.Parallel()
	d, follows := newDatabase(t), transfer.Options{Kind: transfer.Follows}
	d.load(transfer.Questions, "id,author,title,content\n1,asker,Why?,\n")
	d.load(transfer.Blocks, "blocker,blocked\nasker,troll\n")
	const file = "follower,target,target_type\n1,1,Topic\n1,1,question\n1,1,user\n1,2,\ntroll,1,question\n"
	assert.Equal(t, "Imported 3 follows from 5 rows; created 2 users; created 1 topic; skipped 1 self-follow, 1 blocked follow.", d.loadAsPromised(follows, file))
	assert.Equal(t, []string{"(1,1,1)"}, d.texts(`SELECT (followed_user_count, followed_question_count, followed_topic_count) FROM users WHERE external_id = '1'`))
	assert.Contains(t, d.refuse(follows, "user_id,question_id\na,9\n"), `column question_id (followee): no question was imported with the id "9"`)
	assert.Contains(t, d.refuse(follows, "follower,followee,followee_kind\na,1,blog\n"), "followee_kind must be user or question or topic")
	assert.Contains(t, d.refuse(transfer.Options{Kind: transfer.Follows, Undirected: true}, file), "both ends must be users")
	assert.Contains(t, d.refuse(transfer.Options{Kind: transfer.Follows, TargetKind: social.KindBlog}, file), "--target-kind must be")

	d.exec(fmt.Sprintf(`UPDATE users SET followed_topic_count = %d WHERE external_id = '1'`, social.MaxFollows-3))
	assert.Contains(t, d.refuse(transfer.Options{Kind: transfer.Follows, TargetKind: social.KindTopic}, "1 1\n1 2\n1 3\n"),
		`line 3, column 1 (follower): user "1" would follow more than 20000`)
}

func TestLikesFindTheirPost(t *testing.T) {
	t.Parallel()
	d, likes := newDatabase(t), transfer.Options{Kind: transfer.Likes}
	d.load(transfer.Blogs, "id,author,content\n1,a,One\n2,a,Two\n")
	d.load(transfer.Comments, "id,author,subject,content\n1,a,2,Reply\n")
	notes := d.refuse(likes, "user_id,post_id\nb,1\nb,3\n")
	assert.Contains(t, notes, `line 2, column post_id (post): more than one kind of post has the id "1"; say which with --target-kind`)
	assert.Contains(t, notes, `line 3, column post_id (post): no post was imported with the id "3"`)
	assert.Equal(t, "Imported 3 likes from 4 rows; created 1 user; skipped 1 duplicate.",
		d.loadAsPromised(likes, "user,post,likeable_type,liked_at\nb,1,Comment,2020-01-01\nb,2,,\nb,2,blog,\na,2,,\n"))
	assert.Equal(t, "Imported 1 like from 2 rows; skipped 1 duplicate.", d.loadAsPromised(likes, "user_id,blog_id\nb,1\nb,2\n"))
	assert.Equal(t, []string{"One 1", "Two 2", "Reply 1"}, d.texts(`SELECT content || ' ' || like_count FROM posts ORDER BY id`))
	assert.Equal(t, []string{"1577836800000"}, d.texts(`SELECT min(created_ms) FROM likes`))
}

func TestABlockEndsFollowsAndAMuteDoesNot(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.load(transfer.Follows, "a b\nb a\na c\nc a\nc b\n")
	assert.Equal(t, "Imported 2 mutes from 3 rows; created 1 user; skipped 1 self-mute.",
		d.loadAsPromised(transfer.Options{Kind: transfer.Mutes}, "account_id,target_account_id\na,c\na,a\na,d\n"))
	assert.Equal(t, "Imported 3 blocks from 3 rows.", d.loadAsPromised(transfer.Options{Kind: transfer.Blocks}, "user_id,blocked_by\nb,a\na,b\nc,b\n"))
	assert.Equal(t, []string{"a>c", "c>a"}, d.follows())
	assert.Equal(t, []string{"ab", "ba", "bc"}, d.texts(`
		SELECT a.external_id || b.external_id FROM blocks JOIN users a ON a.id = user_id JOIN users b ON b.id = target_id ORDER BY 1`))
}

func TestPostsBringImagesMetadataTopicsAndEdits(t *testing.T) {
	t.Parallel()
	d, blogs := newDatabase(t), transfer.Options{Kind: transfer.Blogs}
	const file = `author,content,topics,images,metadata,edited_at,created_at
a,Good,"b, a,b","https://example.com/w_1,h_2/a.png, https://example.com/b.png","{""stars"": 5}",02/01/2020,01/01/2020
a,Good,"{c,""d, e""}",,NULL,13/01/2020,01/01/2020
a,,"['a']","[""https://example.com/c.png""]",,,
`
	assert.Equal(t, "Imported 3 blogs from 3 rows; created 1 user; created 4 topics.", d.loadAsPromised(blogs, file))
	assert.Zero(t, d.load(transfer.Blogs, file).Added)
	d.load(transfer.Blogs, `{"id": 1, "author": "a", "content": "x", "topics": [7, "a"], "image_urls": null, "metadata": {"a": {}}}`)
	assert.Equal(t, []string{"b+a", "c+d, e", "a", "7+a"}, d.texts(topicsOfPosts))
	assert.Equal(t, []string{
		`https://example.com/w_1,h_2/a.png https://example.com/b.png|{"stars":5}|1577923200000`, "|1578873600000", "https://example.com/c.png", `|{"a":{}}`,
	}, d.texts(`SELECT concat_ws('|', array_to_string(image_urls, ' '), metadata, edited_ms) FROM posts ORDER BY id`))
	assert.Len(t, d.texts(`SELECT post_id FROM topic_posts WHERE topic_id > 0`), 7)

	notes := d.refuse(blogs, "author,content,topics,images,edited_at\na,x,1|2|3|4|5|6|7|8|9|10|11,,\na,x,[1,,\na,x,,a.png,\na,x,,,2999-01-01\n")
	for _, want := range []string{"line 2, column topics: topics has 11", "line 3, column topics", "line 4, column images (image_urls)", "line 5, column edited_at"} {
		assert.Contains(t, notes, want)
	}
}

func TestKeysOfRowsWithoutAnIDAreThoseOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.load(transfer.Blogs, "author,title,content,topics,metadata,created_at\na,T,C,shop,{},2020-01-01\n")
	d.load(transfer.Blogs, "id,author,title,content\n1,a,T,C\n")
	d.load(transfer.Comments, "author,subject,content,metadata\na,1,C,{}\n")
	assert.Equal(t, d.texts(`VALUES ('sum:' || encode(sha256('[61  54 43 31353737383336383030303030]'), 'hex')),
		('sum:' || encode(sha256('[61 31  43]'), 'hex') || ':blog')`), d.texts(`SELECT import_key FROM posts WHERE import_key LIKE 'sum:%' ORDER BY id`))
}

func TestRowsThatNameSomethingDeletedAreSkipped(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.load(transfer.Blogs, "id,author,content\nkept,a,x\nleft,leaver,x\n")
	d.exec(`UPDATE users SET deleted = true, external_id = NULL, handle_key = NULL WHERE external_id = 'leaver';
		INSERT INTO deleted_identities VALUES (sha256('leaver'), 1), (sha256('a'), 1);
		INSERT INTO deleted_keys VALUES ('topic', sha256('closed')), ('blog', sha256('id:gone')), ('question', sha256('id:gone'))`)
	const blogs = "id,author,content,topics\ngone,new,x,new\nleft,a,x,\nother,leaver,x,new\nfine,a,x,closed|open\n"
	for _, c := range []struct {
		kind       transfer.Kind
		file, want string
	}{
		{transfer.Users, "id,name\nleaver,L\na,Came back\n", "0 users from 2 rows; updated 1 user; skipped 1 row"},
		{transfer.Topics, "id,name\nclosed,C\n", "0 topics from 1 row; skipped 1 row"},
		{transfer.Blogs, blogs, "1 blog from 4 rows; created 1 topic; skipped 3 rows"},
		{transfer.Comments, "author,subject,content\nnew,gone,x\nnew,left,x\nleaver,kept,x\n", "0 comments from 3 rows; skipped 3 rows"},
		{transfer.Follows, "from,to,target_kind\nnew,leaver,\nleaver,new,topic\nnew,closed,topic\nnew,gone,question\n", "0 follows from 4 rows; skipped 4 rows"},
		{transfer.Likes, "user,post\nnew,gone\nnew,left\nleaver,kept\n", "0 likes from 3 rows; skipped 3 rows"},
		{transfer.Mutes, "muter,muted\nnew,leaver\n", "0 mutes from 1 row; skipped 1 row"},
		{transfer.Blocks, "blocker,blocked\nleaver,new\n", "0 blocks from 1 row; skipped 1 row"},
	} {
		assert.Equal(t, "Imported "+c.want+" naming something deleted.", d.loadAsPromised(transfer.Options{Kind: c.kind}, c.file))
	}
	assert.Equal(t, []string{"", "", "open"}, d.texts(topicsOfPosts))

	assert.Equal(t, "Imported 4 blogs from 5 rows; created 2 users; created 2 topics; skipped 1 duplicate.",
		d.loadAsPromised(transfer.Options{Kind: transfer.Blogs, RestoreDeleted: true}, blogs+"more,a,x,closed\n"))
	assert.EqualValues(t, 2, d.load(transfer.Likes, "user,blog_id\nleaver,gone\nleaver,left\n").Added, "what was brought back is no longer deleted")
}

func TestUsersTakeMetadata(t *testing.T) {
	t.Parallel()
	d, users := newDatabase(t), transfer.Options{Kind: transfer.Users, Metadata: []string{"level:number"}}
	d.load(transfer.Users, `{"id": "a", "metadata": {"verified": true}}`+"\n"+`{"id": "b"}`)
	const file = "id,level\na,\nb,3\n"
	assert.Contains(t, d.loadAsPromised(users, file), "updated 1 user")
	assert.NotContains(t, d.loadAsPromised(users, file), "updated")
	assert.Equal(t, []string{`{"verified":true}`, `{"level":3}`}, d.texts(`SELECT metadata FROM users ORDER BY id`))
	assert.Contains(t, d.refuse(transfer.Options{Kind: transfer.Users}, "id,metadata\nc,[1]\n"), "metadata must be a JSON object")
}

func TestAnImageOrMetadataWillDoForText(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.loadAsPromised(transfer.Options{Kind: transfer.Blogs, Metadata: []string{"km:number"}}, "id,author,km\nrun,a,5\n")
	d.load(transfer.Comments, "author,subject,image_urls\nb,run,https://example.com/a.png\n")
	d.load(transfer.Comments, `{"author": "b", "subject": "run", "content": "x"}`+"\n"+`{"author": "c", "subject": "run", "metadata": {"stars": 4}}`)
	const unclear = "id,author,photos,caption\nsky,a,https://example.com/b.png,Blue\n"
	_, _, err := d.try(transfer.Options{Kind: transfer.Blogs}, unclear)
	assert.ErrorContains(t, err, "--columns content=NAME", "the text may be in a column of another name")
	d.loadAsPromised(transfer.Options{Kind: transfer.Blogs, Columns: map[string]string{"content": ""}}, unclear)
	assert.Equal(t, []string{`|{}|{"km":5}`, `|{https://example.com/a.png}`, `x|{}`, `|{}|{"stars":4}`, `|{https://example.com/b.png}`},
		d.texts(`SELECT concat_ws('|', content, image_urls, metadata) FROM posts ORDER BY id`))
	assert.Equal(t, []string{"2"}, d.texts(`SELECT posts FROM post_counts`))
}
