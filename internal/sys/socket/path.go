package socket

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// The names of the sockets in a store's folder: the ledger's, and the one that takes hooks' payloads.
const (
	Name     = "owner.sock"
	HookName = "hook.sock"
)

// maxPath is under every system's limit on a socket's address: macOS has 104.
const maxPath = 100

// socketPath is in the store's folder, except where that is too long for
// Windows, which lets few users make the link that withShortPath needs. There it
// is in the user's own temporary folder.
func socketPath(dir, name string) string {
	path := filepath.Join(dir, name)
	if runtime.GOOS == "windows" && len(path) > maxPath {
		sum := sha256.Sum256([]byte(strings.ToLower(dir)))
		return filepath.Join(os.TempDir(), "ansdb-"+hex.EncodeToString(sum[:8])+strings.TrimPrefix(name, "owner"))
	}
	return path
}

// withShortPath calls use with a name for path that fits a socket's address. A
// long path is reached through a link in a private folder, for just that call.
func withShortPath(path string, use func(short string) error) error {
	if len(path) <= maxPath {
		return use(path)
	}
	parent := os.TempDir()
	if len(parent) > maxPath-len("/ansdb-0123456789/d/"+Name) {
		parent = "/tmp"
	}
	private, err := os.MkdirTemp(parent, "ansdb-")
	if err != nil {
		return err
	}
	link := filepath.Join(private, "d")
	defer func() { _ = errors.Join(os.Remove(link), os.Remove(private)) }()
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return err
	}
	return use(filepath.Join(link, filepath.Base(path)))
}
