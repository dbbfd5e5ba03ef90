// Package ui serves the web page on loopback, with a live store behind it. It only reads.
package ui

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/show/page"
)

// Server is a page that has its port.
type Server struct {
	listener net.Listener
	guard    *guard
	zone     *time.Location
}

// Listen takes a port of 127.0.0.1, or with 0 any that is free.
func Listen(ctx context.Context, port uint16, zone *time.Location) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
	if err != nil {
		return nil, err
	}
	_, taken, err := net.SplitHostPort(listener.Addr().String())
	return &Server{listener, newGuard(taken), zone}, err
}

// URL returns the address that lets its holder in.
func (s *Server) URL() string { return s.urlWith(s.guard.token) }

// LaunchURL returns an address that lets in only the first to use it. It is for a browser's
// command line, which other users of the machine can read.
func (s *Server) LaunchURL() string { return s.urlWith(s.guard.launchToken) }

func (s *Server) urlWith(token string) string {
	return fmt.Sprintf("http://%s/?token=%s", s.listener.Addr(), token)
}

// Serve answers until ctx ends.
func (s *Server) Serve(ctx context.Context, db *ansdb.DB) error {
	ctx, stop := context.WithCancel(ctx)
	a := &api{db: db, zone: s.zone, catalog: newCatalog(db, s.zone), queries: make(chan struct{}, maxQueries)}
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	working.Go(func() { a.catalog.keepUp(ctx) })

	routes := a.routes()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(page.HTML(nil)) // A browser that has left needs no answer.
	})
	server := &http.Server{
		Handler: s.guard.protect(routes), ReadHeaderTimeout: 10 * time.Second, WriteTimeout: 2 * readTime, IdleTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	working.Go(func() {
		<-ctx.Done()
		// Requests have been cancelled, so this waits only for them to let go of the store.
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		if server.Shutdown(last) != nil {
			_ = server.Close() // Nothing is left to do about a failure.
		}
	})
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
