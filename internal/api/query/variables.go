package query

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/internal/base/collect"
	"github.com/feedline/feedline/internal/social"
)

// coerceVariables converts the variables to their declared types, by the specification's rules. gqlparser's own
// coercion is looser: it accepts a number for a String, and a string for an Int, which would hide a page size from
// the cost.
func coerceVariables(schema *ast.Schema, t *template, sent map[string]any) (map[string]any, error) {
	if len(t.definition.VariableDefinitions) == 0 {
		return nil, nil //nolint:nilnil // A nil map is an empty one.
	}
	coerced := make(map[string]any, len(t.definition.VariableDefinitions))
	for _, definition := range t.definition.VariableDefinitions {
		name := definition.Variable
		value, set := sent[name]
		var err error
		switch {
		case set && value == nil && t.neverNull[name]:
			err = badVariable(name, "must not be null")
		case set || definition.Type.NonNull && definition.DefaultValue == nil:
			coerced[name], err = coerce(schema, name, definition.Type, value)
		case definition.DefaultValue != nil:
			coerced[name], err = definition.DefaultValue.Value(nil)
		}
		if err != nil {
			return nil, err
		}
	}
	return coerced, nil
}

// badVariable returns an error for a path such as "changes[3].post.title". The error's field is the last name in it.
func badVariable(path, problem string) error {
	field, _, _ := strings.Cut(path[strings.LastIndexByte(path, '.')+1:], "[")
	return social.BadInput(field, "variable $%s %s", path, problem)
}

func coerce(schema *ast.Schema, path string, t *ast.Type, value any) (any, error) {
	if value == nil {
		if t.NonNull {
			return nil, badVariable(path, "is required, with type "+t.String())
		}
		return value, nil
	}
	if t.Elem != nil {
		return coerceList(schema, path, t.Elem, value)
	}
	switch definition := schema.Types[t.NamedType]; definition.Kind {
	case ast.InputObject:
		return coerceObject(schema, path, definition, value)
	case ast.Enum:
		if name, _ := value.(string); definition.EnumValues.ForName(name) != nil {
			return name, nil
		}
		names := collect.Map(definition.EnumValues, func(allowed *ast.EnumValueDefinition) string { return allowed.Name })
		return nil, badVariable(path, "must be one of "+strings.Join(names, ", "))
	default:
		return coerceScalar(path, t.NamedType, value)
	}
}

func coerceList(schema *ast.Schema, path string, element *ast.Type, value any) (any, error) {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	for i := range list {
		var err error
		if list[i], err = coerce(schema, path+"["+strconv.Itoa(i)+"]", element, list[i]); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// coerceObject checks an input object. The generated code later fills in the defaults of absent fields.
func coerceObject(schema *ast.Schema, path string, definition *ast.Definition, value any) (any, error) {
	object, ok := value.(map[string]any)
	if !ok {
		return nil, badVariable(path, "must be an object of type "+definition.Name)
	}
	delete(object, "__typename") // Clients add it to results, and may send those back as inputs.
	for name := range object {
		if definition.Fields.ForName(name) == nil {
			return nil, social.BadInput(name, "variable $%s has a field %q, which %s does not", path, name, definition.Name)
		}
	}
	for _, field := range definition.Fields {
		if value, set := object[field.Name]; set || field.Type.NonNull && field.DefaultValue == nil {
			var err error
			if object[field.Name], err = coerce(schema, path+"."+field.Name, field.Type, value); err != nil {
				return nil, err
			}
		}
	}
	return object, nil
}

// coerceScalar checks a built-in scalar. The schema's own scalars are checked later, by their unmarshalers.
func coerceScalar(path, scalar string, value any) (any, error) {
	number, _ := value.(json.Number)
	_, isString := value.(string)
	switch scalar {
	case "Int":
		n, err := number.Float64()
		if err != nil || n != math.Trunc(n) || n < math.MinInt32 || n > math.MaxInt32 {
			return nil, badVariable(path, "must be a whole number that fits in 32 bits")
		}
		return int64(n), nil
	case "ID":
		if _, err := strconv.ParseInt(string(number), 10, 64); err == nil {
			return string(number), nil
		}
		fallthrough
	case "String":
		if !isString {
			return nil, badVariable(path, "must be a string")
		}
	case "Boolean":
		if _, ok := value.(bool); !ok {
			return nil, badVariable(path, "must be true or false")
		}
	}
	return value, nil
}
