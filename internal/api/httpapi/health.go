package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const readyTimeout = 2 * time.Second

func serveHealth(w http.ResponseWriter, _ *http.Request) {
	writeHealth(w, http.StatusOK, `{"status":"ok"}`)
}

// serveReady passes without Redis, because every request can be answered from PostgreSQL.
func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	postgresErr, redisErr := s.deps.Ready(ctx)

	code, status, postgres, redis := http.StatusOK, "ok", "up", "up"
	if redisErr != nil {
		status, redis = "degraded", "down"
	}
	if postgresErr != nil {
		code, status, postgres = http.StatusServiceUnavailable, "unavailable", "down"
		s.deps.Log.WarnContext(ctx, "not ready", "error", postgresErr)
	}
	writeHealth(w, code, fmt.Sprintf(`{"status":%q,"postgres":%q,"redis":%q}`, status, postgres, redis))
}

func writeHealth(w http.ResponseWriter, code int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(code)
	_, _ = fmt.Fprintln(w, body)
}
