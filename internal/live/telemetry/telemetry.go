// Package telemetry is the server of OTLP over HTTP. It checks and decodes each request,
// and hands it to the importer's receiver.
package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
)

const (
	maxConnections = 1024
	maxHeaderBytes = 64 << 10

	headerTimeout = 10 * time.Second
	// readTimeout is for a whole request, and writeTimeout for that and its answer.
	readTimeout  = 30 * time.Second
	writeTimeout = readTimeout + queueTimeout + storeTimeout + 10*time.Second
	idleTimeout  = 2 * time.Minute
	// shutdownTimeout is how long requests that have begun may go on once the server is stopped.
	shutdownTimeout = 5 * time.Second
)

// Endpoint is where to listen, and whom to let in.
type Endpoint struct {
	address netip.AddrPort
	// token is the bearer token that each request needs, or "".
	token string
}

// NewEndpoint checks an address such as 127.0.0.1:4318, and reads the token's file if one is
// named. An address that other machines can reach needs a token.
func NewEndpoint(address, tokenFile string) (Endpoint, error) {
	host, port, _ := net.SplitHostPort(address)
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	parsed, err := netip.ParseAddrPort(net.JoinHostPort(cmp.Or(host, "0.0.0.0"), port))
	if err != nil {
		return Endpoint{}, fmt.Errorf("--otlp %.60q is not an IP address and a port, such as 127.0.0.1:4318", address)
	}
	if tokenFile == "" {
		if !parsed.Addr().IsLoopback() {
			return Endpoint{}, fmt.Errorf("other machines could reach %s: give --token-file, or use 127.0.0.1:%s", parsed, port)
		}
		return Endpoint{address: parsed}, nil
	}
	text, err := os.ReadFile(tokenFile)
	if err != nil {
		return Endpoint{}, err
	}
	token := strings.TrimSpace(string(text))
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Endpoint{}, fmt.Errorf("%s must hold a token: one word of ASCII", tokenFile)
	}
	return Endpoint{address: parsed, token: token}, nil
}

// Server has its port, where connections wait until [Server.Serve] is called.
type Server struct {
	listener net.Listener
	token    string
}

// Listen takes the endpoint's port.
func (e Endpoint) Listen() (*Server, error) {
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(e.address))
	if err != nil {
		return nil, err
	}
	return &Server{listener: listener, token: e.token}, nil
}

// URL returns what an exporter calls its endpoint.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() }

// Serve records telemetry in db until ctx ends. It tells warn of exports that it could not record.
func (s *Server) Serve(ctx context.Context, db *ansdb.DB, warn func(string)) error {
	server := &http.Server{
		Handler:           newHandler(importer.NewReceiver(db), s.token, warn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(s.listener, maxConnections)) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	err := server.Shutdown(grace)
	if errors.Is(err, context.DeadlineExceeded) {
		return server.Close() // What was not answered is sent again.
	}
	return err
}
