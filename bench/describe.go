package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"

	"github.com/prometheus/procfs"

	"github.com/feedline/feedline/bench/report"
)

// describe records the machine, the versions, the data and the settings.
func (s *site) describe(ctx context.Context) {
	var postgres string
	failOn(s.db.QueryRow(ctx, `SELECT split_part(current_setting('server_version'), ' ', 1)`).Scan(&postgres))
	redis := s.redis.InfoMap(ctx, "server")
	failOn(redis.Err())
	data := s.describeData(ctx)
	s.report.Setup = []string{
		"Machine: " + machine() + ", shared by the servers, PostgreSQL, Redis and the load generator.",
		fmt.Sprintf("Versions: %s, PostgreSQL %s, Redis %s.", runtime.Version(), postgres, redis.Item("Server", "redis_version")),
		"Data: " + data + ".",
		fmt.Sprintf("Load: %s different signed-in readers, %d keep-alive clients, and for each entrant in turn %d × %d s.",
			number(len(s.readers)), s.Clients, s.Rounds, s.Seconds),
		"Feedline's settings: the defaults, but `" + strings.Join(settings(), " ") + "`.",
	}
}

func machine() string {
	text := fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return text
	}
	if cpus, err := proc.CPUInfo(); err == nil && len(cpus) > 0 && cpus[0].ModelName != "" {
		text += " (" + cpus[0].ModelName + ")"
	}
	if memory, err := proc.Meminfo(); err == nil && memory.MemTotalBytes != nil {
		text += fmt.Sprintf(", %.0f GiB", float64(*memory.MemTotalBytes)/(1<<30))
	}
	return text
}

func settings() []string {
	shown := regexp.MustCompile(`^(FEEDLINE_\w+|GOGC|GOMAXPROCS|GOMEMLIMIT|GODEBUG)=`)
	all := []string{"FEEDLINE_RATE_LIMIT=off"}
	for _, setting := range os.Environ() {
		if shown.MatchString(setting) && !strings.HasPrefix(setting, "FEEDLINE_JWT_SECRET=") {
			all = append(all, setting)
		}
	}
	return all
}

func (s *site) describeData(ctx context.Context) string {
	var follows, median, most, posts, likes, private, topics, reposts, mutes, blocks int
	failOn(s.db.QueryRow(ctx, `
		SELECT sum(followed_user_count + followed_question_count + followed_topic_count),
			percentile_disc(0.5) WITHIN GROUP (ORDER BY followed_user_count), max(follower_count),
			(SELECT count(*) FROM posts), (SELECT count(*) FROM likes), count(*) FILTER (WHERE is_private), (SELECT count(*) FROM topics),
			(SELECT count(*) FROM reposts), (SELECT count(*) FROM mutes), (SELECT count(*) FROM blocks)
		FROM users`).Scan(&follows, &median, &most, &posts, &likes, &private, &topics, &reposts, &mutes, &blocks))
	return fmt.Sprintf("%s users (%s private), %s follows (the median user follows %s, the most followed has %s followers), "+
		"%s posts, %s topics, %s reposts, %s likes, %s mutes and %s blocks; generated from a fixed seed",
		number(s.users), number(private), number(follows), number(median), number(most),
		number(posts), number(topics), number(reposts), number(likes), number(mutes), number(blocks))
}

func number[T int | int64 | float64](n T) string { return report.Number(float64(n)) }
