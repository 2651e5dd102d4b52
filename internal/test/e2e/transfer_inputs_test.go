package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/apptest"
)

// importedRows empties the database, and returns what it held in the words of an import file.
func importedRows(t *testing.T, s *apptest.Storage) string {
	t.Helper()
	rows := s.Column(t, `
		SELECT concat(a.external_id, '>', b.external_id) COLLATE "C" FROM follows JOIN users a ON a.id = follower_id JOIN users b ON b.id = target_id
		UNION ALL SELECT concat_ws('|', substring(import_key, '^id:(.*)'), external_id, title, content,
			CASE WHEN p.created_ms < 1.7e12 THEN p.created_ms END) FROM posts p JOIN users u ON u.id = author_id
		UNION ALL SELECT external_id || '@' || handle FROM users WHERE handle NOT LIKE 'user-%'
		ORDER BY 1`)
	s.Exec(t, `DELETE FROM follows; DELETE FROM posts; DELETE FROM users`)
	return strings.Join(rows, " ")
}

func importText(t *testing.T, s *apptest.Storage, args, text string) (status int, output string) {
	t.Helper()
	return s.Run(append(append([]string{"import"}, strings.Fields(args)...), importFile(t, text))...)
}

func TestImportReadsWhatOtherToolsWrite(t *testing.T) {
	t.Parallel()
	s := apptest.NewStorage(t)
	const byPosition = "blogs --columns author=1,title=2,content=3"
	for _, c := range []struct{ args, file, want string }{
		{"blogs", "author\ttitle\tbody\tdate\n3\tTea\tone\\ntwo\\tD:\\\\new\t\\N\n\\.\n", "3|Tea|one\ntwo\tD:\\new"},
		{"blogs", "author\ttitle\tbody\tdate\n3\tTea\tD:\\new\\work\t\\N\n", `3|Tea|D:\new\work`},
		{"blogs", "author,title,body,date\n3,Tea,D:\\new,\\N\n", `3|Tea|D:\new`},
		{"blogs", "author,title,body\n3,SQL,\"Try:\nINSERT INTO t VALUES (1);\"\n", "3|SQL|Try:\nINSERT INTO t VALUES (1);"},
		{byPosition, "3\tTea\tblack, green, white\n4\tJam\tplum, fig, lime\n", "3|Tea|black, green, white 4|Jam|plum, fig, lime"},
		{byPosition, "3|Tea|black, green\n4|Jam|plum, fig, lime\n", "3|Tea|black, green 4|Jam|plum, fig, lime"},
		{"follows", "1\t2\t0,5\n3\t2\t1,5\n", "1>2 3>2"},
		{"follows", "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 0.5\n3 2 1\n", "1>2 2>1 2>3 3>2"},
		{"follows", "%%MatrixMarket matrix coordinate real general\n3 3 2\n2 1 0.5\n3 2 1\n", "2>1 3>2"},
		{"follows", "% sym positive\n5 6 2\n", "5>6 6>5"},
		{"follows", "% asym positive\n5 6 2\n", "5>6"},
		{"follows", "# Undirected graph: towns.txt\n# FromNodeId\tToNodeId\n5\t6\n", "5>6 6>5"},
		{"follows --undirected", "Person.id|Person.id|creationDate\n5|6|2021-01-02T03:04:05.000+0000\n", "5>6 6>5"},
		{"users", "[\n  {\n    \"id\": 3,\n    \"username\": \"ibis\"\n  },\n  {\"id\": \"4\", \"username\": \"newt\"}\n]\n", "3@ibis 4@newt"},
		{
			"blogs", `{"_id":{"$oid":"5f01"},"userId":{"$numberLong":"3"},"title":"Tea","text":"","created":{"$date":"2020-09-13T12:26:40.250Z"}}` + "\n" +
				`{"_id":{"$oid":"5f02"},"userId":{"$oid":"5e04"},"title":"Jam","text":"","created":{"$date":{"$numberLong":"86400000"}}}`,
			"5f01|3|Tea||1600000000250 5f02|5e04|Jam||86400000",
		},
		{"blogs --columns title=id", "id,author,content\n12,3,Hot\n", "12|3|12|Hot"},
		{"blogs --columns author=id", "id,title,content\n3,Tea,\n3,Jam,\n", "3|Jam| 3|Tea|"},
	} {
		status, output := importText(t, s, c.args, c.file)
		require.Zero(t, status, output)
		assert.Equal(t, c.want, importedRows(t, s), c.file)
	}
}

