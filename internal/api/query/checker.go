package query

import (
	"context"
	"maps"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/graph/writer"
	"github.com/feedline/feedline/internal/base/memory"
)

const (
	documentCacheBytes = 32 << 20
	bytesPerToken      = 200 // about how much memory the syntax tree takes for each token
)

// Renamed is an executable schema that clients see under other names. The limits and the executor see only its own.
type Renamed interface {
	// Shown returns the schema for which clients write.
	Shown() *ast.Schema
	// Translate rewrites a document that is valid for Shown into one for the executable schema.
	Translate(*ast.QueryDocument)
}

// checker is the extension that parses and validates a request, and works out its cost. It is also the executor's
// query cache, so that the executor gets the document without parsing it again.
type checker struct {
	schema    *ast.Schema
	renamed   Renamed                         // nil if clients see schema as it is
	documents memory.Cache[string, *document] // by text
}

func newChecker() *checker {
	return &checker{documents: memory.NewCache[string, *document](documentCacheBytes)}
}

func (*checker) ExtensionName() string { return "Checker" }

func (c *checker) Validate(schema graphql.ExecutableSchema) error {
	c.schema = schema.Schema()
	c.renamed, _ = schema.(Renamed)
	return nil
}

func (c *checker) MutateOperationParameters(ctx context.Context, params *graphql.RawParams) *gqlerror.Error {
	if err := c.check(operationIn(ctx), params); err != nil {
		return &gqlerror.Error{Err: err}
	}
	return nil
}

// check fills in op, and coerces the variables in params.
func (c *checker) check(op *Operation, params *graphql.RawParams) error {
	doc, err := c.document(params.Query)
	if err != nil {
		return err
	}
	t, err := doc.choose(params.OperationName)
	if err != nil {
		return err
	}
	op.tree, op.Type, op.RootFields, op.Cost = doc.tree, t.definition.Operation, t.rootFields, t.cost
	op.template, op.Plans = t, t.plans.Get().(*writer.Plans)
	if params.Variables, err = coerceVariables(c.schema, t, params.Variables); err != nil {
		return err
	}
	if t.costVaries {
		op.Cost, _ = costOf(c.schema, t.definition, params.Variables)
	}
	if op.Type == ast.Mutation {
		err = checkPayloads(t.definition.SelectionSet, params.Variables)
	}
	op.lists = takeLists(params.Variables)
	return err
}

// takeLists empties the variables that are lists, and returns what they held. The executor would check each element
// again, which for a large sync is an eighth of this process's work.
func takeLists(variables map[string]any) (lists map[string]any) {
	for name, value := range variables {
		if _, isList := value.([]any); isList {
			if lists == nil {
				lists = map[string]any{}
			}
			lists[name], variables[name] = value, []any{}
		}
	}
	return lists
}

// MutateOperationContext puts back what takeLists has taken.
func (*checker) MutateOperationContext(ctx context.Context, opCtx *graphql.OperationContext) *gqlerror.Error {
	maps.Copy(opCtx.Variables, operationIn(ctx).lists)
	return nil
}

func (c *checker) document(text string) (*document, error) {
	if doc, ok := c.documents.Get(text); ok {
		return doc, nil
	}
	doc, err := parseDocument(c.schema, c.renamed, text)
	if err == nil {
		c.documents.Set(text, doc, len(text)+doc.tokens*bytesPerToken)
	}
	return doc, err
}

// Get returns the document that check has just accepted, even if the cache has since evicted it.
func (*checker) Get(ctx context.Context, _ string) (*ast.QueryDocument, bool) {
	return operationIn(ctx).tree, true
}

// Add is never called, because Get never misses.
func (*checker) Add(context.Context, string, *ast.QueryDocument) {}
