package query

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/internal/social"
)

const (
	pageCost              = 10 // Each page needs a read of its own, whatever it selects.
	introspectionListSize = 3  // The lists of introspection are short on average, and are in memory.
	costCeiling           = 1 << 40
)

// price is the cost of a selection set on one object. A connection's nodes and edges are as long as the page size,
// which is an argument of the field above them. Their cost for each item is therefore kept in perItem until that
// field is priced.
type price struct{ once, perItem int64 }

// pricer estimates how many values an operation can return. The document must be valid and have passed checkShape.
// Each field is priced only once, however often its fragment is used.
type pricer struct {
	schema        *ast.Schema
	variables     map[string]any
	priced        map[*ast.Field]price
	usedVariables bool // whether the cost depends on the values of the variables
}

func costOf(schema *ast.Schema, operation *ast.OperationDefinition, variables map[string]any) (cost int64, usedVariables bool) {
	p := pricer{schema: schema, variables: variables, priced: map[*ast.Field]price{}}
	root := p.selectionSet(operation.SelectionSet, nil)
	return root.once + root.perItem*social.MaxPageSize, p.usedVariables
}

// selectionSet returns the price of set on an object of a concrete type. If object is nil, every fragment counts.
func (p *pricer) selectionSet(set ast.SelectionSet, object *ast.Definition) price {
	var total price
	for _, selection := range set {
		var part price
		switch selection := selection.(type) {
		case *ast.Field:
			part = p.field(selection)
		case *ast.InlineFragment:
			if p.applies(selection.TypeCondition, object) {
				part = p.selectionSet(selection.SelectionSet, object)
			}
		case *ast.FragmentSpread:
			if p.applies(selection.Definition.TypeCondition, object) {
				part = p.selectionSet(selection.Definition.SelectionSet, object)
			}
		}
		total.once += part.once
		total.perItem += part.perItem
	}
	return total
}

func (p *pricer) applies(condition string, object *ast.Definition) bool {
	return object == nil || condition == "" || slices.Contains(p.schema.PossibleTypes[condition], object)
}

func (p *pricer) field(field *ast.Field) price {
	if len(field.SelectionSet) == 0 {
		return price{once: 1 + readCost(field)}
	}
	if known, ok := p.priced[field]; ok {
		return known
	}
	size, paged := p.pageSize(field)
	var highest int64
	for _, object := range p.schema.PossibleTypes[field.Definition.Type.Name()] {
		inner := p.selectionSet(field.SelectionSet, object)
		highest = max(highest, inner.once+inner.perItem*size)
	}
	value := min(1+highest, costCeiling)

	var result price
	switch isList := field.Definition.Type.Elem != nil; {
	case paged && isList:
		result.once = pageCost + size*value
	case paged:
		result.once = pageCost + value
	case isList && p.boundedLength(field) >= 0:
		result.once = p.boundedLength(field) * value
	case isList:
		result.perItem = value
	default:
		result.once = value
	}
	result.once += readCost(field)
	p.priced[field] = result
	return result
}

// readCost returns the extra cost of a field that reads far more than it returns, and 0 for any other.
func readCost(field *ast.Field) int64 {
	switch field.Name {
	case "rankedFeed", "explainRanking", "suggestedUsers":
		return social.MaxRanked
	case "searchUsers", "searchTopics", "searchGroups", "searchPosts", "unseenFeedCount":
		return social.MaxPageSize
	case "pinnedPosts":
		return pageCost
	default:
		return 0
	}
}

// boundedLength returns the length that counts for a list that is not paged, or -1 for the list of a page.
func (p *pricer) boundedLength(field *ast.Field) int64 {
	switch field.Name {
	case "topics":
		return social.MaxTopics
	case "mentions":
		return social.MaxMentions
	case "reactions":
		return int64(len(social.DefaultReactions())) // Few posts have more, and they are in memory.
	case "pinnedPosts":
		return social.MaxPins
	case "endorsedBy":
		return social.MaxEndorsedBy
	case "rankings":
		return social.MaxRankings
	case "lookup":
		return min(p.listLength(field, "references"), social.MaxPageSize)
	case "_entities":
		return p.listLength(field, "representations")
	case "sync":
		return p.listLength(field, "changes")
	default:
		return -1
	}
}

// listLength returns the length of a list that is an argument of the field.
func (p *pricer) listLength(field *ast.Field, argument string) int64 {
	if list, ok := p.argument(field, field.Definition.Arguments.ForName(argument)).([]any); ok {
		return int64(len(list))
	}
	return 1 // A single value stands for a list of one.
}

// pageSize returns the length of the lists inside a field, and reports whether the field's arguments set that
// length. A size that is out of range counts as the nearest allowed one. The resolver then refuses it, with an
// error that names the argument.
func (p *pricer) pageSize(field *ast.Field) (size int64, paged bool) {
	if strings.HasPrefix(field.Definition.Type.Name(), "__") {
		return introspectionListSize, false
	}
	given := false
	for _, definition := range field.Definition.Arguments {
		if definition.Name != "first" && definition.Name != "last" {
			continue
		}
		paged = true
		if n, ok := p.argument(field, definition).(int64); ok {
			size, given = max(size, min(n, social.MaxPageSize)), true
		}
	}
	switch {
	case !paged:
		return social.MaxPageSize, false
	case !given:
		return social.DefaultPageSize, true
	}
	return size, true
}

func (p *pricer) argument(field *ast.Field, definition *ast.ArgumentDefinition) any {
	literal := definition.DefaultValue
	if argument := field.Arguments.ForName(definition.Name); argument != nil {
		if argument.Value.Kind != ast.Variable {
			literal = argument.Value
		} else {
			p.usedVariables = true
			if value, set := p.variables[argument.Value.Raw]; set {
				return value
			}
		}
	}
	value, _ := literal.Value(nil) // checkTokens has refused the numbers that fail here
	return value
}
