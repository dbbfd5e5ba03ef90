package storetest

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

// Files has the texts of files, by their paths with forward slashes.
type Files map[string]string

// Folder returns a temporary folder with those files. One that starts with #! is executable.
func Folder(t testing.TB, files Files) string {
	t.Helper()
	tree := fstest.MapFS{}
	for path, text := range files {
		tree[path] = &fstest.MapFile{Data: []byte(text), Mode: 0o600}
		if strings.HasPrefix(text, "#!") {
			tree[path].Mode = 0o700
		}
	}
	dir := t.TempDir()
	Check(t, os.CopyFS(dir, tree))
	return dir
}
