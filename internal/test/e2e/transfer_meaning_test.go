package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// storedRows describes what imports have stored beside the blog "tea" by "host", and then removes it.
func storedRows(t *testing.T, s *apptest.Storage) string {
	t.Helper()
	rows := s.Column(t, `
		SELECT concat(a.external_id, '>', b.external_id) COLLATE "C"
		FROM (SELECT follower_id, target_id FROM follows UNION ALL SELECT user_id, target_id FROM blocks UNION ALL SELECT user_id, target_id FROM mutes) p
		JOIN users a ON a.id = follower_id JOIN users b ON b.id = target_id
		UNION ALL SELECT external_id || '+' FROM likes JOIN users ON id = user_id
		UNION ALL SELECT concat_ws('|', content, metadata, CASE WHEN created_ms < 1.7e12 THEN to_char(to_timestamp(created_ms / 1000) AT TIME ZONE 'UTC', 'YYYY') END)
			|| coalesce('|' || audience, '') FROM posts WHERE import_key <> 'id:tea'
		UNION ALL SELECT concat_ws('|', external_id || '@' || handle, nullif(name, ''), CASE WHEN is_private THEN 'private' END) FROM users WHERE handle NOT LIKE 'user-%'
		ORDER BY 1`)
	s.Exec(t, `DELETE FROM follows; DELETE FROM blocks; DELETE FROM mutes; DELETE FROM likes;
		DELETE FROM posts WHERE import_key <> 'id:tea'; DELETE FROM users WHERE external_id <> 'host'`)
	return strings.Join(rows, " ")
}

func storageWithTea(t *testing.T) *apptest.Storage {
	t.Helper()
	s := apptest.NewStorage(t)
	runTransfer(t, s, "import", "blogs", importFile(t, "id,author,content\ntea,host,Tea\n"))
	return s
}

// Each file stops the import, and then each reading that the message advises is tried on it, word for word.
func TestImportStopsAtAColumnThatChangesWhatARowMeans(t *testing.T) {
	t.Parallel()
	s := storageWithTea(t)
	type readings map[string]string
	lateKey := strings.Repeat(`{"author":"a","text":"kept"}`+"\n", 300) + `{"author":"a","text":"gone","isRemoved":true}`
	for _, c := range []struct {
		args, file string
		advice     readings
	}{
		{"follows", "source,target,state\na,z,Active\nb,z,asked\n", readings{"--where state=Active": "a>z", "--ignore state": "a>z b>z"}},
		{"follows", "source,target,ended_at,since\na,z,,2020-01-01\nb,z,2021-01-01,2020-01-01\n", readings{"--where ended_at=": "a>z", "--ignore ended_at": "a>z b>z"}},
		{"follows", "source,target,isApproved\na,z,t\nb,z,\n", readings{"--where isApproved!=": "a>z", "--ignore isApproved": "a>z b>z"}},
		{"follows", "source,target,rel\na,z,follow\nb,z,block\n", readings{"--where rel=follow": "a>z", "--ignore rel": "a>z b>z"}},
		{"follows", "1 9 1\n2 9 -1\n", readings{"--where 3=1": "1>9", "--ignore 3": "1>9 2>9"}},
		{"blocks", "source,target,blocked_flag\na,z,1\nb,z,0\n", readings{"--where blocked_flag=1": "a>z", "--ignore blocked_flag": "a>z b>z"}},
		{"likes", "user,post,vote\na,tea,up\nb,tea,down\n", readings{"--where vote=up": "a+", "--ignore vote": "a+ b+"}},
		{"blogs", "author,text,sort\na,top,story\na,under,comment\n", readings{"--where sort=story": "top", "--ignore sort": "top under"}},
		{"blogs", lateKey, readings{"--where isRemoved=": "kept", "--ignore isRemoved": "gone kept"}},
		{"blogs", "author,text,visibility\na,open,everyone\na,shut,followers\na,odd,circle\n", readings{
			"--where visibility=everyone": "open", "--columns audience=visibility": "open shut|followers", "--ignore visibility": "odd open shut",
		}},
		{"blogs", "author,text,published_at\na,out,2020-01-01\na,draft,\n", readings{"--where published_at!=": "out|2020", "--ignore published_at": "draft out|2020"}},
		{"blogs", "author,text,written\na,old,2019-03-04\n", readings{"--columns created_at=written": "old|2019", "--ignore written": "old"}},
		{"users", "id,handle,is_public\n1,ibis,yes\n2,newt,no\n", readings{
			"--where is_public=yes": "1@ibis", "--private-if is_public!=yes": "1@ibis 2@newt|private", "--ignore is_public": "1@ibis 2@newt",
		}},
		{"follows", "follower_id,user_id,follower_uid\n1,a,b\n", readings{"--columns follower=follower_id": "1>a", "--columns follower=follower_uid": "b>a"}},
		{"users", "handle,town\nibis,Ayr\nnewt,Uid\nvole,Ely\n", readings{"--number-from 1": "1@ibis 2@newt 3@vole", "--columns id=town": "Ayr@ibis Ely@vole Uid@newt"}},
		{"users", "id,handle,name\n1,ibis,NULL\n2,newt,\"NULL\"\n", readings{"--null NULL": "1@ibis 2@newt|NULL", "--null none": "1@ibis|NULL 2@newt|NULL"}},
		{"blogs", "author\ttext\tdate\na\tup\\\ndown\\\tC:\\\\\t2020-01-01\nb\tnext\t\\N\n", readings{"--escapes mysql": "next up\ndown\tC:\\|2020", "--escapes none": `C:\\|2020 next`}},
		{"blocks", "ibis@pond.example\nnewt@bog.example\n", readings{"--user ID": "ID>ibis@pond.example ID>newt@bog.example"}},
		{"mutes", "Account address,Hide notifications\nibis@pond.example,true\n", readings{"--user ID": "ID>ibis@pond.example"}},
		{"likes", "post_id\ntea\n", readings{"--user ID": "ID+"}},
	} {
		status, stop := importText(t, s, c.args+" --skip-bad", c.file)
		require.Equal(t, 1, status, stop)
		require.Empty(t, storedRows(t, s))
		for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(stop, -1) {
			assert.Contains(t, fmt.Sprint(c.advice), flag, "it is advised, but not tried: %s", stop)
		}
		for flags, want := range c.advice {
			assert.Contains(t, strings.ReplaceAll(stop, "id=NAME", "id=town"), flags)
			status, output := importText(t, s, c.args+" --skip-bad "+flags, c.file)
			require.Zero(t, status, output)
			assert.Equal(t, want, storedRows(t, s), flags)
		}
	}
}

