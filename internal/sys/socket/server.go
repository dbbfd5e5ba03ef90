package socket

import (
	"bufio"
	"errors"
	"io/fs"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// replyGrace is how long a closing server waits for a client to take its reply.
const replyGrace = time.Second

// Server answers requests until it is closed.
type Server struct {
	listener *net.UnixListener
	path     string
	file     fs.FileInfo
	handle   func(request []byte) (reply []byte)
	running  sync.WaitGroup
	active   atomic.Int64 // when the last request came, in Unix nanoseconds
	closing  atomic.Bool

	mu    sync.Mutex
	conns map[net.Conn]struct{}
}

// Listen serves the socket of that name of the store in dir. The caller holds a lock for it,
// so any socket that is already there was left by a dead owner.
func Listen(dir, name string, handle func(request []byte) (reply []byte)) (*Server, error) {
	s := &Server{path: socketPath(dir, name), handle: handle, conns: map[net.Conn]struct{}{}}
	if err := os.Remove(s.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	err := withShortPath(s.path, func(short string) (err error) {
		s.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: short, Net: "unix"})
		return err
	})
	if err != nil {
		return nil, err
	}
	s.listener.SetUnlinkOnClose(false)
	if err = os.Chmod(s.path, 0o600); err == nil {
		s.file, err = os.Lstat(s.path)
	}
	if err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	s.active.Store(time.Now().UnixNano())
	s.running.Go(s.accept)
	return s, nil
}

// Idle returns how long ago the last request came.
func (s *Server) Idle() time.Duration { return time.Since(time.Unix(0, s.active.Load())) }

// Close returns once no request is being handled, and none will be.
func (s *Server) Close() {
	s.closing.Store(true)
	// Clients see a missing socket or a closed connection as the owner leaving,
	// whichever of these calls fail.
	if now, err := os.Lstat(s.path); err == nil && os.SameFile(now, s.file) {
		_ = os.Remove(s.path)
	}
	_ = s.listener.Close()
	s.mu.Lock()
	for conn := range s.conns {
		_ = conn.SetReadDeadline(time.Now())
		_ = conn.SetWriteDeadline(time.Now().Add(replyGrace))
	}
	s.mu.Unlock()
	s.running.Wait()
}

func (s *Server) accept() {
	for !s.closing.Load() {
		conn, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(10 * time.Millisecond) // out of file descriptors, for now
			continue
		}
		s.mu.Lock()
		s.conns[conn] = struct{}{}
		s.mu.Unlock()
		s.running.Go(func() { s.serve(conn) })
	}
}

func (s *Server) serve(conn net.Conn) {
	defer func() {
		s.mu.Lock()
		delete(s.conns, conn)
		s.mu.Unlock()
		_ = conn.Close()
	}()
	if s.closing.Load() || greet(conn) != nil {
		return
	}
	for in := bufio.NewReader(conn); !s.closing.Load(); {
		request, err := readFrame(in)
		if err != nil {
			return
		}
		s.active.Store(time.Now().UnixNano())
		if writeFrame(conn, s.handle(request)) != nil {
			return
		}
	}
}
