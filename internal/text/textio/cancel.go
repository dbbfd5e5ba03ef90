package textio

import (
	"bufio"
	"context"
	"io"
)

// Until returns text that fails once ctx has ended. A small compressed file may hold
// gigabytes of blank lines, in which its reader finds no other reason to look.
func Until(ctx context.Context, text io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(until{ctx, text}, bufferSize)
}

type until struct {
	ctx context.Context
	in  io.Reader
}

func (u until) Read(p []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.in.Read(p)
}

// EndingAt returns a reader of a pipe that ends when the pipe does, or when stop is closed.
func EndingAt(stop <-chan struct{}, pipe io.Reader) io.Reader {
	r, w := io.Pipe()
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(w, pipe)
		copied <- err
	}()
	go func() {
		var err error
		select {
		case <-stop:
		case err = <-copied:
		}
		w.CloseWithError(err)
	}()
	return r
}