// Each file stops the import, and then each flag that the message advises is tried on it.
func TestImportAdviceWorks(t *testing.T) {
	t.Parallel()
	s := apptest.NewStorage(t)
	type readings map[string]string
	lateEscape := "author\ttitle\tbody\n" + strings.Repeat("3\tTea\t\n", 300) + "4\tJam\tD:\\new\n"
	for _, c := range []struct {
		args, file string
		advice     readings
	}{
		{"blogs", lateEscape, readings{"--escapes postgres": "3|Tea| 4|Jam|D:\new", "--escapes none": `3|Tea| 4|Jam|D:\new`}},
		{"blogs", "author\ttitle\tbody\n3\t\"Tea\"\t\\N\n", readings{"--escapes postgres": `3|"Tea"|`, "--escapes none": "3|Tea|"}},
		{"blogs", "author\ttitle\tbody\n" + strings.Repeat("3\tTea\t\\N\n", 300) + "4\tJam\tD:\\work\n", readings{"--escapes none": `3|Tea| 4|Jam|D:\work`}},
		{"follows --columns follower=1,followee=2", "reader,writer\nibis,newt\n", readings{"--header yes": "ibis>newt", "--header no": "ibis>newt reader>writer"}},
		{"follows", "Reader\tWriter\nibis\tnewt\n", readings{"--header no": "Reader>Writer ibis>newt", "--header yes --columns follower=1,followee=2": "ibis>newt"}},
		{"blogs --columns author=1,title=2,content=3", "Who,What,Words\n3,Tea,\n", readings{"--header yes": "3|Tea|", "--header no": "3|Tea| Who|What|Words"}},
		{"follows", "1;2;0,5\n1;2;0,6\n", readings{"--separator semicolon": "1>2", "--separator comma": "1;2;0>5 1;2;0>6"}},
		{"follows", "source,target\n1,2\n3,4.0\n", readings{"--decimal-ids whole": "1>2 3>4", "--decimal-ids keep": "1>2 3>4.0"}},
		{"blogs", `{"id":1,"author":3.0,"title":"2.0","text":""}`, readings{"--decimal-ids whole": "1|3|2.0|", "--decimal-ids keep": "1|3.0|2.0|"}},
		{"follows", "Account address,Show boosts\nnewt@pond.example,true\n", readings{"--user ID": "ID>newt@pond.example"}},
		{"follows", "5\n6\n", readings{"--user ID": "ID>5 ID>6"}},
		{"follows", "target,note\nnewt,x\n", readings{"--user ID": "ID>newt", "--columns follower=note": "x>newt"}},
		{"follows", "Person.id|Person.id\n5|6\n", readings{"--columns follower=2,followee=1": "6>5"}},
		{"follows --columns follower=p,followee=p", "p|p\n5|6\n", readings{"--columns follower=1,followee=2": "5>6"}},
		{"blogs", "author,title,text,text\n3,Tea,a,b\n", readings{"--columns content=3": "3|Tea|a"}},
		{"follows", "1 2\n1 3 a\n1 4 a b\n1 5 a b c\n", readings{"--header no": "1>2 1>3 1>4 1>5"}},
		{"follows", "source,target,date\n1,2,01/02/2020\n", readings{"--date-order dmy": "1>2", "--date-order mdy": "1>2"}},
	} {
		status, stop := importText(t, s, c.args+" --skip-bad", c.file)
		require.Equal(t, 1, status, stop)
		require.Empty(t, importedRows(t, s))
		for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(stop, -1) {
			assert.Contains(t, fmt.Sprint(c.advice), flag, "it is advised, but not tried: %s", stop)
		}
		for flags, want := range c.advice {
			assert.Contains(t, stop, strings.Fields(flags)[0])
			status, output := importText(t, s, c.args+" "+flags, c.file)
			require.Zero(t, status, output)
			assert.Equal(t, want, importedRows(t, s), flags)
		}
	}
}

