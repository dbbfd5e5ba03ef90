//go:build unix

package pager

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func start(t *testing.T, line string) (*Pager, string, error) {
	t.Helper()
	t.Setenv("PAGER", line)
	screen, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = screen.Close() })
	p, err := Start(screen)
	return p, screen.Name(), err
}

func TestOutputGoesThroughThePager(t *testing.T) {
	for line, want := range map[string]string{"tr a b": "bc", "tr a b | tr c d": "bd"} {
		p, screen, err := start(t, line)
		if err != nil {
			t.Fatal(err)
		}
		_, err = p.Write([]byte("ac"))
		closeErr := p.Close()
		got, readErr := os.ReadFile(screen)
		if err := errors.Join(err, closeErr, readErr); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}

func TestQuittingThePagerStopsTheWriter(t *testing.T) {
	p, _, err := start(t, "true")
	for err == nil {
		_, err = p.Write(make([]byte, 4096))
	}
	if !errors.Is(err, syscall.EPIPE) {
		t.Fatal(err)
	}
	if err := p.Close(); err != nil {
		t.Error(err)
	}
}

func TestCtrlCIsLeftToThePager(t *testing.T) {
	p, _, err := start(t, "cat")
	if err != nil {
		t.Fatal(err)
	}
	if err := syscall.Kill(os.Getpid(), syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	<-p.interrupts
	if err := p.Close(); err != nil {
		t.Error(err)
	}
}

func TestThereMayBeNoPager(t *testing.T) {
	for line, isError := range map[string]bool{"": false, "no-such-pager": true} {
		if p, _, err := start(t, line); p != nil || (err != nil) != isError {
			t.Errorf("%q: got %v, %v", line, p, err)
		}
	}
}
