// Package integrity writes what a verification or a proof shows, and what it can't.
package integrity

import (
	"errors"
	"fmt"
	"io"

	"github.com/ansdb/ansdb/internal/text/render"
	"github.com/ansdb/ansdb/ledger"
)

// Print writes what a successful verification shows, and what it can't.
func Print(w io.Writer, report ledger.Report, style render.Style) error {
	if report.Head.Seq == 0 {
		_, err := fmt.Fprintf(w, "%s 0 events\n", style.Paint(render.Green, "ok:"))
		return err
	}
	deep := ""
	if report.Deep {
		deep = ", and the indexes rebuilt and compared"
	}
	anchored := style.Dim("Not anchored: a chain alone can't reveal a cut tail or a rewritten suffix.\nKeep the output of ansdb anchor somewhere else, and verify with --anchor.")
	if later := report.Head.Seq - report.Anchored; report.Anchored > 0 && later == 0 {
		anchored = "anchored: the signed checkpoint covers every event"
	} else if report.Anchored > 0 {
		anchored = fmt.Sprintf("anchored: the signed checkpoint covers up to seq %d, not the %s since", report.Anchored, render.Count(later, "event"))
	}
	_, err := fmt.Fprintf(w, "%s %s, with every digest and link recomputed%s\nhead: %d %s\n%s\n",
		style.Paint(render.Green, "ok:"), render.Count(report.Head.Seq, "event"), deep, report.Head.Seq, report.Head.Hash, anchored)
	return err
}

// Verdict is a successful verification as JSON.
type Verdict struct {
	OK       bool        `json:"ok"`
	Events   uint64      `json:"events"`
	Head     ledger.Head `json:"head"`
	Anchored bool        `json:"anchored"`
	// AnchoredEvents is how many of the events the anchor covers.
	AnchoredEvents uint64 `json:"anchored_events,omitempty"`
	Deep           bool   `json:"deep,omitempty"`
}

// Of describes a successful verification.
func Of(report ledger.Report) Verdict {
	return Verdict{OK: true, Events: report.Head.Seq, Head: report.Head, Anchored: report.Anchored > 0, AnchoredEvents: report.Anchored, Deep: report.Deep}
}

// PrintJSON writes a verification's outcome, unless it couldn't be run at all.
// It returns the verification's own error, if there is one.
func PrintJSON(w io.Writer, report ledger.Report, err error) error {
	if err == nil {
		return render.Object(w, Of(report))
	}
	damage, ok := errors.AsType[*ledger.IntegrityError](err)
	if !ok {
		return err
	}
	failure := struct {
		OK     bool    `json:"ok"`
		Seq    *uint64 `json:"seq"`
		Reason string  `json:"reason"`
		Index  string  `json:"index,omitempty"`
	}{Reason: damage.Reason, Index: damage.Index}
	if damage.Seq != 0 {
		failure.Seq = &damage.Seq
	}
	return errors.Join(err, render.Object(w, failure))
}
