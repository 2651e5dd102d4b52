package query

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/base/memory"
	"github.com/feedline/feedline/internal/social"
)

const persistedCacheBytes = 8 << 20

// persistedQueries wraps gqlgen's extension, to accept a hash in either letter case and to give each error a code.
type persistedQueries struct {
	extension.AutomaticPersistedQuery
}

func newPersistedQueries() persistedQueries {
	texts := memory.NewCache[string, string](persistedCacheBytes)
	return persistedQueries{extension.AutomaticPersistedQuery{Cache: textsByHash{texts}}}
}

func (p persistedQueries) MutateOperationParameters(ctx context.Context, params *graphql.RawParams) *gqlerror.Error {
	sent, _ := params.Extensions["persistedQuery"].(map[string]any)
	if hash, ok := sent["sha256Hash"].(string); ok {
		sent["sha256Hash"] = strings.ToLower(hash)
	}
	if version, ok := sent["version"].(json.Number); ok {
		sent["version"], _ = version.Float64() // gqlgen would refuse 1.0 as a json.Number.
	}
	err := p.AutomaticPersistedQuery.MutateOperationParameters(ctx, params)
	if err != nil && err.Extensions == nil {
		return gqlerror.Wrap(social.BadInput("extensions",
			"%s: persistedQuery needs version 1, and the SHA-256 of the query as sha256Hash", err.Message))
	}
	return err
}

type textsByHash struct{ texts memory.Cache[string, string] }

func (c textsByHash) Get(_ context.Context, hash string) (string, bool) {
	return c.texts.Get(hash)
}

func (c textsByHash) Add(_ context.Context, hash, text string) {
	c.texts.Set(hash, text, len(hash)+len(text))
}
