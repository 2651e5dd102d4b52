package localstack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/feedline/feedline/internal/cli/localstack/daemon"
)

// maxSocketPath is macOS's limit, in bytes. Linux allows 107.
const maxSocketPath = 103

// makeDir resolves the data folder and creates it if it is missing.
func makeDir(dataDir string) (string, error) {
	mode := fs.FileMode(0o700)
	// Only on Linux can root hand PostgreSQL's user a folder that this user cannot walk to.
	if os.Geteuid() == 0 && runtime.GOOS != "linux" {
		mode = 0o711
		if dataDir == "" {
			dataDir = "/var/lib/feedline"
		}
	}
	if dataDir == "" {
		dataDir = ".feedline"
	}
	dir, err := filepath.Abs(dataDir)
	if err != nil {
		return "", err
	}
	_, err = os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(dir, mode); err == nil {
			// The folder holds a secret, and often lies in someone's repository.
			err = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
		}
	}
	if err != nil {
		return "", unusable(err)
	}
	return dir, nil
}

func unusable(err error) error {
	return fmt.Errorf("cannot use the data folder (FEEDLINE_DATA_DIR): %w", err)
}

// shortcut returns a name for dir under which its sockets can be dialled, and a function that
// gives the name up. It is dir itself unless that is too long, or has a comma, which separates
// hosts in a PostgreSQL URL. Then it is a link in a private temporary folder.
func shortcut(dir string) (string, func(), error) {
	if len(filepath.Join(dir, daemon.PostgresSocket)) <= maxSocketPath && !strings.Contains(dir, ",") {
		return dir, func() {}, nil
	}
	parent, err := os.MkdirTemp("/tmp", "feedline-") // TMPDIR may itself be long.
	if err != nil {
		return "", nil, err
	}
	link := filepath.Join(parent, "data")
	folder, err := os.Open(parent)
	release := func() {
		_ = folder.Close()
		_ = os.Remove(link)
		_ = os.Remove(parent)
	}
	if err == nil {
		// systemd's cleaning of /tmp spares a locked folder.
		err = errors.Join(syscall.Flock(int(folder.Fd()), syscall.LOCK_SH), os.Symlink(dir, link))
	}
	if err != nil {
		release()
		return "", nil, err
	}
	return link, release, nil
}
