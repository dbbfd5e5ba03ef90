package importer_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/record/importer"
	"github.com/ansdb/ansdb/internal/storetest"
)

func TestInterruptingStandardInputKeepsWhatHasCome(t *testing.T) {
	in, out, err := os.Pipe()
	storetest.Check(t, err)
	stdin := os.Stdin
	os.Stdin = in
	defer func() { os.Stdin = stdin }()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		// A pipe holds less than these blank lines, so once they are written the prompt has been read.
		_, _ = out.WriteString(prompt(1, "kept") + strings.Repeat("\n", 200<<10))
		interrupt()
	}()
	db := storetest.Open(t)
	_, err = importer.Import(ctx, []string{importer.Stdin}, func() (*ansdb.DB, error) { return db, nil }, importer.Options{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	storetest.Want(t, db, "SELECT text FROM messages", "kept")
	storetest.Check(t, out.Close())
}
