package query

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"

	"github.com/feedline/feedline/internal/social"
)

// These are the limits on the size of a request. They are checked in linear time before validation, because parts
// of validation take quadratic time.
const (
	MaxBatch      = 10
	MaxDepth      = 15
	MaxAliases    = 100   // in one operation, with its fragments expanded
	MaxSelections = 2_000 // in one document, with its fragments expanded
	MaxTokens     = 15_000

	maxNesting    = 64 // how deep brackets may nest, which also bounds literal values
	maxNameLength = 256
	maxVisits     = 50_000 // how many nodes the validator may visit
	maxOverlaps   = 25_000 // how many pairs of selections the validator may compare
)

func tooComplex(format string, args ...any) error {
	return social.Errorf(social.CodeTooComplex, format, args...)
}

// checkTokens counts the tokens of a query. It refuses a number or a string that gqlparser could not pass on
// unchanged, and leaves syntax errors to the parser.
func checkTokens(source *ast.Source) (int, error) {
	var runes []rune // positions count runes
	tokens, nesting := lexer.New(source), 0
	for count := 0; count <= MaxTokens; count++ {
		token, syntaxErr := tokens.ReadToken()
		if syntaxErr != nil || token.Kind == lexer.EOF {
			return count, nil //nolint:nilerr // The parser reports it.
		}
		var rangeErr error
		switch token.Kind {
		case lexer.BraceL, lexer.BracketL:
			if nesting++; nesting > maxNesting {
				return 0, tooComplex("the query nests more than %d brackets", maxNesting)
			}
		case lexer.BraceR, lexer.BracketR:
			nesting--
		case lexer.Name:
			if len(token.Value) > maxNameLength {
				return 0, tooComplex("a name in the query is longer than %d characters", maxNameLength)
			}
		case lexer.Int:
			_, rangeErr = strconv.ParseInt(token.Value, 10, 64)
		case lexer.Float:
			_, rangeErr = strconv.ParseFloat(token.Value, 64)
		case lexer.String:
			if !strings.ContainsRune(token.Value, utf8.RuneError) {
				break
			}
			if runes == nil {
				runes = []rune(source.Input)
			}
			if hasLoneSurrogate([]byte(string(runes[token.Pos.Start:token.Pos.End]))) {
				return 0, errLoneSurrogate("query")
			}
		default:
		}
		if rangeErr != nil {
			return 0, social.BadInput("query", "the number on line %d does not fit in 64 bits; send it in a variable", token.Pos.Line)
		}
	}
	return 0, tooComplex("the query has more than %d tokens; send long values as variables", MaxTokens)
}
