package bulk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedline/feedline/internal/social"
	"github.com/feedline/feedline/internal/storage/postgres/rule"
	"github.com/feedline/feedline/internal/storage/postgres/tables"
)

// externalValueSQL returns the external id for a column of the row t. For a list of ids it returns a list of the same length and order.
func (s Scope) externalValueSQL(column Column) string {
	if !strings.HasSuffix(column.Name, "_ids") {
		return s.externalIDSQL(`t.`+column.Name, column.ExternalIDOf)
	}
	return `CASE WHEN t.` + column.Name + ` IS NOT NULL THEN nullif(ARRAY(
		SELECT ` + s.externalIDSQL(`listed_id`, column.ExternalIDOf) + ` FROM unnest(` + exportedValueSQL(column.Name) + `) listed_id), '{}') END`
}

// externalIDSQL returns the external id of an object of one of some kinds, if the scope's user can see it.
// All objects share one sequence of ids, so at most one table has it.
func (s Scope) externalIDSQL(id string, kinds []social.Kind) string {
	viewer := rule.Viewer{ID: fmt.Sprintf(`%d::bigint`, s.User)}
	var lookups []string
	for _, kind := range kinds {
		value, shown := `external_id`, `true`
		switch {
		case kind.IsPost():
			value, shown = `substr(import_key, 4)`, `import_key LIKE 'id:%' AND `+viewer.CanSeePost("named")
		case kind == social.KindUser && s.ShowsUserIDs:
			shown = viewer.CanSeeUser("named.id")
		case kind == social.KindUser:
			shown = `named.id = ` + viewer.ID
		}
		lookups = append(lookups, `(SELECT `+value+` FROM `+tables.Of(kind)+` named WHERE named.id = `+id+` AND `+shown+`)`)
	}
	return `coalesce(` + strings.Join(slices.Compact(lookups), `, `) + `)`
}
