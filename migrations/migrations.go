// Package migrations embeds the SQL that builds the database. A released file is never edited.
package migrations

import "embed"

// Files holds the migrations, which apply in the order of their names.
//
//go:embed *.sql
var Files embed.FS
