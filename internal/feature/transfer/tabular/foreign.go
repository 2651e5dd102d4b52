package tabular

import (
	"bytes"
	"errors"
	"regexp"
)

// refuseBinary recognizes binary formats by their first bytes.
func refuseBinary(head []byte) error {
	for magic, advice := range map[string]string{
		"PK\x03\x04":          "a ZIP archive or a workbook; unpack it, or save the sheet as CSV",
		"\xd0\xcf\x11\xe0":    "an Excel workbook; save the sheet as CSV",
		"\x28\xb5\x2f\xfd":    "compressed with zstd; unpack it first",
		"\xfd7zXZ":            "compressed with xz; unpack it first",
		"BZh91AY":             "compressed with bzip2; unpack it first",
		"PAR1\x15":            "a Parquet file; save it as CSV",
		"PGDMP":               "a PostgreSQL dump; restore it, and copy the table out as CSV",
		"SQLite format 3\x00": "an SQLite database; save the table as CSV",
		"%PDF-":               "a PDF document; save the table as CSV",
	} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return errors.New("the file is " + advice)
		}
	}
	return nil
}

// refuseForeignText recognizes text formats whose lines could pass for an edge list. It looks only
// at how a file starts, after any comments, because a post further down may quote any of them.
func refuseForeignText(head []byte) error {
	const comments = `^(?:\s|(?:--|//|#|\\).*\n|/\*(?s:.*?)\*/;?)*`
	for _, format := range []struct{ start, advice string }{
		{
			`(?i:(?:SET|USE|PRAGMA|BEGIN|START TRANSACTION)\b[^;\n]*;\r?\n|(?:INSERT|REPLACE) INTO |(?:CREATE|DROP|LOCK) (?:TABLES?|DATABASE|SCHEMA) |COPY .* FROM stdin)`,
			`an SQL dump; load it into its database, and save the table as CSV, as psql does with: \copy TABLE to 'table.csv' csv header`,
		},
		{`(?:(?:window|module)\.[\w.]+|(?:export )?(?:var|let|const) \w+) ?=|export default [\[{]`, "JavaScript; save its data as CSV or JSON Lines"},
		{`<(?i:\?xml|!doctype|html|table|graphml|gexf)\b`, "XML or HTML; save the table as CSV"},
		{`(?:Creator ".*\n)?graph\s*\[|(?:strict )?(?:di)?graph\b.*\{|\*(?i:vertices|network) `, "a graph in GML, DOT or Pajek's format; save its edges as CSV"},
		{`%%MatrixMarket matrix array`, "a dense matrix; save it in Matrix Market's coordinate format"},
	} {
		if regexp.MustCompile(comments + "(?:" + format.start + ")").Match(head) {
			return errors.New("the file is " + format.advice)
		}
	}
	return nil
}
