package erasure

import (
	"slices"
	"strings"
	"testing"

	"github.com/ansdb/ansdb"
	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/storetest"
	"github.com/ansdb/ansdb/internal/text/render"
)

func TestTheListingSaysWhyARevisionGoesToo(t *testing.T) {
	db := storetest.With(t, `{"kind":"message","body":{"text":"a secret"}}`)
	withdrawal := ansdb.Entry{Kind: revision.Kind, Subject: revision.Subject(1), Body: []byte(revision.Withdrawal("a phantom"))}
	_, err := db.Append(revision.Allow(t.Context()), []ansdb.Entry{withdrawal})
	storetest.Check(t, err)
	view, err := db.View(t.Context())
	storetest.Check(t, err)
	plan, err := Find(view, nil, "secret")
	storetest.Check(t, err)
	var out strings.Builder
	storetest.Check(t, Outcome{DryRun: true, Plan: plan}.Write(&out, render.Style{}))
	if !slices.Equal(plan.Seqs(), []uint64{1, 2}) || !strings.Contains(out.String(), "revises seq 1") {
		t.Errorf("the listing is:\n%s", &out)
	}
}
