package httpapi

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/feedline/feedline/internal/api/limit"
)

// output is what goes to a client, in parts, so that a large reply is never copied.
type output [][]byte

func (o output) text(s string) output { return append(o, []byte(s)) }

func (o output) json(value any) output {
	encoded, err := json.Marshal(value)
	if err != nil { // only an extension can have put such a value there
		return o.text("null")
	}
	return append(o, encoded)
}

// response adds the executor's JSON as it is; encoding/json would parse and compact it again.
func (o output) response(r *graphql.Response) output {
	before := "{"
	if len(r.Errors) > 0 {
		o, before = o.text(`{"errors":`).json(r.Errors), ","
	}
	if r.Data != nil {
		o = append(o.text(before+`"data":`), r.Data)
	}
	if len(r.Extensions) > 0 {
		o = o.text(`,"extensions":`).json(r.Extensions)
	}
	return o.text("}")
}

func (o output) size() (n int) {
	for _, part := range o {
		n += len(part)
	}
	return n
}

// send writes to an HTTP response: a small output as it is, and a large one under its share.
func (o output) send(w http.ResponseWriter, share *limit.Share) error {
	if o.size() > limit.SmallReply {
		return share.Send(w, o, func() { _ = http.NewResponseController(w).SetWriteDeadline(time.Now()) })
	}
	for _, part := range o {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}
