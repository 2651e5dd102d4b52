package query

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/feedline/feedline/internal/social"
)

// Request is the parameters of one GraphQL request.
type Request struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     map[string]any `json:"variables"`
	Extensions    map[string]any `json:"extensions"`
	Headers       http.Header    `json:"-"` // for gqlgen's extensions

	sent []byte // the JSON that the request was decoded from; nil for a GET
}

// Decode reads one request from JSON, which it keeps.
func Decode(data []byte) (Request, error) {
	r := Request{sent: data}
	if err := unmarshal("body", data, &r); err != nil {
		return Request{}, err
	}
	return r, r.check()
}

// DecodeBatch reads a JSON array of requests.
func DecodeBatch(data []byte) ([]Request, error) {
	var elements []json.RawMessage
	if err := json.Unmarshal(data, &elements); err != nil {
		return nil, badJSON("body", err)
	}
	if len(elements) == 0 {
		return nil, social.BadInput("body", "a batch needs at least one operation")
	}
	if len(elements) > MaxBatch {
		return nil, tooComplex("the batch has %d operations; the most allowed is %d", len(elements), MaxBatch)
	}
	requests := make([]Request, len(elements))
	for i, element := range elements {
		var err error
		if requests[i], err = Decode(element); err != nil {
			return nil, err
		}
	}
	return requests, nil
}

// DecodeURL reads one request from the query string of a GET.
func DecodeURL(rawQuery string) (Request, error) {
	params, err := url.ParseQuery(rawQuery)
	if err != nil {
		return Request{}, social.BadInput("query", "the URL's parameters are not properly encoded")
	}
	r := Request{Query: params.Get("query"), OperationName: params.Get("operationName")}
	if !utf8.ValidString(r.Query) {
		return Request{}, social.BadInput("query", "query is not valid UTF-8")
	}
	if text := params.Get("variables"); text != "" {
		if err := unmarshal("variables", []byte(text), &r.Variables); err != nil {
			return Request{}, err
		}
	}
	if text := params.Get("extensions"); text != "" {
		if err := unmarshal("extensions", []byte(text), &r.Extensions); err != nil {
			return Request{}, err
		}
	}
	return r, r.check()
}

func (r Request) check() error {
	if r.Query == "" && r.Extensions["persistedQuery"] == nil {
		return social.BadInput("query", `the request has no query; send one such as {"query": "{ viewer { name } }"}`)
	}
	return nil
}

// unmarshal is like json.Unmarshal, but keeps the digits of numbers, and refuses the text that json.Unmarshal would silently turn into U+FFFD.
func unmarshal(field string, data []byte, into any) error {
	if !utf8.Valid(data) {
		return social.BadInput(field, "%s is not valid UTF-8", field)
	}
	if hasLoneSurrogate(data) {
		return errLoneSurrogate(field)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return badJSON(field, err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return social.BadInput(field, "%s is not valid JSON: it has more after its end", field)
	}
	return nil
}

// badJSON turns an error of package json into one for the client.
func badJSON(field string, err error) error {
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field = cmp.Or(wrongType.Field, field)
		return social.BadInput(field, "%s cannot be a JSON %s", field, wrongType.Value)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return social.BadInput(field, "%s is not valid JSON: it ends too early", field)
	}
	return social.BadInput(field, "%s is not valid JSON: %v", field, err)
}

func errLoneSurrogate(field string) error {
	return social.BadInput(field, `%s has half of a surrogate pair (\uD800 to \uDFFF); was an emoji cut in two?`, field)
}

// hasLoneSurrogate reports whether JSON text or a GraphQL string has a \u escape for only half of a surrogate
// pair.
func hasLoneSurrogate(text []byte) bool {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return false
		}
		text = text[i:]
		unit := escapedUnit(text)
		switch {
		case !utf16.IsSurrogate(unit):
			text = text[min(2, len(text)):]
		case utf16.DecodeRune(unit, escapedUnit(text[escapeLength:])) == utf8.RuneError:
			return true
		default:
			text = text[2*escapeLength:]
		}
	}
}

const escapeLength = len(`\uD800`)

// escapedUnit returns the UTF-16 code unit of the \u escape at the start of text, or 0 if there is none.
func escapedUnit(text []byte) rune {
	if len(text) < escapeLength || text[0] != '\\' || text[1] != 'u' {
		return 0
	}
	unit, _ := strconv.ParseUint(string(text[2:escapeLength]), 16, 16)
	return rune(uint16(unit))
}
