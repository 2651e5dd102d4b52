package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Source is a file or a stream, and how much of it has been read.
type Source struct {
	io.ReadCloser
	name       string
	done, size int64 // size is zero when it is not known
}

// OpenSource opens the file at path, or stdin for "-".
func OpenSource(ctx context.Context, path string, stdin io.Reader) (*Source, error) {
	if path != "-" {
		return openFile(path)
	}
	// Through a pipe, so that an interrupt ends a read that is waiting for input.
	r, w := io.Pipe()
	go func() {
		defer context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })()
		_, err := io.Copy(w, stdin)
		w.CloseWithError(err)
	}()
	return &Source{ReadCloser: r, name: "standard input"}, nil
}

func openFile(path string) (*Source, error) {
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot open %s: %w", path, failure.Err)
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a folder; name a file, or load an export with: feedline import all %[1]s", path)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Source{ReadCloser: file, name: path, size: info.Size()}, nil
}

func (s *Source) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	s.done += int64(n)
	return n, err
}
