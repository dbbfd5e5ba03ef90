package socket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	greetTimeout = 20 * time.Second
	// callTimeout is far above the cost of any one request, each of which is bounded.
	callTimeout = 2 * time.Minute
	// announceAfter is how long a wait goes unmentioned.
	announceAfter = 3 * time.Second
	maxIdle       = 32
)

var (
	// ErrGone says that no owner is at the other end. It may or may not have
	// handled the request first, but it won't handle it later.
	ErrGone = errors.New("the store's owner is gone")
	// ErrSilent says that the owner is there, but doesn't answer.
	ErrSilent = errors.New("the process that has the store open doesn't answer: if it is suspended, resume or end it")
)

// Client sends requests to a store's owner, each on a connection of its own.
type Client struct {
	path string
	warn func(string)
	// announced keeps calls that wait together to one warning.
	announced atomic.Bool

	mu     sync.Mutex
	idle   []net.Conn
	closed bool
}

// Dial connects to the socket of that name of the store in dir. warn is told of long waits.
func Dial(ctx context.Context, dir, name string, warn func(string)) (*Client, error) {
	c := &Client{path: socketPath(dir, name), warn: warn}
	conn, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	c.release(conn)
	return c, nil
}

// Call sends a request and waits for its reply.
func (c *Client) Call(ctx context.Context, request []byte) (reply []byte, err error) {
	conn := c.take()
	if conn == nil {
		if conn, err = c.dial(ctx); err != nil {
			return nil, err
		}
	}
	reusable, err := c.exchange(ctx, conn, callTimeout, func() (err error) {
		if err = writeFrame(conn, request); err == nil {
			reply, err = readFrame(conn)
		}
		return err
	})
	if reusable {
		c.release(conn)
	}
	return reply, err
}

// Close drops the idle connections. Calls under way finish.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.idle {
		_ = conn.Close()
	}
	c.idle, c.closed = nil, true
}

func (c *Client) dial(ctx context.Context) (conn net.Conn, err error) {
	err = withShortPath(c.path, func(short string) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", short)
		return err
	})
	if err != nil {
		return nil, explain(ctx, err)
	}
	if reusable, err := c.exchange(ctx, conn, greetTimeout, func() error { return greet(conn) }); !reusable {
		return nil, explain(ctx, err)
	}
	return conn, nil
}

// exchange runs talk under ctx and a time-out, and closes conn unless it can be used again.
func (c *Client) exchange(ctx context.Context, conn net.Conn, timeout time.Duration, talk func() error) (reusable bool, err error) {
	err = conn.SetDeadline(time.Now().Add(timeout))
	stop := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })
	slow := time.AfterFunc(announceAfter, func() {
		if !c.announced.Swap(true) {
			c.warn("waiting for the process that has the store open" + pidNote(conn) + ": if it is suspended, resume or end it")
		}
	})
	if err == nil {
		err = talk()
	}
	slow.Stop()
	if err == nil {
		c.announced.Store(false)
	} else {
		err = explain(ctx, err)
	}
	if errors.Is(err, ErrSilent) {
		err = fmt.Errorf("%w%s", err, pidNote(conn))
	}
	reusable = stop() && err == nil
	if !reusable {
		_ = conn.Close()
	}
	return reusable, err
}

// pidNote names the owner's process where the system tells it, which takes no
// answer from the owner.
func pidNote(conn net.Conn) (note string) {
	if socket, ok := conn.(syscall.Conn); ok {
		if raw, err := socket.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) {
				if pid := peerOf(fd); pid > 0 {
					note = fmt.Sprintf(" (pid %d)", pid)
				}
			})
		}
	}
	return note
}

func explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return ErrSilent
	case errors.Is(err, errStranger), errors.Is(err, fs.ErrPermission), errors.Is(err, ErrGone), errors.Is(err, ErrSilent):
		return err
	}
	return fmt.Errorf("%w: %w", ErrGone, err)
}

func (c *Client) take() net.Conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.idle) == 0 {
		return nil
	}
	conn := c.idle[len(c.idle)-1]
	c.idle = c.idle[:len(c.idle)-1]
	return conn
}

func (c *Client) release(conn net.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || len(c.idle) == maxIdle {
		_ = conn.Close()
		return
	}
	c.idle = append(c.idle, conn)
}
