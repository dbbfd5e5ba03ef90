package socket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: the error is %v, want %v", what, err, want)
	}
}

// connect serves a socket in dir until the test ends, and dials it.
func connect(t *testing.T, dir string, handle func([]byte) []byte) (*Server, *Client) {
	t.Helper()
	server, err := Listen(dir, Name, handle)
	check(t, err)
	t.Cleanup(server.Close)
	client, err := Dial(t.Context(), dir, Name, func(string) {})
	check(t, err)
	t.Cleanup(client.Close)
	return server, client
}

func wantUpper(t *testing.T, client *Client, request string) {
	t.Helper()
	if reply, err := client.Call(t.Context(), []byte(request)); string(reply) != strings.ToUpper(request) || err != nil {
		t.Errorf("the reply to %.20q is %.20q, %v", request, reply, err)
	}
}

func TestEachCallGetsItsOwnReply(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("d", 120))
	check(t, os.Mkdir(long, 0o700))
	for _, dir := range []string{t.TempDir(), long} {
		_, client := connect(t, dir, bytes.ToUpper)
		wantUpper(t, client, "")
		wantUpper(t, client, strings.Repeat("a", 1<<20))
		var calls sync.WaitGroup
		for i := range maxIdle + 8 {
			calls.Go(func() { wantUpper(t, client, fmt.Sprint("call ", i)) })
		}
		calls.Wait()
	}
}

func TestTheSocketsFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes, and doesn't replace a file that is in use")
	}
	dir := t.TempDir()
	path := filepath.Join(dir, Name)
	check(t, os.WriteFile(path, []byte("left by a dead owner"), 0o644))
	first, _ := connect(t, dir, bytes.ToLower)
	second, _ := connect(t, dir, bytes.ToUpper)
	first.Close()
	info, err := os.Stat(path)
	check(t, err) // An owner removes only its own socket.
	if info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
	second.Close()
	_, err = os.Stat(path)
	wantError(t, "after closing", err, os.ErrNotExist)
}

func TestAnOwnerThatIsGone(t *testing.T) {
	dir := t.TempDir()
	_, err := Dial(t.Context(), dir, Name, nil)
	wantError(t, "before there is one", err, ErrGone)

	server, client := connect(t, dir, bytes.ToUpper)
	server.Close()
	for _, what := range []string{"on the idle connection", "on a new one"} {
		_, err = client.Call(t.Context(), nil)
		wantError(t, what, err, ErrGone)
	}
	connect(t, dir, bytes.ToUpper)
	wantUpper(t, client, "the next owner")
}

func TestACancelledCallsReplyReachesNoOtherCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	proceed := make(chan struct{})
	_, client := connect(t, t.TempDir(), func(request []byte) []byte {
		cancel()
		<-proceed
		return bytes.ToUpper(request)
	})
	_, err := client.Call(ctx, []byte("first"))
	wantError(t, "the cancelled call", err, context.Canceled)
	close(proceed)
	wantUpper(t, client, "second")
}

func TestGreeting(t *testing.T) {
	for theirs, want := range map[string]error{"ansdb\x01": nil, "ansdb\x09": nil, "ansdb\x00": errStranger, "HTTP/1": errStranger, "ans": io.ErrUnexpectedEOF} {
		conn, peer := net.Pipe()
		ours := make(chan string, 1)
		go func() {
			text, _ := io.ReadAll(io.LimitReader(peer, 6))
			_, _ = io.WriteString(peer, theirs)
			_ = peer.Close()
			ours <- string(text)
		}()
		wantError(t, theirs, greet(conn), want)
		if got := <-ours; got != "ansdb\x01" {
			t.Errorf("our greeting is %q", got)
		}
	}
}

func TestReadFrame(t *testing.T) {
	for frame, want := range map[string]error{
		"\x00\x00\x00\x02hi": nil, "": io.EOF, "\x00\x00": io.ErrUnexpectedEOF, "\x00\x00\x00\x03hi": io.ErrUnexpectedEOF, "\x20\x00\x00\x01": errStranger,
	} {
		payload, err := readFrame(strings.NewReader(frame))
		wantError(t, fmt.Sprintf("%q", frame), err, want)
		if err == nil && string(payload) != "hi" {
			t.Errorf("%q holds %q", frame, payload)
		}
	}
}

// The clock is synctest's, so the two minutes take no time.
func TestASilentOwnerIsAnnouncedOnceAndThenGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		warnings := make(chan string, 2)
		client := &Client{warn: func(message string) { warnings <- message }}
		var calls sync.WaitGroup
		for range 2 {
			conn, _ := net.Pipe()
			client.release(conn)
			calls.Go(func() {
				_, err := client.Call(t.Context(), []byte("anyone?"))
				wantError(t, "the call", err, ErrSilent)
			})
		}
		calls.Wait()
		if len(warnings) != 1 {
			t.Errorf("there were %d warnings", len(warnings))
		}
	})
}
