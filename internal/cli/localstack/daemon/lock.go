package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/feedline/feedline/internal/base/pace"
)

// Lock waits for a lock on path, syscall.LOCK_SH or LOCK_EX, creating the file if need be.
// The kernel releases the lock however its holder ends.
func Lock(ctx context.Context, path string, kind int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), kind|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			pace.Sleep(ctx, pollInterval)
			err = context.Cause(ctx)
		}
		if err != nil {
			_ = file.Close()
			return nil, fmt.Errorf("locking %s: %w", path, err)
		}
	}
}

// Unlock releases a lock and closes its file. Closing alone would leave the lock with any
// child process that another goroutine is just starting.
func Unlock(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}
