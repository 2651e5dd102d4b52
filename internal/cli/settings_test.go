package cli

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReferenceHasEveryCommandAndSetting(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	require.NoError(t, err)
	rows := func(pattern string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(strings.ReplaceAll(string(page), "`", ""), -1) {
			found = append(found, strings.Join(match[1:], " "))
		}
		return found
	}

	var commands, settings []string
	model := newParser(&commandLine{}).Model
	for _, node := range append([]*kong.Node{model.Node}, model.Children...) {
		if node.Type == kong.CommandNode {
			commands = append(commands, node.Name)
		}
		for _, flag := range node.Flags {
			if setting := strings.Join(flag.Envs, ",") + " " + flag.Name + " " + flag.Default; len(flag.Envs) > 0 && !slices.Contains(settings, setting) {
				settings = append(settings, setting)
			}
		}
	}
	assert.ElementsMatch(t, commands, rows(`(?m)^\| feedline (\w+)`))
	assert.ElementsMatch(t, settings, rows(`(?m)^\| (\w+) \| --(\S+) \| (\S*) ?\|`), "variable, flag and default")
}

func TestFlagsBeatVariablesAndEmptyOnesAreUnset(t *testing.T) {
	t.Setenv("DATABASE_URL", "")
	t.Setenv("REDIS_URL", "")
	t.Setenv("FEEDLINE_FANOUT", "")
	t.Setenv("FEEDLINE_WINDOW", "5")
	t.Setenv("FEEDLINE_PULL_THRESHOLD", "6")
	t.Setenv("FEEDLINE_NO_WORKERS", "true")
	settings, serve, err := ParseServe([]string{"--pull-threshold=7"})
	require.NoError(t, err)
	assert.EqualValues(t, "hybrid", settings.Fanout)
	assert.Equal(t, 5, settings.Window)
	assert.Equal(t, 7, settings.PullThreshold)
	assert.True(t, serve.NoWorkers)
}

func TestBadSettingsGiveOneLineWithoutSecrets(t *testing.T) {
	redis := func(url string) string { return "--database-url=postgres:///?host=/nowhere --redis-url=" + url }
	webhook := "--webhook-url=http://127.0.0.1/ --webhook-secret=whsec_" + strings.Repeat("hunter22", 4) + " "
	for flags, want := range map[string]string{
		"--standby-urls=postgres://u:hunter2@127.0.0.1/": "needs DATABASE_URL",

		"--window=0":           "FEEDLINE_WINDOW",
		"--pull-threshold=-1":  "FEEDLINE_PULL_THRESHOLD",
		"--active-for=3d":      "--active-for",
		"--fanout=shove":       "--fanout",
		"--jwt-secret=hunter2": "at least 32",

		"--events-for=-1h":                                       "FEEDLINE_EVENTS_FOR",
		"--events-for=7d":                                        "--events-for",
		"--webhook-secret=hunter2":                               "need FEEDLINE_WEBHOOK_URL",
		"--webhook-kinds=LIKED":                                  "need FEEDLINE_WEBHOOK_URL",
		"--webhook-url=http://127.0.0.1/hunter2":                 "needs FEEDLINE_WEBHOOK_SECRET",
		webhook + "--webhook-url=127.0.0.1/hunter2":              "FEEDLINE_WEBHOOK_URL is not",
		webhook + "--webhook-url=http://127.0.0.1:99999/hunter2": "FEEDLINE_WEBHOOK_URL is not",
		webhook + "--webhook-secret=whsec_hunter2!":              "secret 2 of FEEDLINE_WEBHOOK_SECRET",
		webhook + "--webhook-secret=whsec_hunter22":              "at least 24 bytes",
		webhook + "--webhook-kinds=LIKED,liked":                  `has "liked", which is none of USER_CREATED`,
		webhook + "--events-for=0":                               "FEEDLINE_EVENTS_FOR=0",

		"--database-url=postgres://u:hunter2@127.0.0.1:x/ --redis-url=unix:///nowhere": "DATABASE_URL is not",

		redis("redis://:hunter2@127.0.0.1:x"):                        "REDIS_URL: not a Redis URL",
		redis("redis+ring://:hunter2@127.0.0.1:1"):                   "+cluster or +sentinel",
		redis("redis+sentinel://:hunter2@127.0.0.1:1"):               "master_name",
		redis("redis+cluster://:hunter2@127.0.0.1:1?read_only=true"): "reads from replicas",
	} {
		t.Setenv("DATABASE_URL", "")
		t.Setenv("REDIS_URL", "")
		var out strings.Builder
		status := Run(t.Context(), Program{Stdout: &out, Stderr: &out}, append([]string{"check", "--data-dir", t.TempDir()}, strings.Fields(flags)...))
		assert.NotZero(t, status, flags)
		assert.Contains(t, out.String(), want)
		assert.NotContains(t, out.String(), "hunter2")
		assert.Equal(t, 1, strings.Count(out.String(), "\n"), out.String())
	}
}
