package httpapi

import (
	"bufio"
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/feedline/feedline/internal/api/operation"
	"github.com/feedline/feedline/internal/social"
)

const (
	overExport = "export" // the transport's name in the metrics and the log

	// An export is sent in parts of this size. An error before the first still gets a reply of its own.
	exportPartBytes = 64 << 10
	// A client has this many request time-outs to take each part.
	timeoutsPerPart = 3
)

// serveExport streams a zip of one user's data.
func (s *Server) serveExport(w http.ResponseWriter, r *http.Request) {
	c := s.runner.NewCall(s.peerOf(r), overExport)
	defer c.Release()
	w.Header().Set(requestIDHeader, c.RequestID)
	w.Header().Set("Cache-Control", "no-store")
	if r.Method != http.MethodGet {
		w.Header().Set("Allow", http.MethodGet)
		http.Error(w, "use GET", http.StatusMethodNotAllowed)
		return
	}

	out := &download{w: w, partTimeout: timeoutsPerPart * s.limits.RequestTimeout}
	out.setDeadline(time.Time{}) // The server's own deadline is for a whole reply, and an export may take longer.
	failure := s.runner.Export(r.Context(), c, func(ctx context.Context) error {
		user, err := exportedUser(r.URL.RawQuery, c.Caller)
		if err != nil {
			return err
		}
		parts := bufio.NewWriterSize(out, exportPartBytes)
		if err := s.deps.ExportUser(ctx, c.Caller, user, parts); err != nil {
			return err
		}
		return parts.Flush()
	})
	out.setDeadline(time.Now().Add(out.partTimeout))
	switch {
	case failure == nil:
	case out.started:
		panic(http.ErrAbortHandler) // This drops the connection, so the client sees that the reply is not whole.
	default:
		status := exportStatus(failure)
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		writeResponse(w, r, c, mediaJSON, status, failure)
	}
}

// exportedUser returns the user whom a URL's query names. If it is empty, that is the caller.
func exportedUser(rawQuery string, caller social.Caller) (user social.Reference, _ error) {
	query, err := url.ParseQuery(rawQuery)
	id, externalID := query["id"], query["externalId"]
	switch {
	case rawQuery == "" && !caller.Service:
		user.Ref = social.UserRef(caller.UserID)
	case err != nil || len(id)+len(externalID) != 1:
		return user, social.BadInput("externalId", "name one user, with ?externalId= or ?id=")
	case len(externalID) == 1:
		return social.ExternalReference(social.KindUser, externalID[0]), social.CheckExternalID(externalID[0])
	case social.ParseRef(id[0]).Kind == social.KindUser: // Any other id names nobody.
		user.Ref = social.ParseRef(id[0])
	}
	return user, nil
}

func exportStatus(failure *graphql.Response) int {
	switch operation.CodeOf(failure.Errors[0]) { //nolint:exhaustive // The rest are as for any request.
	case social.CodeUnauthenticated:
		return http.StatusUnauthorized
	case social.CodeForbidden:
		return http.StatusForbidden
	case social.CodeNotFound:
		return http.StatusNotFound
	}
	return statusOf(failure, mediaResponse)
}

// download is the body of an export. Its first write sends the headers, and each has a deadline of its own.
type download struct {
	w           http.ResponseWriter
	partTimeout time.Duration
	started     bool
}

func (d *download) Write(part []byte) (int, error) {
	if !d.started {
		d.started = true
		d.w.Header().Set("Content-Type", "application/zip")
		d.w.Header().Set("Content-Disposition", `attachment; filename="feedline-user-export.zip"`)
	}
	d.setDeadline(time.Now().Add(d.partTimeout))
	defer d.setDeadline(time.Time{})
	return d.w.Write(part)
}

// setDeadline ignores its error, because on a closed connection the next write fails too.
func (d *download) setDeadline(at time.Time) {
	_ = http.NewResponseController(d.w).SetWriteDeadline(at)
}
