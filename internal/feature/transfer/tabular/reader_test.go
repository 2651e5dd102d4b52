package tabular_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/feedline/feedline/internal/feature/transfer/tabular"
)

func notes() tabular.Format {
	return tabular.Format{Columns: []tabular.Column{
		{Name: "author", Aliases: "user_id", Required: true}, {Name: "text", Required: true, Text: true}, {Name: "created_at"},
	}}
}

func edges() tabular.Format {
	return tabular.Format{Edges: true, Columns: []tabular.Column{
		{Name: "follower", Aliases: "source from_node_id", Required: true},
		{Name: "followee", Aliases: "target to_node_id", Required: true}, {Name: "created_at"},
	}}
}

// read returns each row with | between its values, and each bad row as its message.
func read(r io.Reader, format tabular.Format) ([]string, error) {
	reader, err := tabular.Open(r, format)
	if err != nil {
		return nil, err
	}
	var rows []string
	for {
		row, err := reader.Next()
		switch _, bad := errors.AsType[*tabular.RowError](err); {
		case bad:
			rows = append(rows, err.Error())
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return rows, err
		default:
			rows = append(rows, strings.Join(row.Values, "|"))
		}
	}
}

func encoded(t *testing.T, e encoding.Encoding, text string) string {
	t.Helper()
	out, err := e.NewEncoder().String(text)
	require.NoError(t, err)
	return out
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	require.NoError(t, errors.Join(err, w.Close()))
	return out.String()
}

const plain = "author,text,created_at\n007,\"Zoë said \"\"hi\"\",\nand left\",2024-01-02\n7,x,\n"

func TestTheSameTableHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const text = "\"Zoë said \"\"hi\"\",\nand left\""
	with := func(separator string) string {
		return strings.ReplaceAll(strings.ReplaceAll(plain, ",", separator), separator+"\nand", ",\nand")
	}
	for name, file := range map[string]string{
		"plain":            plain,
		"semicolons":       with(";"),
		"tabs":             with("\t"),
		"pipes":            with("|"),
		"padded":           with(", "),
		"sep line":         "sep=;\n" + with(";"),
		"CRLF":             strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(plain, "\n", "\r"),
		"no last line end": strings.TrimSuffix(plain, "\n"),
		"BOM":              "\ufeff" + plain,
		"UTF-16":           encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), plain),
		"gzip":             gzipped(t, "\ufeff"+plain),
		"title":            "Notes by \"author, text and date\n\n# author,text\n,,\n" + plain,
		"long comment":     strings.Repeat("# licence\n", 500) + plain,
		"empty rows":       strings.Replace(plain, "\n7,", "\n\n  \n,,\n# half-way, nearly\n7,", 1) + "\n,,\n",
		"joined files":     strings.Replace(plain, "\n7,", "\n\ufeffauthor,text,created_at\n7,", 1),
		"other headers":    " Created At ,Extra,TEXT,User ID,\n2024-01-02,a," + text + ", 007 ,\n\\N,b,x,7\n",
		"JSON array":       "// notes\n[\n {\n  " + `"author": "007", "text": "Zoë said \"hi\",\nand left", "created_at": "2024-01-02"}, {"text":"x","author":7}]`,
		"JSON Lines":       `{"author":"007","text":"Zoë said \"hi\",\nand left","created_at":"2024-01-02"}` + "\n\n" + `{"text":"x","author":7,"more":[1]}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rows, err := read(iotest.OneByteReader(strings.NewReader(file)), notes())
			require.NoError(t, err)
			assert.Equal(t, []string{"007|Zoë said \"hi\",\nand left|2024-01-02", "7|x|"}, rows)
		})
	}
}

func TestTextKeepsItsSpacesAndCarriageReturns(t *testing.T) {
	t.Parallel()
	rows, err := read(strings.NewReader("text,author\n a ,1\n\"b\r\nc\rd\",2\n# Heading,3\n5\" nail,#4\n"), notes())
	require.NoError(t, err)
	assert.Equal(t, []string{"1| a |", "2|b\r\nc\rd|", "3|# Heading|", "#4|5\" nail|"}, rows)
}

func TestOtherEncodingsMustBeNamed(t *testing.T) {
	t.Parallel()
	western := encoded(t, charmap.Windows1252, "author,text\n1,café €\n")
	chinese := encoded(t, simplifiedchinese.GBK, "author,text\n1,你好世界\n")
	unmarked := encoded(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "author,text\n1,tea\n")
	for _, c := range []struct{ file, encoding, want, wantErr string }{
		{western, "windows-1252", "1|café €|", ""},
		{chinese, "GBK", "1|你好世界|", ""},
		{western, "", "", "line 2 is not UTF-8; name the file's encoding, as in --encoding"},
		{chinese, "", "", "--encoding"},
		{western, "gbk", "", "line 2 is not gbk"},
		{unmarked, "", "", "line 1 is not UTF-8; name the file's encoding, as in --encoding"},
		{unmarked, "utf-16be", "1|tea|", ""},
		{"\ufeffauthor,text\n1,café\n", "windows-1252", "1|café|", ""},
		{"\ufeff" + western, "", "", "line 2 is not UTF-8"},
		{plain, "klingon", "", "--encoding klingon is not known"},
	} {
		format := notes()
		format.Encoding = c.encoding
		rows, err := read(strings.NewReader(c.file), format)
		if c.wantErr != "" {
			require.ErrorContains(t, err, c.wantErr)
		} else {
			require.NoError(t, err)
			assert.Equal(t, []string{c.want}, rows)
		}
	}
}

func TestEdgeLists(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"1 0\n15  0\n":                              "1|0| 15|0|",
		"1\t0\n\n \n15 0\n":                         "1|0| 15|0|",
		"1,0\n15,0\n":                               "1|0| 15|0|",
		"% konect\n# snap\n1 0\n# more\n15 0\n":     "1|0| 15|0|",
		"# ToNodeId\tFromNodeId\n0\t1\n0\t15\n":     "1|0| 15|0|",
		"Friends of mine\n1 0\n15 0\n":              "1|0| 15|0|",
		"Class 2024\n\n1 0\n15 0\n":                 "1|0| 15|0|",
		"target source\n0 1\n0 15\n":                "1|0| 15|0|",
		"%%MatrixMarket\n16 16 2\n1 0\n15 0\n":      "1|0| 15|0|",
		"1 0 0.5\n15 0 3\n":                         "1|0| 15|0|",
		"1 0 1 1700000000\n15 0 1 1700000001\n":     "1|0|1700000000 15|0|1700000001",
		"1 0 2024-01-02 10:00\n15 0 2024-01-03\n":   "1|0|2024-01-02 10:00 15|0|2024-01-03",
		"1 0 2024-01-02 10:00\n2 0 2024-01-03 9:00": "1|0|2024-01-02 10:00 2|0|2024-01-03 9:00",
		"ant bee\ncat dog\n1 2\n3 4\n":              "ant|bee| cat|dog| 1|2| 3|4|",
		"user1 user2\nuser3 user1\n":                "user1|user2| user3|user1|",
		"ant bee\nsource target\n":                  "ant|bee| source|target|",
		"user1 user2\n":                             "user1|user2|",
		"ant,bee\nbee,cat\n":                        "ant|bee| bee|cat|",
		"red ant\tbee\n#N/A\tcat\n":                 "red ant|bee| #N/A|cat|",
	} {
		rows, err := read(strings.NewReader(file), edges())
		require.NoError(t, err, file)
		assert.Equal(t, want, strings.Join(rows, " "), file)
	}
}

func TestADirectionIsNeverGuessed(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"id_1,id_2\n1,2\n", "left\tright\n1\t2\n", "user_id friend_id\nant bee\n", "By,me\nid_1,id_2\n1,2\n", `{"a":1,"b":2}`} {
		format := edges()
		_, err := read(strings.NewReader(file), format)
		require.ErrorContains(t, err, "--columns follower=NAME,followee=NAME", file)

		format.Undirected = true
		rows, err := read(strings.NewReader(file), format)
		require.NoError(t, err, file)
		require.Len(t, rows, 1, file)

		format.Undirected, format.Chosen = false, map[string]string{"follower": "2", "followee": "1"}
		reversed, err := read(strings.NewReader(file), format)
		require.NoError(t, err, file)
		ends := strings.Split(rows[0], "|")
		assert.Equal(t, []string{ends[1] + "|" + ends[0] + "|"}, reversed, file)
	}
}

func TestChosenColumns(t *testing.T) {
	t.Parallel()
	format := notes()
	format.Chosen = map[string]string{"author": "Who", "created_at": ""}
	reader, err := tabular.Open(strings.NewReader("Report\nauthor;text;who;created_at\na;b;c;d\n"), format)
	require.NoError(t, err)
	assert.Equal(t, "separated by semicolons, header on line 2; columns author=who,text=text; ignoring author, created_at", reader.String())
	row, err := reader.Next()
	require.NoError(t, err)
	assert.Equal(t, tabular.Row{Line: 3, Values: []string{"c", "b", ""}}, row)

	_, err = read(strings.NewReader(plain), format)
	require.ErrorContains(t, err, "--columns author=Who names a column that the file does not have")
	format.Chosen = map[string]string{"writer": "author"}
	_, err = read(strings.NewReader(plain), format)
	require.ErrorContains(t, err, `one of author, text, created_at, not "writer"`)
}

func TestBadRowsNameTheirLineAndColumn(t *testing.T) {
	t.Parallel()
	rows, err := read(strings.NewReader("user_id,text\n1,\"two\nlines\"\n2\n3,a,b\n4,\"a\"b\n5,fine\n"), notes())
	require.NoError(t, err)
	assert.Equal(t, []string{
		"1|two\nlines|",
		"line 4, column text: it is missing: the row has only 1 of 2 fields",
		"line 5, column 3: the row has 3 fields and the table 2; put quotes round a value that holds the separator",
		`line 6, column text: a quote inside a quoted field must be doubled ("")`,
		"5|fine|",
	}, rows)

	rows, err = read(strings.NewReader(`{"author":12345678901234567890,"text":""}`+"\n{\"author\":\n"+`{"author":[],"text":""}`+"\n"+`{"author":1}`), notes())
	require.NoError(t, err)
	assert.Equal(t, []string{
		"12345678901234567890||",
		"line 2: the line is not one whole JSON object",
		"line 3, column author: the value must be a string or a number",
		"line 4, column text: it is missing",
	}, rows)
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat(string(e), 4096)), nil }

func TestAJSONArrayIsReadAsItComes(t *testing.T) {
	t.Parallel()
	const item = `{"author":1,"text":"]"},`
	items, more := io.Pipe()
	defer items.Close()
	go func() {
		for _, err := io.WriteString(more, "["); err == nil; {
			_, err = io.WriteString(more, strings.Repeat(item, 100))
		}
	}()
	reader, err := tabular.Open(items, notes())
	require.NoError(t, err)
	for line := 1; line*len(item) < 3*tabular.MaxRowBytes; line++ {
		if row, err := reader.Next(); err != nil || row.Line != line || row.Values[1] != "]" {
			t.Fatalf("item %d: %v, %v", line, row, err)
		}
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	t.Parallel()
	for want, file := range map[string]io.Reader{
		"the file is empty":                         strings.NewReader("\n# nothing\n"),
		"line 2 opens a quote that is never closed": strings.NewReader("author,text\n1,\"a\n2,b\n"),
		"line 2 starts a row of more than 1 MiB":    io.MultiReader(strings.NewReader("author,text\n1,"), endless("x")),
		"line 3 starts a row of more than 1 MiB":    io.MultiReader(strings.NewReader("author,text\n\n1,\""), endless("x\n")),
		"cut short":                                 strings.NewReader(gzipped(t, plain)[:40]),
		"save the sheet as CSV":                     strings.NewReader("PK\x03\x04..."),
		"its rows are not flat objects":             strings.NewReader(`{"data":[{"author":1,"text":""}]}`),
		"the JSON array is cut short at item 2":     strings.NewReader(`[{"author":1,"text":""},{"au`),
		"item 2 of the JSON array: ":                strings.NewReader(`[{"author":1,"text":""} {}]`),
		"item 1 of the JSON array takes more than":  io.MultiReader(strings.NewReader(`[{"text":"`), endless("x")),
		"goes on after its JSON array":              strings.NewReader(`[{"author":1,"text":""}][]`),
		`two columns are called "text"`:             strings.NewReader("author,text,Text\n1,a,b\n"),
	} {
		_, err := read(file, notes())
		require.ErrorContains(t, err, want)
	}
}

func FuzzAnyFileGivesRowsOrAnError(f *testing.F) {
	for _, seed := range []string{plain, "1 0\n\n2 0 1700000000\n", "sep=;\nid_1;id_2\n1;2\n", "# source target\n\"a\" b\n", `{"source":1,"target":2}`, `[{"source":{"$oid":"a"},"target":2}]`, "1\t2\\n\t\\N\n"} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, file string, undirected bool) {
		for _, format := range []tabular.Format{notes(), edges()} {
			format.Undirected = undirected && format.Edges
			rows, _ := read(strings.NewReader(file), format)
			if !strings.HasPrefix(file, "\x1f\x8b") {
				assert.LessOrEqual(t, len(rows), len(file))
			}
		}
	})
}
