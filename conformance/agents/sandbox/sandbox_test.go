package sandbox_test

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/ansdb/ansdb/conformance/agents/sandbox"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	m.Run()
}

func TestOnlyTheMountsGetIn(t *testing.T) {
	// Outside there is a variable, a server, and a folder that anyone may write to.
	outside := func() sandbox.Mounts {
		t.Setenv("ANSDB_SECRET", "secret")
		server, err := net.Listen("tcp", "127.0.0.1:0")
		storetest.Check(t, err)
		t.Cleanup(func() { storetest.Check(t, server.Close()) })
		folder := t.TempDir()
		storetest.Check(t, os.Chmod(folder, 0o777))
		for name, text := range map[string]string{"address": server.Addr().String(), "folder": folder} {
			storetest.Check(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
		}
		return sandbox.Mounts{"/opt/given": folder}
	}
	given := func(name string) string {
		text, err := os.ReadFile("/opt/given/" + name)
		storetest.Check(t, err)
		return string(text)
	}
	sandbox.Run(t, outside, func() {
		if os.Getenv("ANSDB_SECRET") != "" {
			t.Error("a variable got in")
		}
		if _, err := net.Dial("tcp", given("address")); !errors.Is(err, syscall.ECONNREFUSED) {
			t.Errorf("dialling the server outside gave %v, want a refusal", err)
		}
		if _, err := os.Stat(given("folder")); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("looking for the folder outside gave %v, want no such file", err)
		}
		if err := os.WriteFile("/opt/given/new", nil, 0o644); !errors.Is(err, syscall.EROFS) {
			t.Errorf("writing to a mount gave %v, want a read-only file system", err)
		}
		storetest.Check(t, os.WriteFile(filepath.Join(sandbox.Home, "new"), nil, 0o644))
	})
}
