package db

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
	"pgregory.net/rapid"
)

func TestAStatementsSpanHasItsNameAndTextWithoutValues(t *testing.T) {
	for _, c := range []struct{ sql, name, text string }{
		{"commit", "COMMIT", "commit"},
		{`UPDATE "users" SET bio = 'it''s FROM me', n2 = -1.5, private = TRUE`, "UPDATE users", `UPDATE "users" SET bio = ?, n2 = -?.?, private = ?`},
		{"\n\tSELECT $1 -- it's a comment\n FROM unnest(@ids) JOIN posts ON title = 'a -- b'", "SELECT posts", "SELECT $1 FROM unnest(@ids) JOIN posts ON title = ?"},
		{"INSERT INTO posts VALUES ('" + strings.Repeat("long ", maxTracedSQL) + "', 7)", "INSERT posts", "INSERT INTO posts VALUES (?, ?)"},
	} {
		assert.Equal(t, c.text, withoutValues(c.sql))
		assert.Equal(t, c.name, summary(c.text))
	}
}

func TestNoTextThatBunQuotesReachesASpan(t *testing.T) {
	builder := bun.NewDB(nil, pgdialect.New())
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a'\"\\-$? \né{"))).Draw(t, "text")
		sql := builder.QueryGen().FormatQuery("SELECT ?, ?, ? FROM posts", text, pgdialect.Array([]string{text, text}), []byte(text+"."))
		assert.Equal(t, "SELECT ?, ?, ? FROM posts", withoutValues(sql))
	})
}
