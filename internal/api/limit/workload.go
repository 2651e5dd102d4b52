package limit

import (
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/internal/api/query"
)

const bytesPerPlace = MaxRequestBytes / placesPerSlot

// Workload sums up the operations of one request or batch.
type Workload struct {
	Cost   int64
	Writes bool // whether one of them is a mutation
	bytes  int
	object string // the first id that a mutation names, whose row it may have to wait for
}

// Add counts one more operation.
func (w *Workload) Add(op *query.Operation) {
	w.Cost += op.Cost
	w.bytes += op.Size
	if op.Type != ast.Mutation {
		return
	}
	w.Writes = true
	for _, root := range op.RootFields {
		for _, argument := range root.Arguments {
			if w.object == "" {
				w.object = firstID(argument.Value, op.Variables)
			}
		}
	}
}

// places returns how many places a request with a mutation takes. Large and costly requests take more.
func (w Workload) places() int64 {
	return min(1+int64(w.bytes/bytesPerPlace)+w.Cost/costPerOperation, placesPerSlot)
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