func TestImportStopsAtOtherFormatsEvenWithSkipBad(t *testing.T) {
	t.Parallel()
	s := apptest.NewStorage(t)
	for file, want := range map[string]string{
		"--\n-- A dump\n--\n\\restrict abc\n\nSET client_encoding = 'UTF8';\nCOPY edges (a, b) FROM stdin;\n5\t6\n\\.\n": `an SQL dump; load it into its database, and save the table as CSV`,
		"/*!40101 SET NAMES utf8 */;\r\nINSERT INTO edges VALUES " + strings.Repeat("(5,6),", 200_000):                   "an SQL dump",
		"PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n":                                                                 "an SQL dump",
		"window.archive.friends = [\n  {\n    \"id\" : \"5\"\n  }\n]":                                                    "JavaScript",
		"<?xml version=\"1.0\"?>\n<edge source=\"5\"/>\n":                                                                "XML",
		"graph [\n  node [\n    id 5\n  ]\n]\n":                                                                          "GML",
		"digraph friends {\n  a -> b\n}\n":                                                                               "DOT",
		"{\n  \"edges\": [\n    [5, 6]\n  ]\n}\n":                                                                        "JSON",
		"dear reader\nthis is only a letter\nand it has no table\nat all in it\nyours truly and so on again\n":           "does not look like a table",
	} {
		for _, args := range []string{"follows", "follows --skip-bad"} {
			status, output := importText(t, s, args, file)
			assert.Equal(t, 1, status, output)
			assert.Contains(t, output, want)
			assert.NotRegexp(t, "--skip-bad|--columns", output)
		}
	}
	_, output := importText(t, s, "follows", "source,target\n1.2345678901234568e+18,5\n1e+05,5\n")
	assert.Contains(t, output, "no row is good")
	assert.NotContains(t, output, "--skip-bad")
	_, output = importText(t, s, "follows --decimal-ids whole", "source,target\n9007199254740994.0,5\n")
	assert.Contains(t, output, "too long for a decimal")
	_, output = importText(t, s, "follows --follower 5", "follower,followee\n1,2\n")
	assert.Contains(t, output, "leave out --user")
	assert.Empty(t, importedRows(t, s))
}

func TestImportDryRunShowsTheFirstRows(t *testing.T) {
	t.Parallel()
	s := apptest.NewStorage(t)
	_, output := importText(t, s, "blogs --dry-run --timezone +02:00 --decimal-ids whole",
		"user_id;title;body;date\n3.0;Tea;\"a\n\x1bb\";2020-01-02 12:00\n"+strings.Repeat("4;Jam;;\n", 9))
	assert.Contains(t, output, `line 2: author "3", title "Tea", content "a\n\x1bb", created_at 2020-01-02T10:00:00.000Z`)
	assert.Contains(t, output, `line 4: author "4", title "Jam", created_at now`)
	assert.Equal(t, 5, strings.Count(output, "  line "))
	assert.Empty(t, importedRows(t, s))
}

func TestImportTakesAFutureTimeAsNow(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, "--no-workers")
	reader, writer := s.User("reader"), s.User("writer")
	reader.Act("follow", writer.ID)
	ahead := time.Now().UTC().Add(7 * time.Hour)
	file := "author,title,content,date\nwriter,Tea,," + ahead.Format(time.DateTime) + "\n"

	_, output := importText(t, s.Storage, "blogs --dry-run", strings.TrimSpace(file)+"Z")
	assert.NotContains(t, output, "--timezone", "it would not change a time that names its zone")
	assert.Contains(t, output, "1 future time taken as now")
	_, output = importText(t, s.Storage, "blogs --dry-run --timezone +08:00", file)
	assert.NotContains(t, output, "future")

	_, output = importText(t, s.Storage, "blogs", file)
	assert.Regexp(t, `(?s)--timezone.*Imported 1 blog.*; 1 future time taken as now`, output)
	newest := reader.Feed(apptest.Vars{}).Cursors[0]
	later := writer.Blog("Later")
	assert.Equal(t, later, reader.Must(`query($c: String) { feed(before: $c) { nodes { id } } }`, apptest.Vars{"c": newest}).Get("feed.nodes.0.id").String())
	_, output = importText(t, s.Storage, "blogs", file)
	assert.Contains(t, output, "skipped 1 duplicate")
}

func TestImportIntoThePrivateDemoSaysSo(t *testing.T) {
	t.Parallel()
	home, file := newStackHome(t), importFile(t, "5 6\n")
	home.run("demo")
	assert.Regexp(t, "holds the demo community.*FEEDLINE_DEMO=off", home.run("import", "follows", file))

	own := apptest.EmptyStorage(t)
	assert.NotContains(t, runTransfer(t, own, "import", "follows", file), "demo")
}
