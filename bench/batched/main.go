// Batched is a feed server as a careful team would build it with gqlgen: a sorted set for each inbox,
// prepared statements, and a tuned dataloader for the authors. The benchmark compares Feedline with it.
package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/golang-jwt/jwt/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/feedline/feedline/bench/batched/generated"
)

func main() {
	// As many connections as Feedline's two pools have. pgx prepares each statement once on each.
	db, err := pgxpool.New(context.Background(), os.Getenv("DATABASE_URL")+"&pool_max_conns=20")
	if err != nil {
		log.Fatal(err)
	}
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	options.PoolSize = 32

	root := &resolver{db: db, inboxes: redis.NewClient(options)}
	root.authors = root.newUserLoader()
	debug.SetGCPercent(1000) // Its heap is small, so the process still takes only about 100 MB.

	server := handler.New(generated.NewExecutableSchema(generated.Config{Resolvers: root}))
	server.AddTransport(transport.Options{})
	server.AddTransport(transport.GET{})
	server.AddTransport(transport.POST{})
	server.SetQueryCache(lru.New[*ast.QueryDocument](1000))
	server.Use(extension.Introspection{})
	server.Use(extension.AutomaticPersistedQuery{Cache: lru.New[string](100)})
	log.Fatal(http.ListenAndServe(os.Getenv("ADDR"), authenticate([]byte(os.Getenv("JWT_SECRET")), server)))
}

type viewerKey struct{}

func viewer(ctx context.Context) int64 { return ctx.Value(viewerKey{}).(int64) }

func authenticate(secret []byte, next http.Handler) http.Handler {
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var claims jwt.RegisteredClaims
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		_, tokenErr := parser.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return secret, nil })
		id, idErr := strconv.ParseInt(claims.Subject, 10, 64)
		if tokenErr != nil || idErr != nil {
			http.Error(w, "bad token", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), viewerKey{}, id)))
	})
}
