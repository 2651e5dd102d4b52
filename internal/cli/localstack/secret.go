package localstack

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/feedline/feedline/internal/cli/localstack/daemon"
)

const minSecretBytes = 32

// Secret returns the JWT secret of a data folder, generating it on first use. It starts no server.
func Secret(dataDir string) (string, error) {
	dir, err := makeDir(dataDir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "jwt-secret")
	file, err := daemon.Lock(context.Background(), path, syscall.LOCK_EX)
	if err != nil {
		return "", unusable(err)
	}
	defer daemon.Unlock(file)
	stored, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if len(stored) == 0 {
		secret := rand.Text() + rand.Text()
		_, err := file.WriteString(secret + "\n")
		return secret, errors.Join(err, file.Sync())
	}
	secret := strings.TrimSpace(string(stored))
	if len(secret) < minSecretBytes {
		return "", fmt.Errorf("%s holds fewer than %d bytes: delete it to have a new secret generated", path, minSecretBytes)
	}
	return secret, nil
}
