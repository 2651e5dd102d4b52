package httpapi

import (
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/internal/api/query"
)

const bytesPerPlace = maxBodyBytes / placesPerSlot

// workload sums up the operations of a call.
type workload struct {
	cost   int64
	bytes  int
	writes bool
	object string // the first id that a mutation names, whose row it may have to wait for
}

func (w *workload) add(op *query.Operation) {
	w.cost += op.Cost
	w.bytes += len(op.RawQuery) + len(op.SentVariables)
	if op.Type != ast.Mutation {
		return
	}
	w.writes = true
	for _, root := range op.RootFields {
		for _, argument := range root.Arguments {
			if w.object == "" {
				w.object = firstID(argument.Value, op.Variables)
			}
		}
	}
}

// places returns the weight of a call with a mutation, by the memory and the reading that it takes.
func (w workload) places() int64 {
	return min(1+int64(w.bytes/bytesPerPlace)+w.cost/costPerOperation, placesPerSlot)
}

// firstID returns an argument that is an ID, or the first ID among the fields of one that is an input.
func firstID(argument *ast.Value, variables map[string]any) string {
	value, _ := argument.Value(variables) // Prepare has refused the numbers that fail here
	if id, ok := value.(string); ok && argument.Definition.Name == "ID" {
		return id
	}
	input, _ := value.(map[string]any)
	for _, field := range argument.Definition.Fields {
		if id, ok := input[field.Name].(string); ok && field.Type.NamedType == "ID" {
			return id
		}
	}
	return ""
}