func TestImportPassesHarmlessColumnsAndAppliesItsFlags(t *testing.T) {
	t.Parallel()
	s := storageWithTea(t)
	for _, c := range []struct{ args, file, want string }{
		{"follows", "id,source,target,status,blocked,weight,notify,follower_type\n7,a,z,accepted,f,0.5,false,User\n", "a>z"},
		{"likes", "reaction_id,user,post,reaction\n77,a,tea,love\n", "a+"},
		{"blocks", "blocker,blocked,type,reason\na,z,block,spam\n", "a>z"},
		{"users", "id,handle,state,type,status,public_repos,phone,email_verified,version\n1,ibis,TX,admin,Out walking,0,1415555010,false,1.2.3\n", "1@ibis"},
		{"blogs", "author,text,rating,type,reply_count,deleted_at,comment_status,updated_at,date\na,x,1,photo,3,NULL,closed,2021-01-01,2020-01-01\n", "x|2020"},
		{"blogs --metadata stars:number,zip", "author,text,stars,zip,metadata\na,x,4.5,007,\"{\"\"a\"\":1}\"\na,y,,,\n", `x|{"a":1,"stars":4.5,"zip":"007"} y`},
		{"blogs --metadata tags,ok", `{"author":"a","text":"x","tags":[1, "b"],"ok":false}`, `x|{"tags":[1,"b"],"ok":false}`},
		{"follows --where status!=pending,rejected --where source=a,b", "source,target,status\na,z,old\nb,z,Pending\nc,z,old\n", "a>z"},
		{"users --number-from 0 --where handle!=ibis", "handle,name\nibis,\nnewt,\n", "1@newt"},
		{"users --private-if level!=open", "id,handle,level\n1,ibis,open\n2,newt,protected\n", "1@ibis 2@newt|private"},
		{"users --private-if level=shut --ignore level", "id,handle,level\n1,ibis,odd\n2,newt,shut\n", "1@ibis 2@newt|private"},
		{"blogs --skip-bad", "author,text,date\na,short\na,whole,\n", "whole"},
		{"follows --follower me", "followee\nz\n", "me>z"},
	} {
		status, output := importText(t, s, c.args, c.file)
		require.Zero(t, status, output)
		assert.Equal(t, c.want, storedRows(t, s), c.file)
	}
	const file = "author,text,status\na,x,draft\n"
	for args, want := range map[string]string{
		"blogs --where staus=live":   `the column "staus", which the file does not have`,
		"blogs --where status=live":  "--where keeps none",
		"blogs --where status!=spam": "column status may change what a row means",
		"blogs --where author=b":     `Leaving out the rows in which author has "a"`,
		"blogs --where status":       "is not COLUMN=VALUE",
		"blogs --metadata status":    "column status may change what a row means",
		"likes --metadata status":    "--metadata is only for",
		"all --where status=live":    "takes only --dry-run",
	} {
		status, output := importText(t, s, args, file)
		assert.NotZero(t, status)
		assert.Contains(t, output, want)
	}
	assert.Empty(t, storedRows(t, s))
}
