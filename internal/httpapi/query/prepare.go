package query

import (
	"encoding/json"

	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/social"
)

// The codes that Apollo knows for a query that cannot run.
const (
	CodeParseFailed            social.Code = "GRAPHQL_PARSE_FAILED"
	CodeValidationFailed       social.Code = "GRAPHQL_VALIDATION_FAILED"
	CodePersistedQueryNotFound social.Code = "PERSISTED_QUERY_NOT_FOUND"
)

const (
	documentCacheBytes  = 32 << 20
	persistedCacheBytes = 8 << 20
	bytesPerCacheEntry  = 256
	bytesPerToken       = 200 // of syntax tree, roughly
)

// Operation is ready to run. Requests share all of it but the variables, so it must not be changed.
type Operation struct {
	Text          string
	Document      *ast.QueryDocument
	Definition    *ast.OperationDefinition
	RootFields    []*ast.Field // one for each key of the reply, but __typename; @skip is not applied
	Variables     map[string]any
	SentVariables json.RawMessage
	Cost          int64
}

// Preparer prepares requests for one schema. It is safe for concurrent use.
type Preparer struct {
	schema    *ast.Schema
	documents *otter.Cache[string, *document] // by text
	persisted *otter.Cache[string, string]    // texts by hash
}

// NewPreparer makes a Preparer with empty caches.
func NewPreparer(schema *ast.Schema) *Preparer {
	return &Preparer{
		schema: schema,
		documents: otter.Must(&otter.Options[string, *document]{
			MaximumWeight: documentCacheBytes,
			Weigher:       func(text string, doc *document) uint32 { return weight(len(text) + doc.tokens*bytesPerToken) },
		}),
		persisted: otter.Must(&otter.Options[string, string]{
			MaximumWeight: persistedCacheBytes,
			Weigher:       func(_, text string) uint32 { return weight(len(text)) },
		}),
	}
}

func weight(bytes int) uint32 {
	return uint32(bytesPerCacheEntry + bytes)
}

// Prepare fails with a *social.Error, or with a gqlerror.List whose errors have their codes.
func (p *Preparer) Prepare(r Request) (*Operation, error) {
	var doc *document
	var err error
	if persisted := r.Extensions.PersistedQuery; persisted != nil {
		doc, err = p.persistedDocument(r.Query, persisted)
	} else {
		doc, err = p.document(r.Query)
	}
	if err != nil {
		return nil, err
	}
	t, err := doc.choose(r.OperationName)
	if err != nil {
		return nil, err
	}
	op := &Operation{Text: doc.text, Document: doc.tree, Definition: t.definition, RootFields: t.rootFields, Cost: t.cost}
	op.SentVariables = r.Variables.sent
	if op.Variables, err = coerceVariables(p.schema, t, r.Variables.values); err != nil {
		return nil, err
	}
	if t.definition.Operation == ast.Mutation {
		if err := checkPayloads(t.definition.SelectionSet, op.Variables); err != nil {
			return nil, err
		}
	}
	if t.costVaries {
		op.Cost, _ = costOf(p.schema, t.definition, op.Variables)
	}
	return op, nil
}

func (p *Preparer) document(text string) (*document, error) {
	if doc, ok := p.documents.GetIfPresent(text); ok {
		return doc, nil
	}
	doc, err := parseDocument(p.schema, text)
	if err == nil {
		p.documents.Set(text, doc)
	}
	return doc, err
}

func withCode(code social.Code, errs ...*gqlerror.Error) gqlerror.List {
	for _, err := range errs {
		err.Extensions = map[string]any{"code": code}
	}
	return errs
}
