package transfer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/feedline/feedline/internal/feature/transfer"
)

const replies = `SELECT substr(c.import_key, 4) || '>' || coalesce(substr(p.import_key, 4), '')
	FROM posts c LEFT JOIN posts p ON p.id = c.reply_to_id WHERE c.kind = 'comment' ORDER BY c.id`

func TestRepliesFindTheirParentAnywhere(t *testing.T) {
	t.Parallel()
	d, comments := newDatabase(t), transfer.Options{Kind: transfer.Comments, SkipBad: true}
	d.load(transfer.Blogs, "id,author,content\n1,a,One\n2,a,Two\n")
	d.load(transfer.Comments, "id,author,subject,content\nold,a,1,x\n")
	d.exec(`INSERT INTO deleted_keys VALUES ('comment', sha256('id:gone')); INSERT INTO deleted_identities VALUES (sha256('leaver'), 1)`)
	const file = `id,author,post_id,parent_id,content
early,b,1,late,x
late,b,1,old,x
top,b,1,0,x
orphan,b,1,gone,x
left,leaver,1,NULL,x
bereft,b,1,left,x
lost,new,1,nowhere,x
below,new,1,lost,x
astray,new,2,late,x
egg,new,1,hen,x
hen,new,1,egg,x
self,new,1,self,x
`
	_, notes, _ := d.try(transfer.Options{Kind: transfer.Comments}, file)
	for _, want := range []string{
		`line 8, column parent_id (reply_to): no comment has the id "nowhere"`, `line 9, column parent_id (reply_to): the comment "lost" cannot be imported`,
		`line 10, column parent_id (reply_to): the comment "late" is on another subject`, "line 11", "line 12", "line 13",
	} {
		assert.Contains(t, notes, want)
	}
	assert.Equal(t, "Imported 5 comments from 12 rows; created 1 user; skipped 6 bad rows, 1 row naming something deleted.", d.loadAsPromised(comments, file))
	assert.Equal(t, []string{"old>", "late>old", "early>late", "top>", "orphan>", "bereft>"}, d.texts(replies))
	assert.Contains(t, d.loadAsPromised(comments, file), "Imported 0 comments from 12 rows; skipped 5 duplicates")
}

func TestADeepThreadMayComeNewestFirst(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.load(transfer.Blogs, "id,author,content\n1,a,One\n")
	const depth = 5_500 // more than one transaction holds
	var file strings.Builder
	file.WriteString("id,author,subject,reply_to,content\n")
	for id := depth; id > 0; id-- {
		fmt.Fprintf(&file, "%d,a,1,%d,x\n", id, id-1)
	}
	d.load(transfer.Comments, file.String())
	assert.Equal(t, []string{fmt.Sprint(depth - 1)}, d.texts(`SELECT count(*) FROM posts WHERE reply_to_id = id - 1`))
	d.requireExactCounts()
}

func TestMentionsNameUsers(t *testing.T) {
	t.Parallel()
	d, blogs := newDatabase(t), transfer.Options{Kind: transfer.Blogs}
	d.exec(`INSERT INTO deleted_identities VALUES (sha256('leaver'), 1)`)
	assert.Equal(t, "Imported 2 blogs from 2 rows; created 3 users.", d.loadAsPromised(blogs, "id,author,content,mentions\n1,a,x,c|leaver|b|c\n2,a,x,leaver\n"))
	d.load(transfer.Comments, `{"author": "b", "subject": 1, "content": "x", "mentions": ["a"]}`)
	assert.Equal(t, []string{"{c,b}", "{}", "{a}"},
		d.texts(`SELECT ARRAY(SELECT (SELECT external_id FROM users WHERE id = m) FROM unnest(mention_ids) m) FROM posts ORDER BY id`))
	assert.Contains(t, d.refuse(blogs, "author,content,mentions\na,x,"+strings.Join(strings.Split("abcdefghijklmnopqrstu", ""), "|")), "mentions has 21 entries")
}

func TestRepostsAreOfPublicPostsAndStopAtABlock(t *testing.T) {
	t.Parallel()
	d, reposts := newDatabase(t), transfer.Options{Kind: transfer.Reposts}
	d.load(transfer.Users, "id,private\nhermit,true\n")
	d.load(transfer.Blogs, "id,author,content\nopen,a,x\nclosed,hermit,x\nhidden,a,x\n")
	d.load(transfer.Comments, "id,author,subject,content\ninside,a,closed,x\noutside,hermit,open,x\n")
	d.load(transfer.Blocks, "blocker,blocked\na,troll\n")
	d.exec(`UPDATE posts SET is_hidden = true WHERE import_key = 'id:hidden'`)
	const file = "user,post,reposted_at\nb,open,2020-01-01\nb,open,2021-01-01\nb,outside,\nc,closed,\nc,hidden,\nc,inside,\ntroll,open,\n"
	assert.Equal(t, "Imported 2 reposts from 7 rows; created 1 user; skipped 1 duplicate, 1 blocked repost, 3 rows naming a post that is not public.",
		d.loadAsPromised(reposts, file))
	assert.Equal(t, []string{"1577836800000"}, d.texts(`SELECT min(created_ms) FROM reposts`))
	assert.Zero(t, d.load(transfer.Reposts, file).Added)
}
