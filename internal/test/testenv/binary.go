package testenv

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Binary returns the path of the feedline program, built once for each test binary.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := shared.binary.get(func() (string, error) {
		dir, err := newDir()
		if err != nil {
			return "", err
		}
		path := filepath.Join(dir, "feedline")
		// It links faster without debug tables.
		build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "github.com/feedline/feedline")
		if output, err := build.CombinedOutput(); err != nil {
			return "", fmt.Errorf("go build: %w\n%s", err, output)
		}
		return path, nil
	})
	require.NoError(t, err)
	return path
}
