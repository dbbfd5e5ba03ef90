package erasure

import (
	"fmt"
	"io"
	"strings"

	"github.com/ansdb/ansdb/internal/index/revision"
	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/ledger"
)

// Outcome is what an erasure did, or would do.
type Outcome struct {
	DryRun bool `json:"dry_run"`
	Erased int  `json:"erased"`
	// Masked counts the masked copies that stand in for erased events.
	Masked int `json:"masked,omitzero"`
	// Head is the erase event, or nil if there is none.
	Head *ledger.Head `json:"head"`
	*Plan

	// Masks says that copies are kept.
	Masks bool `json:"-"`
	// ToConfirm names the flags that would carry out a dry run.
	ToConfirm string `json:"-"`
}

// Write lists the events, and says what is left to do.
func (e Outcome) Write(w io.Writer, style render.Style) error {
	const maxListed = 40
	var out strings.Builder
	for _, t := range e.Targets[:min(len(e.Targets), maxListed)] {
		note := render.Count(t.Bytes, "byte")
		if t.revises != 0 {
			note += fmt.Sprintf(", revises seq %d", t.revises)
		}
		if t.Quote {
			note += ", quoted by ansdb"
		}
		if e.Masks && t.revises == 0 && !revision.Revisable(t.Kind) {
			note += ", no copy is kept"
		}
		fmt.Fprintf(&out, "seq %d  %s  %s  %s\n", t.Seq, render.Time(t.ValidFrom), render.Safe(strings.TrimSpace(t.Kind+"  "+t.Agent+" "+t.Session)), style.Dim(note))
	}
	if more := len(e.Targets) - maxListed; more > 0 {
		fmt.Fprintf(&out, "and %d more, which --json lists\n", more)
	}
	for _, seq := range e.AlreadyErased {
		fmt.Fprintf(&out, "seq %d is already erased\n", seq)
	}
	for _, left := range e.Remaining[:min(len(e.Remaining), maxListed)] {
		place := "its header " + left.Field
		if left.Field == "body" {
			place = "the reason or targets of an erasure"
		}
		fmt.Fprintf(&out, "%s seq %d has the text in %s, which can't be erased\n", style.Paint(render.Red, "left:"), left.Seq, place)
	}
	if more := len(e.Remaining) - maxListed; more > 0 {
		fmt.Fprintf(&out, "%s %d more, which --json lists\n", style.Paint(render.Red, "left:"), more)
	}
	switch {
	case len(e.Targets) == 0, !e.DryRun && e.Head == nil:
		out.WriteString("there is nothing to erase\n")
	case e.DryRun:
		fmt.Fprintf(&out, "would erase %s: add %s to do it\n", render.Count(len(e.Targets), "event"), e.ToConfirm)
	default:
		kept := ""
		if e.Masks {
			kept = fmt.Sprintf(", and kept a masked copy of %d", e.Masked)
		}
		fmt.Fprintf(&out, "erased %s, as seq %d records%s\n%s\n", render.Count(e.Erased, "event"), e.Head.Seq, kept,
			style.Dim("Logs, exports, reports and backups keep copies. So does a bucket, until a push."))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
