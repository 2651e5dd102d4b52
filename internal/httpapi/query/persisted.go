package query

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/feedline/feedline/internal/social"
)

// persistedQuery is Apollo's extension for automatic persisted queries.
type persistedQuery struct {
	Version int    `json:"version"`
	Hash    string `json:"sha256Hash"`
}

// persistedDocument finds a query by its hash, or remembers one that came with it.
func (p *Preparer) persistedDocument(text string, persisted *persistedQuery) (*document, error) {
	if persisted.Version != 1 {
		return nil, social.BadInput("extensions", "persistedQuery.version must be 1")
	}
	hash := strings.ToLower(persisted.Hash)
	if text == "" {
		known, ok := p.persisted.GetIfPresent(hash)
		if !ok {
			// Clients look for this very message, and answer with the query's text.
			return nil, withCode(CodePersistedQueryNotFound, gqlerror.Errorf("PersistedQueryNotFound"))
		}
		return p.document(known)
	}
	if sum := sha256.Sum256([]byte(text)); hex.EncodeToString(sum[:]) != hash {
		return nil, social.BadInput("extensions", "persistedQuery.sha256Hash is not the SHA-256 of the query")
	}
	doc, err := p.document(text)
	if err == nil {
		p.persisted.Set(hash, text)
	}
	return doc, err
}
