package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

const oldestPostgres = 14

var postgresVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findPostgres returns the folder of programs for one major version. If major is 0, it takes the
// first on the PATH that is new enough, or else the newest.
// scripts/install-deps.sh looks in the same places.
func findPostgres(ctx context.Context, major int) (string, error) {
	folders := filepath.SplitList(os.Getenv("PATH"))
	onPath := len(folders)
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin",
		"/usr/pgsql-*/bin",
		"/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin",
		"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
		"/Applications/Postgres.app/Contents/Versions/*/bin",
	} {
		matches, _ := filepath.Glob(pattern)
		folders = append(folders, matches...)
	}
	best, bestMajor := "", oldestPostgres-1
	for i, folder := range folders {
		if found := majorIn(ctx, folder); found > bestMajor && (major == 0 || found == major) {
			best, bestMajor = folder, found
			if i < onPath {
				break
			}
		}
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case best != "":
		return best, nil
	case major != 0:
		return "", fmt.Errorf("the data was written by PostgreSQL %d, which is not installed: install that version, or choose another FEEDLINE_DATA_DIR", major)
	default:
		return "", fmt.Errorf("no PostgreSQL %d or later found: install it (apt install postgresql, brew install postgresql@17), or set DATABASE_URL and REDIS_URL", oldestPostgres)
	}
}

// majorIn returns the major version of the PostgreSQL server in a folder, or 0.
func majorIn(ctx context.Context, folder string) int {
	if _, err := os.Stat(filepath.Join(folder, "initdb")); err != nil || !filepath.IsAbs(folder) {
		return 0
	}
	output, _ := exec.CommandContext(ctx, filepath.Join(folder, "postgres"), "--version").Output()
	match := postgresVersion.FindSubmatch(output)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major
}

func findRedis() (string, error) {
	for _, name := range []string{"redis-server", "valkey-server"} {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", errors.New("no redis-server or valkey-server on the PATH: install one (apt install redis-server, brew install redis), or set DATABASE_URL and REDIS_URL")
}
