// Floor is the least that a feed server could do: one sorted-set read, then a ready-made body.
// The benchmark runs it.
package main

import (
	"log"
	"net/http"
	"os"
	"strconv"

	"github.com/redis/go-redis/v9"
)

func main() {
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	options.PoolSize = 32
	inboxes := redis.NewClient(options)
	body, err := os.ReadFile(os.Getenv("BODY_FILE"))
	if err != nil {
		log.Fatal(err)
	}
	length := strconv.Itoa(len(body))

	log.Fatal(http.ListenAndServe(os.Getenv("ADDR"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		newest := redis.ZRangeArgs{Key: "inbox:" + r.URL.RawQuery, Start: 0, Stop: 19, Rev: true}
		if err := inboxes.ZRangeArgs(r.Context(), newest).Err(); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", length)
		_, _ = w.Write(body)
	})))
}
