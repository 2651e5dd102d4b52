package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	postgraphileDir = "bench/postgraphile"
	privateNodeDir  = "bin/tools/node"
	minNode         = 22
)

// installPostGraphile finds Node.js, and fetches the locked packages unless they are there.
func (b *bench) installPostGraphile(ctx context.Context) (err error) {
	if b.Node, err = findNode(ctx, b.Node); err != nil {
		return fmt.Errorf("PostGraphile needs Node.js %d or later: %w; set NODE to one, or leave PostGraphile out with --rivals batched,floor", minNode, err)
	}
	if b.Node, err = filepath.Abs(b.Node); err != nil {
		return err
	}
	lock, err := os.Stat(filepath.Join(postgraphileDir, "package-lock.json"))
	if err != nil {
		return err
	}
	installed, err := os.Stat(filepath.Join(postgraphileDir, "node_modules", ".package-lock.json"))
	if err == nil && !installed.ModTime().Before(lock.ModTime()) {
		return nil
	}
	log.Print("fetching PostGraphile")
	npm, err := exec.LookPath(filepath.Join(filepath.Dir(b.Node), "npm"))
	if err != nil {
		npm = "npm"
	}
	cmd := exec.CommandContext(ctx, npm, "ci", "--ignore-scripts")
	cmd.Dir = postgraphileDir
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(b.Node)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return runTool(cmd)
}

func findNode(ctx context.Context, chosen string) (string, error) {
	if chosen != "" {
		return checkNode(ctx, chosen)
	}
	private := filepath.Join(privateNodeDir, "bin", "node")
	for _, node := range []string{"node", private} {
		if path, err := checkNode(ctx, node); err == nil {
			return path, nil
		}
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		return "", errors.New("there is none, and no micromamba to install one")
	}
	log.Print("installing Node.js in ", privateNodeDir)
	if err := runTool(exec.CommandContext(ctx, "micromamba", "create", "--yes", "--prefix", "./"+privateNodeDir,
		"--channel", "conda-forge", fmt.Sprint("nodejs>=", minNode))); err != nil {
		return "", err
	}
	return checkNode(ctx, private)
}

func checkNode(ctx context.Context, node string) (string, error) {
	version, major := toolOutput(ctx, node, "--version"), 0
	if _, err := fmt.Sscanf(version, "v%d", &major); err != nil {
		return "", fmt.Errorf("%s does not run", node)
	}
	if major < minNode {
		return "", fmt.Errorf("%s is %s", node, version)
	}
	return exec.LookPath(node)
}

// toolOutput returns what a program prints, or nothing if it fails.
func toolOutput(ctx context.Context, program string, args ...string) string {
	output, _ := exec.CommandContext(ctx, program, args...).Output()
	return strings.TrimSpace(string(output))
}

func (s *site) startPostGraphile(ctx context.Context) (*server, error) {
	if err := s.installPostGraphile(ctx); err != nil {
		return nil, err
	}
	api, err := os.ReadFile(filepath.Join(postgraphileDir, "api.sql"))
	if err != nil {
		return nil, err
	}
	if err := execAll(ctx, s.db, string(api)); err != nil {
		return nil, err
	}
	best, err := s.chooseFeedFunction(ctx)
	if err != nil {
		return nil, err
	}
	manifest, err := os.ReadFile(filepath.Join(postgraphileDir, "node_modules", "postgraphile", "package.json"))
	if err != nil {
		return nil, err
	}
	s.report.Setup = append(s.report.Setup, fmt.Sprintf("PostGraphile: version %s on Node.js %s, with `%s` as its feed.",
		gjson.GetBytes(manifest, "version"), toolOutput(ctx, s.Node, "--version"), best))
	return s.startRival(ctx, "PostGraphile", exec.Command(s.Node, filepath.Join(postgraphileDir, "server.js")),
		"NODE_ENV=production", "GRAPHILE_ENV=production", fmt.Sprint("WORKERS=", runtime.NumCPU()))
}

// chooseFeedFunction makes the faster of api.sql's formulations the one that the feed calls.
func (s *site) chooseFeedFunction(ctx context.Context) (best string, err error) {
	fastest := waitTimeout
	// Each is tried twice, so that neither pays for cold buffers.
	for _, function := range []string{"api.scan", "api.merge", "api.scan", "api.merge"} {
		start := time.Now()
		if _, err := s.db.Exec(ctx, `SELECT `+function+`(reader) FROM unnest($1::bigint[]) reader`, s.sample(checkedReaders)); err != nil {
			return "", err
		}
		if took := time.Since(start); took < fastest {
			best, fastest = function, took
		}
	}
	return best, execAll(ctx, s.db, `ALTER FUNCTION `+best+` RENAME TO page`)
}
