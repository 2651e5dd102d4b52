package httpapi

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/cors"
)

const preflightSeconds = 7200 // the longest that Chromium caches a preflight

func newCORS(setting []string, allowLocalhost bool) (*cors.Cors, error) {
	var origins []string
	for _, origin := range setting {
		origin = strings.TrimSuffix(strings.TrimSpace(origin), "/")
		if origin == "" {
			continue
		}
		if !isOriginPattern(origin) {
			return nil, fmt.Errorf("FEEDLINE_CORS_ORIGINS: %q is not an origin such as https://app.example.com, https://*.example.com, http://localhost:* or *", origin)
		}
		origins = append(origins, origin)
	}
	if len(origins) == 0 && allowLocalhost {
		for _, host := range []string{"localhost", "127.0.0.1", "[::1]"} {
			origins = append(origins, "http://"+host, "http://"+host+":*", "https://"+host, "https://"+host+":*")
		}
	}
	options := cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodPost},
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{requestIDHeader, "Retry-After"},
		// Feedline reads no cookie, but a client may send them to a gateway in front of it.
		AllowCredentials: !slices.Contains(origins, "*"),
		MaxAge:           preflightSeconds,
	}
	if len(origins) == 0 { // the library would take that for "all"
		options.AllowOriginFunc = func(string) bool { return false }
	}
	return cors.New(options), nil
}

// isOriginPattern allows one wildcard, for the subdomain or for the port.
func isOriginPattern(pattern string) bool {
	if pattern == "*" {
		return true
	}
	origin, anyPort := strings.CutSuffix(pattern, ":*")
	if !anyPort {
		origin = strings.Replace(origin, "://*.", "://", 1)
	}
	u, err := url.Parse(origin)
	return err == nil && u.Host != "" && !strings.Contains(origin, "*") && strings.EqualFold(origin, u.Scheme+"://"+u.Host)
}

// withCORS adds CORS headers only if the request has an Origin. The other replies need no Vary header,
// because no reply may be cached.
func (s *Server) withCORS(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if len(r.Header["Origin"]) == 0 {
			next(w, r)
			return
		}
		s.cors.ServeHTTP(w, r, next)
	}
}

// mayOpenSocket applies the CORS origins to websockets, for which browsers do not enforce CORS.
func (s *Server) mayOpenSocket(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	_, host, _ := strings.Cut(origin, "://")
	return origin == "" || strings.EqualFold(host, r.Host) || s.cors.OriginAllowed(r)
}
