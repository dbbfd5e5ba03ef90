package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"
	"time"
)

// The conformance module unpacks only the archive of the system that it runs on.
func TestAZipHoldsItsFiles(t *testing.T) {
	packed, err := packZip("top", []file{{"docs/a.md", 0o644, []byte("text")}}, time.Unix(1e9, 0).UTC())
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := fs.ReadFile(archive, "top/docs/a.md"); string(text) != "text" {
		t.Errorf("read %q, with the error %v", text, err)
	}
}
