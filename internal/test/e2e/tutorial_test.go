package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/feedline/feedline/internal/test/testenv"
)

// The tutorial's commands run in one shell, and must print the replies that the page shows. Only the port
// differs, and the binary is built already.
func TestTheTutorialPrintsWhatItShows(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../docs/tutorial.md")
	require.NoError(t, err)
	script := strings.NewReplacer(
		"make servers build\n", "",
		// If the script fails, testenv finds its server by this file, and ends it.
		"SERVER=$!\n", "SERVER=$!; echo $SERVER > server.pid\n",
		"127.0.0.1:8080", fmt.Sprintf("127.0.0.1:%d", testenv.FreePort(t)),
	).Replace(codeBlocks(t, string(page), "sh"))

	dir := testenv.Dir(t)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "bin"), 0o755))
	require.NoError(t, os.Symlink(testenv.Binary(t), filepath.Join(dir, "bin", "feedline")))

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "sh", "-ec", script)
	shell.Dir, shell.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	var output bytes.Buffer
	shell.Stdout, shell.Stderr = &output, &output
	require.NoError(t, shell.Start())
	testenv.Guard(t, shell.Process)
	require.NoError(t, shell.Wait(), "%s", &output)
	require.NoError(t, os.Remove(filepath.Join(dir, "server.pid")))

	// The page breaks long replies into lines, and shows each cursor as an ellipsis.
	oneLine := strings.NewReplacer("\n  ", "", "\n", "").Replace
	cursor := regexp.MustCompile(`Cursor":"[^"]+"`)
	assert.Contains(t, cursor.ReplaceAllString(oneLine(output.String()), `Cursor":"…"`), oneLine(codeBlocks(t, string(page), "json")))
}

// codeBlocks returns the code of all a page's blocks in one language, in their order.
func codeBlocks(t *testing.T, page, language string) string {
	t.Helper()
	var code strings.Builder
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		code.WriteString(block[1])
	}
	require.NotEmpty(t, code.String())
	return code.String()
}
