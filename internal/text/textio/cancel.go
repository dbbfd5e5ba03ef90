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

// Abandonable returns a reader of a pipe that stops waiting once ctx has ended.
func Abandonable(ctx context.Context, pipe io.Reader) io.Reader {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(w, pipe)
		w.CloseWithError(err)
	}()
	return r
}
